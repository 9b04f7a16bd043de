"""Runs the examples of the README and of docs/, each page in a scratch folder of its own.

- A block fenced as pycon is run by doctest.
- Those fenced as python are run together, as one program.
- An indented block that begins with bijex or cd is run by the shell, and must exit with 0.
- One that begins with $ must also print what follows each command, where ... is any text.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# Small files that stand for the reader's own, and for public benchmarks.
STAND_INS = {
    "monday.txt": "examples/costs.txt",
    "tuesday.txt": "examples/report.txt",
    "frames.npy": "fuzz/seeds/stack.npy",
    "before.csv": "examples/report.txt",
    "after.csv": "examples/report.txt",
    "nug30.dat": "fuzz/seeds/qaplib.dat",
    "nug30.sln": "fuzz/seeds/qaplib.sln",
    "flow.csv": "examples/workshop_flow.csv",
    "distance.csv": "examples/workshop_distance.csv",
    "layout.csv": "fuzz/seeds/placement.csv",
    "doors.csv": "fuzz/seeds/placement.csv",
    "pr2392.tsp": "fuzz/seeds/coordinates.tsp",
}


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def shell_examples(page):
    """Yields each command, and what it must print or None."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for block in re.findall(r"(?<=\n\n)(?:    .*\n|\n(?=    ))+", prose):
        text = re.sub(r"^    ", "", block, flags=re.M).replace("\\\n", "")
        if text.startswith("$ "):
            for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
                yield example.split("\n", 1)
        elif text.startswith(("bijex ", "cd ")) and "[options]" not in text:
            yield from ((line, None) for line in text.splitlines())


def each_page(has_examples):
    pages = [page for page in PAGES if has_examples(page)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, source in STAND_INS.items():
        shutil.copy(ROOT / source, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@each_page(lambda page: fenced(page, "pycon"))
@pytest.mark.usefixtures("scratch")
def test_sessions(page):
    text = "\n".join(fenced(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed == 0


@each_page(lambda page: fenced(page, "python"))
@pytest.mark.usefixtures("scratch")
def test_programs(page):
    Path("program.py").write_text("\n".join(fenced(page, "python")))
    subprocess.run([sys.executable, "program.py"], check=True, timeout=60)


@each_page(lambda page: list(shell_examples(page)))
@pytest.mark.usefixtures("scratch")
def test_commands(page, monkeypatch):
    command = ROOT / os.environ.get("BIJEX_COMMAND", "build/bijex")
    monkeypatch.setenv("PATH", str(command.parent), prepend=os.pathsep)
    for line, expected in shell_examples(page):
        if line.startswith("cd "):
            monkeypatch.chdir(line.removeprefix("cd "))
            continue
        done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        is_same = doctest.OutputChecker().check_output
        assert expected is None or is_same(expected, done.stdout, doctest.ELLIPSIS), done.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
