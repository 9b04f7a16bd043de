"""The travelling salesman: gaps to TSPLIB's optima, beside those of LKH."""

import csv
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import bijex
from report import MissingInputError, Row, Settings, duration, table

PACKAGES = ["elkai"]
TUNED = "TIME_LIMIT = 1\nCANDIDATE_SET_TYPE = POPMUSIC\nINITIAL_PERIOD = 100\n"

# LKH takes whole distances, so it gets the unit square at this scale.
SCALE = 1e6


class Instance(NamedTuple):
    path: Path
    size: int
    optimum: int


def list_instances(settings: Settings) -> list[Instance]:
    """All but linhp318, whose listed figure is that of a path."""
    if settings.data is None or not (folder := settings.data / "tsplib").is_dir():
        raise MissingInputError("BIJEX_DATA has no folder tsplib")
    with (folder / "optima.tsv").open() as listing:
        rows = [row for row in csv.DictReader(listing, delimiter="\t") if row["name"] != "linhp318"]
    return [
        Instance(
            folder / f"{row['name']}.{row['type'].lower()}", int(row["n"]), int(row["optimum"])
        )
        for row in rows
    ]


def text_for_lkh(path: Path) -> str:
    """elkai takes explicit weights only as a full matrix."""
    problem = bijex.read(path)
    if problem.metric != "matrix":
        return path.read_text()
    heading = (
        f"TYPE : TSP\nDIMENSION : {len(problem.values)}\nEDGE_WEIGHT_TYPE : EXPLICIT\n"
        "EDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
    )
    return heading + "".join(f"{' '.join(map(str, row))}\n" for row in problem.values.tolist())


def run_lkh(text: str, parameters: str = "") -> tuple[float, list[int]]:
    from elkai import _elkai

    start = time.perf_counter()
    tour = _elkai.solve_problem(f"PROBLEM_FILE = :stdin:\nRUNS = 1\n{parameters}", text)
    return time.perf_counter() - start, [city - 1 for city in tour]


def gap_of(instance: Instance, answer: object) -> float:
    verdict = bijex.verify(bijex.read(instance.path), answer)
    if not verdict or (getattr(answer, "bound", None) or 0) > instance.optimum:
        raise RuntimeError(f"a wrong tour or bound for {instance.path.name}")
    return 100 * (verdict.total / instance.optimum - 1)


def solve(instance: Instance, seconds: float) -> float:
    gap = gap_of(instance, bijex.tsp(bijex.read(instance.path), time_limit=seconds, threads=1))
    print(f"  {instance.path.name} at {seconds:.2f} s: {gap:.3f}%", file=sys.stderr, flush=True)
    return gap


def goal(text: str, is_met: bool) -> str:
    return text if is_met else f"{text}, missed"


def measure_small(instances: list[Instance]) -> Row:
    gap = statistics.mean(solve(instance, 1) for instance in instances)
    title = f"Under 1,000 cities, with ATSP ({len(instances)})"
    return [title, "1 s", f"{gap:.3f}%", "", "", goal("0.02%", gap <= 0.02)]


def measure_middling(instances: list[Instance]) -> Row:
    runs = []
    for instance in instances:
        seconds, tour = run_lkh(text_for_lkh(instance.path), TUNED)
        runs.append((seconds, solve(instance, seconds / 2), gap_of(instance, tour)))
    seconds, ours, theirs = map(statistics.mean, zip(*runs, strict=True))
    figures = [duration(seconds / 2), f"{ours:.3f}%", duration(seconds), f"{theirs:.3f}%"]
    return [f"1,000 to 6,000 cities ({len(runs)})", *figures, goal("LKH's gap", ours <= theirs)]


def measure_largest(instance: Instance, command: Path, seconds: float) -> Row:
    """The peak is read by a small process, since a child begins with its parent's."""
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [str(command), "tsp", str(instance.path), "--threads=1", f"--time-limit={seconds}"]
    lines = subprocess.check_output([sys.executable, "-c", watcher, *words], text=True).splitlines()
    gap, megabytes = 100 * (int(lines[1].split()[1]) / instance.optimum - 1), int(lines[-1]) / 1000
    target = goal("1%, 500 MB", gap <= 1 and megabytes < 500)
    return [
        instance.path.stem,
        duration(seconds),
        f"{gap:.3f}%, {megabytes:.0f} MB",
        "",
        "",
        target,
    ]


def measure_uniform(size: int, count: int) -> Row:
    rng = np.random.default_rng(size)
    heading = f"TYPE : TSP\nDIMENSION : {size}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
    runs = []
    for points in rng.random((count, size, 2)):
        lines = (f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points * SCALE))
        seconds, tour = run_lkh(heading + "".join(lines))
        start = time.perf_counter()
        total = bijex.tsp(points=points, threads=1).total
        elapsed = time.perf_counter() - start
        runs.append((elapsed, seconds, total, bijex.verify(points, {"tour": tour}).total))
    ours, theirs, length, their_length = map(statistics.mean, zip(*runs, strict=True))
    excess = 100 * (length / their_length - 1)
    target = goal("+0.01% in half the time", excess <= 0.01 and 2 * ours <= theirs)
    return [f"{size} ({count})", duration(ours), duration(theirs), f"{excess:+.4f}%", target]


def run(settings: Settings) -> str:
    instances = list_instances(settings)
    stride = 20 if settings.quick else 1
    rows = [
        ["TSPLIB", "Time limit", "Mean gap", "Tuned LKH's time", "Its gap", "Target"],
        measure_small([x for x in instances if x.size < 1000][::stride]),
        measure_middling([x for x in instances if 1000 <= x.size <= 6000][::stride]),
    ]
    if settings.command:
        largest = max(instances, key=lambda instance: instance.size)
        rows.append(measure_largest(largest, settings.command, 60 / stride))
    uniform = [["Uniform points", "bijex", "LKH", "Length against LKH's", "Target"]]
    uniform += [measure_uniform(size, settings.scaled(200)) for size in (20, 50, 100)]
    return f"{table(rows)}\n\n{table(uniform)}"
