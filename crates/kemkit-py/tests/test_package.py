import doctest
import importlib.metadata
import os
import re
import subprocess
import sys
import tomllib

import pytest

import kemkit
from support import ROOT, SINGLE_USE

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)


def run_python(code, directory=None, **environment):
    command = [sys.executable, "-c", code]
    environment = os.environ | environment
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


def test_the_manual_has_examples():
    assert len(EXAMPLES) >= 5


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_in_the_manual_runs_by_itself(example, tmp_path):
    result = run_python(example, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_example_in_help_runs():
    result = doctest.testmod(kemkit)
    assert result.attempted
    assert not result.failed


def test_everything_public_has_a_docstring():
    items = [
        getattr(module, name)
        for module in (kemkit, kemkit.age, kemkit.hpke, kemkit.mkem)
        for name in module.__all__
    ]
    for kind in [item for item in items if isinstance(item, type)]:
        items += [getattr(kind, name) for name in vars(kind) if not name.startswith("_")]
    assert [item for item in items if not item.__doc__] == []


def test_the_version_is_the_librarys():
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    assert kemkit.__version__ == importlib.metadata.version("kemkit") == version


def test_algorithms_have_their_sizes_and_standing():
    def row(name):
        info = kemkit.algorithms()[name]
        sizes = info.public_key_size, info.ciphertext_size, info.shared_secret_size
        return info.status, *sizes, info.single_use, info.multi_recipient

    assert row("ML-KEM-768") == ("standard", 1184, 1088, 32, False, False)
    assert row(SINGLE_USE) == ("research", 1184, 1104, 32, True, False)
    assert row("mKEM-Frodo-640") == ("research", 9616, 9752, 16, False, True)
    assert row("Saber") == ("specification", 992, 1088, 32, False, False)
    assert row("NTRU-HPS-2048-509") == ("specification", 699, 699, 32, False, False)


def test_the_environment_chooses_the_backend():
    code = "import kemkit; print(kemkit.backend())"
    assert run_python(code, KEMKIT_BACKEND="portable").stdout == "portable\n"
    assert "kemkit.Error: KEMKIT_BACKEND names no" in run_python(code, KEMKIT_BACKEND="z80").stderr
