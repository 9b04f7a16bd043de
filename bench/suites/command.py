"""The command on a text file, whole process, against a script of NumPy's loadtxt and SciPy."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from families import FAMILIES
from race import Solver, race
from report import COMPARISON, MissingInputError, Settings, comparison, table

PACKAGES = ["SciPy"]

SCRIPT = """
import json, sys, numpy, scipy.optimize
cost = numpy.loadtxt(sys.argv[1])
rows, cols = scipy.optimize.linear_sum_assignment(cost)
print(json.dumps({"cols": cols.tolist(), "total": cost[rows, cols].sum()}))
"""


def program(name: str, arguments: Callable[[Path], list[str | Path]]) -> Solver:
    return Solver(
        name,
        lambda file: partial(subprocess.check_output, arguments(file)),
        lambda _, output: float(json.loads(output)["total"]),
    )


def run(settings: Settings) -> str:
    if not (command := settings.command):
        raise MissingInputError("give --command")
    ours = program("bijex", lambda file: [command, "assign", file, "--json", "--threads", "1"])
    theirs = program("loadtxt and SciPy", lambda file: [sys.executable, "-c", SCRIPT, file])
    n = settings.scaled(2000)
    rows = [COMPARISON]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "costs.txt")
        for family, style in ("integers", "%d"), ("uniform", "%.6f"), ("uniform", "%.18e"):
            np.savetxt(file, FAMILIES[family](np.random.default_rng(0), n).cost, fmt=style)
            result = race(ours, [theirs], [[file]] * 3)
            rows.append(comparison(f"{n} x {n}, {family}, as `{style}`", result, 2))
    return table(rows)
