"""What a suite is given, and how its results reach the performance page."""

import math
import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import bijex
from race import Race

Row = list[str]


@dataclass(frozen=True)
class Settings:
    quick: bool
    families: list[str] | None
    sizes: list[int] | None
    lapx: Path | None
    command: Path | None
    data: Path | None
    docs: Path | None
    """Where the page and its charts are rewritten, if anywhere."""

    def scaled(self, size: int) -> int:
        """A problem size, which a quick run shrinks."""
        return max(size // 20, 10) if self.quick else size


class MissingInputError(Exception):
    """A suite cannot run, for the reason given."""


COMPARISON = ["Case", "bijex", "Compared with", "Its time", "Speed-up", "Target"]


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def speed_up(ratio: float) -> str:
    return "no peer" if math.isnan(ratio) else f"{ratio:.{1 if ratio < 10 else 0}f}x"


def comparison(case: str, race: Race, target: float | None) -> Row:
    """A row under the heading COMPARISON."""
    peer = race.fastest_peer
    goal = f"{target:g}x{'' if race.ratio >= target else ', missed'}" if target else ""
    their_time = duration(race.peers[peer].median) if peer else ""
    return [case, duration(race.ours.median), peer or "", their_time, speed_up(race.ratio), goal]


def log_race(case: str, race: Race) -> None:
    records = {"bijex": race.ours, **race.peers}
    times = (f"{name} {rec.failure or duration(rec.median)}" for name, rec in records.items())
    print(f"  {case}: {speed_up(race.ratio)} ({', '.join(times)})", file=sys.stderr, flush=True)


def table(rows: Iterable[Row]) -> str:
    """Markdown. The first row is the heading."""
    heading, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *body])


def conditions(settings: Settings, packages: Iterable[str]) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    path = [*sys.path, str(settings.lapx)]
    versions = [
        f"{name} {found.version}"
        for name in ("NumPy", *packages)
        for found in list(metadata.distributions(name=name, path=path))[:1]
    ]
    return (
        f"{model[1] if model else platform.machine()}, {bijex.simd_name()} kernels, "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def rewrite_section(page: Path, suite: str, text: str) -> None:
    start, end = f"<!-- bench:{suite} -->\n", f"<!-- /bench:{suite} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise RuntimeError(f"{page} lacks the lines {start.strip()} and {end}")
    replace_file(page, f"{before}{start}{text}\n{end}{after}")


def replace_file(path: Path, text: str) -> None:
    draft = path.with_name(path.name + ".tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
