"""Prints the licence notices of the crates that are linked into a crate.

usage: notices.py MANIFEST TARGET STANDARD_TEXTS

STANDARD_TEXTS is a folder of licences by their SPDX names, for the crates that ship none.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Crate = dict[str, Any]

NOTICE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# Any other licence may ask for more than a notice, so someone must read it first.
PERMISSIVE = {"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "Unicode-3.0", "Zlib"}


def linked_crates(manifest: str, target: str) -> list[Crate]:
    def cargo(*arguments: str) -> str:
        command = ["cargo", *arguments, "--quiet", "--locked", "--manifest-path", manifest]
        return subprocess.check_output(command, text=True)

    # `metadata` alone would add what only the workspace's other crates and tests turn on.
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))
    return [
        crate
        for crate in metadata["packages"]
        if crate["source"] and (crate["name"], "v" + crate["version"]) in linked
    ]


def is_permissive(expression: str) -> bool:
    choices = (re.split(r"[\s/()]+", term) for term in expression.split(" AND "))
    return all(PERMISSIVE.intersection(choice) for choice in choices)


def notices(crate: Crate, standard_texts: Path) -> list[str]:
    name, licence = crate["name"], crate["license"] or "no named licence"
    if not is_permissive(licence):
        sys.exit(f"notices.py: {name} has {licence}, which is not known to be permissive")
    files = sorted(Path(crate["manifest_path"]).parent.iterdir())
    if shipped := [file for file in files if NOTICE_FILE.match(file.name) and file.is_file()]:
        return [file.read_text(encoding="utf-8") for file in shipped]
    for standard in ("Apache-2.0", "MIT"):
        if standard in licence and " AND " not in licence:
            text = (standard_texts / f"{standard}.txt").read_text(encoding="utf-8")
            holders = ", ".join(crate["authors"]) or f"the authors of {name}"
            return [text.replace("<year> <copyright holders>", holders)]
    sys.exit(f"notices.py: {name} ships no text for {licence}")


def main(manifest: str, target: str, standard_texts: str) -> None:
    print("kemkit contains these crates. Where one offers a choice, a permissive licence is used.")
    print("NOTICES-RUST.html has the notices of Rust's standard library.\n")
    # Most texts differ only in their white space, and each is printed once.
    texts: dict[str, str] = {}
    users = defaultdict(list)
    for crate in linked_crates(manifest, target):
        label = f"{crate['name']} {crate['version']}"
        print(f"{label}: {crate['license']}")
        for text in notices(crate, Path(standard_texts)):
            words = " ".join(text.split())
            texts.setdefault(words, text)
            users[words].append(label)
    for words, text in texts.items():
        print("", "=" * 80, *users[words], "-" * 80, text.strip("\n"), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
