"""Checks that each folder includes only from itself and the folders below it in the layering."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = Path("include/bijex")
LAYERS = [
    "base",
    "simd",
    "linalg",
    "graph",
    "linear",
    "plan",
    "names",
    "gnn",
    "qap",
    "match",
    "tsp",
    "learn",
    "formats",
    "plot",
]
FRONT_ENDS = [Path("cli"), Path("python"), Path("examples")]
VERIFIER = Path("src/linear/certificate")

INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


def allowed_folders(file: Path) -> list[Path]:
    if file.is_relative_to(VERIFIER):
        return [PUBLIC, Path("src/base"), VERIFIER]
    if file.parts[0] != "src":
        return [PUBLIC, Path(file.parts[0])]
    if file.parts[1] not in LAYERS:
        sys.exit(f"{file}: add its folder to LAYERS in {__file__}")
    return [PUBLIC, *(Path("src", name) for name in LAYERS[: LAYERS.index(file.parts[1]) + 1])]


def violations(file: Path) -> Iterator[str]:
    allowed = allowed_folders(file)
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (Path(os.path.normpath(Path(root, match[1]))) for root in roots(file))
            header = next((place for place in places if place.is_file()), None)
            if header and not any(header.is_relative_to(folder) for folder in allowed):
                yield f"{file}:{number}: may not include {header}"


def roots(file: Path) -> list[Path]:
    """Where the compiler could find a header. One found nowhere is the system's."""
    return [file.parent, Path("include"), Path("src")]


if __name__ == "__main__":
    files = [file for top in (PUBLIC, Path("src"), *FRONT_ENDS) for file in top.rglob("*.[ch]")]
    sys.exit("\n".join(found for file in sorted(files) for found in violations(file)) or 0)
