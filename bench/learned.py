"""Fresh instances and their scores, for the suites of the graph neural network."""

import time
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import bijex

# Training draws its instances from other seeds.
SEED = 2017


class Score(NamedTuple):
    mean: float
    error: float
    worst: float
    seconds: float

    def text(self, digits: int) -> str:
        return f"{self.mean:.{digits}f} ± {self.error:.{digits}f}"


def _summary(values: list[float], worst: float, start: float) -> Score:
    error = np.std(values, ddof=1) / np.sqrt(len(values))
    return Score(float(np.mean(values)), error, worst, (time.process_time() - start) / len(values))


def accuracy(
    graphs: str, nodes: int, degree: float, noise: float, count: int, **options: Any
) -> Score:
    pairs = [
        bijex.generate(graphs, nodes, degree=degree, noise=noise, seed=SEED + k)
        for k in range(count)
    ]
    start = time.process_time()
    found = [bijex.match(pair, threads=1, **options).accuracy(pair.truth) for pair in pairs]
    return _summary(found, min(found), start)


@cache
def _solved(cities: int, count: int) -> list[tuple[Any, float]]:
    instances = np.random.default_rng([SEED, cities]).random((count, cities, 2))
    return [(points, bijex.tsp(points=points, threads=1).total) for points in instances]


def tour_ratio(cities: int, count: int, **options: Any) -> Score:
    """Tour lengths over those of the default method."""
    solved = _solved(cities, count)
    start = time.process_time()
    found = [bijex.tsp(points=x, threads=1, **options).total / best for x, best in solved]
    return _summary(found, max(found), start)


def untrained(**shape: Any) -> bijex.Model:
    """A control that shows what beam search finds by itself."""
    return bijex.train("tsp", **shape, nodes=20, steps=1, batch=1, learning_rate=1e-12)
