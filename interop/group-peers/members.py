"""A member in each language, behind the calls of member.py. Each keeps its state in `path`."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Process:
    """member.py or member.mjs, which runs for the whole test."""

    def __init__(self, path: Path, interpreter: str, script: str) -> None:
        self.path = path
        command = [interpreter, str(Path(__file__).with_name(script)), str(path)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __getattr__(self, call: str) -> Callable[..., Any]:
        def ask(*arguments: object) -> Any:
            assert self.process.stdin
            assert self.process.stdout
            self.process.stdin.write(json.dumps([call, *arguments]).encode() + b"\n")
            self.process.stdin.flush()
            return json.loads(self.process.stdout.readline())

        return ask


class Command:
    """The member in Rust: one run of `kemkit group` for each call."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, 0

    def file(self, contents: bytes | None = None) -> Path:
        self.files += 1
        path = self.path.with_suffix(f".{self.files}")
        if contents is not None:
            path.write_bytes(contents)
        return path

    def unhex(self, contents: str) -> Path:
        return self.file(bytes.fromhex(contents))

    def run(self, *arguments: object, check: bool = True) -> str:
        command = [os.environ["KEMKIT"], "group", *map(str, arguments)]
        return subprocess.run(command, stdout=subprocess.PIPE, check=check, text=True).stdout

    def write(self, *arguments: object) -> str:
        output = self.file()
        self.run(*arguments, "-o", output)
        return output.read_bytes().hex()

    def init(self, name: str) -> str:
        self.path.unlink(missing_ok=True)
        return self.write("init", self.path, "--name", name)

    def create(self) -> None:
        self.run("create", self.path)

    def join(self, welcome: str, inviter: str) -> None:
        self.run("join", self.path, self.unhex(welcome), "--from", f"sha256:{inviter}")

    def load(self, password: str | None) -> None:
        if password is not None:
            file = self.file(password.encode())
            self.run("password", self.path, "--password-file", file, "--no-password")

    def lock(self, password: str) -> None:
        self.run("password", self.path, "--new-password-file", self.file(password.encode()))

    def members(self) -> dict[str, str]:
        members = json.loads(self.run("members", self.path, "--json"))["members"]
        return {it["name"]: it["fingerprint"].removeprefix("sha256:") for it in members}

    def add(self, package: str) -> list[str]:
        welcome = self.file()
        commit = self.write("add", self.path, self.unhex(package), "--welcome", welcome)
        return [commit, welcome.read_bytes().hex()]

    def remove(self, name: str) -> str:
        return self.write("remove", self.path, name)

    def update(self) -> str:
        return self.write("update", self.path)

    def rekey(self) -> str:
        return self.write("replace-key", self.path)

    def cut(self, commit: str, leaf: int) -> str:
        return self.write("cut", self.unhex(commit), "--for", leaf)

    def apply(self, commit: str) -> object:
        it = json.loads(self.run("apply", self.path, self.unhex(commit), "--json", check=False))
        return {"error": it["error"]["name"]} if it["error"] else it["commits"][0]["author"]["name"]

    def seal(self, text: str, data: str) -> str:
        return self.write("seal", self.path, self.file(text.encode()), "--associated-data", data)

    def open(self, message: str) -> object:
        it = json.loads(self.run("open", self.path, self.unhex(message), "--json", check=False))
        if it["error"]:
            return {"error": it["error"]["name"]}
        return [it["sender"]["name"], it["text"], it["associated_data"], it["has_replaced_key"]]

    def export(self, label: str) -> str:
        return self.run("secret", self.path, "--label", label).strip()
