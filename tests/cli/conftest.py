"""Runs the command that BIJEX_COMMAND names, or else build/bijex, in a scratch folder."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


class Command:
    def __init__(self, folder):
        self.path = Path(os.environ.get("BIJEX_COMMAND", ROOT / "build" / "bijex")).resolve()
        self.folder = folder

    def write(self, name, content):
        """Saves text, bytes or an array, and returns the file's name."""
        if isinstance(content, np.ndarray):
            np.save(self.folder / name, content)
        else:
            data = content.encode() if isinstance(content, str) else content
            (self.folder / name).write_bytes(data)
        return name

    def run(self, *arguments, stdin=b"", status=0):
        """Returns standard output or, for status 2, standard error."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        words = [self.path, *map(str, arguments)]
        done = subprocess.run(words, input=data, capture_output=True, cwd=self.folder, timeout=60)
        assert done.returncode == status, (done.stdout, done.stderr)
        assert (done.stdout if status == 2 else done.stderr) == b""
        return (done.stderr if status == 2 else done.stdout).decode()

    def solve(self, *arguments, **keywords):
        return json.loads(self.run("assign", *arguments, "--json", **keywords))

    def refuse(self, *arguments, **keywords):
        return self.run(*arguments, status=2, **keywords)


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def example():
    return ROOT / "examples" / "costs.txt"


@pytest.fixture
def orlib():
    if "BIJEX_DATA" not in os.environ:
        pytest.skip("BIJEX_DATA is not set")
    return Path(os.environ["BIJEX_DATA"]).resolve() / "orlib"
