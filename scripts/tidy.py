"""Usage: tidy.py BUILD [PREFIX...]

Runs clang-tidy over the C files of a configured build, or those whose paths start with a prefix.
A file that is compiled for several instruction sets is checked for one.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def tidy(database: Path, file: str) -> bool:
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True
    )
    if run.returncode:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main(build: Path, prefixes: list[str]) -> bool:
    commands = json.loads((build / "compile_commands.json").read_text())
    commands.sort(key=lambda command: "BJX_SIMD_TARGET=avx2" in command["command"])
    last_of_file = {os.path.relpath(command["file"]): command for command in commands}
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(last_of_file.values())))

    files = [file for file in last_of_file if file.startswith(tuple(prefixes) or "")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(lambda file: tidy(database, file), files)))


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]), sys.argv[2:]) else 1)
