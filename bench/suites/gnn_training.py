"""Training speed beside the same networks in PyTorch, which is given its operators ready-made."""

import importlib.util
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import bijex
from report import MissingInputError, Row, Settings, speed_up, table

PACKAGES = ["torch"]
PAGE = "gnn.md"

TARGET = 3
BATCH = 32
GRAPHS: dict[str, Any] = {"nodes": 50, "degree": 10, "noise": 0.05, "graphs": "random"}
CASES: dict[str, dict[str, Any]] = {
    "match, poster": {"task": "match", "preset": "poster", **GRAPHS},
    "match, default": {"task": "match", **GRAPHS},
    "tsp, poster": {"task": "tsp", "preset": "poster", "nodes": 20, "instances": BATCH},
}


def our_rate(options: dict[str, Any], seconds: float) -> float:
    """Over the start of a run of full length, from its first report to its last."""
    marks = []
    bijex.train(
        **options,
        batch=BATCH,
        threads=1,
        time_limit=seconds,
        progress=lambda now: marks.append((now.step, time.process_time())),
    )
    steps, spent = np.subtract(marks[-1], marks[0])
    return float(steps * BATCH / spent)


def their_rate(step: Callable[[], None], steps: int) -> float:
    step()
    start = time.process_time()
    for _ in range(steps):
        step()
    return steps * BATCH / (time.process_time() - start)


def rows(settings: Settings) -> Iterator[Row]:
    import torch_network

    yield ["Network", "bijex, a second", "PyTorch", "Speed-up", "Target"]
    for name, options in CASES.items():
        model = bijex.train(**options, steps=20, batch=BATCH)
        step = torch_network.make_step(model, BATCH, options["nodes"])
        ours, theirs = np.median(
            [
                (our_rate(options, 0.5 if settings.quick else 2), their_rate(step, 16))
                for _ in range(5)
            ],
            0,
        )
        goal = f"{TARGET}x{'' if ours >= TARGET * theirs else ', missed'}"
        yield [name, f"{ours:,.0f}", f"{theirs:,.0f}", speed_up(ours / theirs), goal]


def run(settings: Settings) -> str:
    if not importlib.util.find_spec("torch"):
        raise MissingInputError("install PyTorch")
    return table(rows(settings))
