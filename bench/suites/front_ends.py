"""Each verb through C, Python and the command, at a small size, a usual one and ten times that."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.io import mmwrite
from scipy.spatial.distance import cdist

import bijex
from report import MissingInputError, Row, Settings, duration, table

PACKAGES: list[str] = []
BENCH = Path(__file__).resolve().parents[1]
LEAST_SECONDS = 0.2
SENSORS = 10


class Verb(NamedTuple):
    sizes: tuple[int, int, int]
    make: Callable[[Generator, int], list[Any]]
    solve: Callable[..., object]


def distances(rng: Generator, rows: int, cols: int) -> Any:
    return cdist(rng.normal(size=(rows, 3)), rng.normal(size=(cols, 3))).round(4)


def graph_pair(rng: Generator, n: int) -> list[Any]:
    pair = bijex.generate(nodes=n, degree=6, noise=0.05, seed=int(rng.integers(1000)))
    return [pair.a.to_scipy(), pair.b.to_scipy()]


def plan(cost: Any, threads: int) -> object:
    return bijex.plan(cost, capacity=len(cost) // SENSORS, threads=threads)


VERBS = {
    "assign": Verb((10, 200, 2000), lambda rng, n: [distances(rng, n, n)], bijex.assign),
    "plan": Verb((30, 3000, 30_000), lambda rng, n: [distances(rng, n, SENSORS)], plan),
    "qap": Verb((8, 30, 300), lambda rng, n: list(rng.integers(50, size=(2, n, n))), bijex.qap),
    "tsp": Verb((10, 500, 5000), lambda rng, n: [rng.normal(size=(n, 2)).round(4)], bijex.tsp),
    "match": Verb((30, 300, 3000), graph_pair, bijex.match),
}


def mean_seconds(call: Callable[[], object]) -> float:
    start, calls = time.perf_counter(), 0
    while calls == 0 or time.perf_counter() - start < LEAST_SECONDS:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def save(matrix: Any, stem: Path) -> Path:
    if isinstance(matrix, np.ndarray):
        np.savetxt(stem.with_suffix(".csv"), matrix, "%.10g", ",")
        return stem.with_suffix(".csv")
    mmwrite(stem.with_suffix(".mtx"), matrix)
    return stem.with_suffix(".mtx")


def measure(name: str, n: int, command: Path, folder: Path) -> Row:
    inputs = VERBS[name].make(np.random.default_rng(n), n)
    files = [save(matrix, folder / f"input{k}") for k, matrix in enumerate(inputs)]
    words: list[str | Path] = [command, name, *files, "--threads=1", "--json"]
    if name == "plan":
        lines = (f"{sensor},{n // SENSORS}\n" for sensor in range(SENSORS))
        (folder / "sensors.csv").write_text("sensor,capacity\n" + "".join(lines))
        words += ["--sensors", folder / "sensors.csv"]
    seconds = [
        float(subprocess.check_output([folder / "time_call", name, *files])),
        mean_seconds(partial(VERBS[name].solve, *inputs, threads=1)),
        mean_seconds(lambda: [bijex.read(file) for file in files]),
        mean_seconds(partial(subprocess.check_output, words)),
    ]
    return [name, str(n), *map(duration, seconds)]


def run(settings: Settings) -> str:
    if not (command := settings.command):
        raise MissingInputError("give --command")
    rows = [["Verb", "n", "C", "Python", "`bijex.read`", "The command"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = [BENCH / "time_call.c", command.parent / "libbijex.a", "-lm"]
        flags = ["-O2", "-pthread", f"-I{BENCH.parent / 'include'}", f"-o{folder / 'time_call'}"]
        subprocess.run(["cc", *map(str, sources), *flags], check=True)
        for verb, case in VERBS.items():
            sizes = case.sizes[: 2 if settings.quick else 3]
            rows += [measure(verb, n, command, folder) for n in sizes]
    return table(rows)
