"""Peak memory beyond the input, which should grow with the sides and not with the matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import bijex
from race import Call, extra_megabytes
from report import Row, Settings, table
from suites.sparse import random_graph

PACKAGES: list[str] = []


def row(case: str, input_bytes: int, solve: Call) -> Row:
    return [case, f"{input_bytes / 1e6:.0f} MB", f"{extra_megabytes(solve):.1f} MB"]


def rows(settings: Settings) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    yield ["Case", "Input", "Peak beyond the input"]
    for sides in (5000, 5000), (20_000, 20_000), (2000, 50_000), (50_000, 2000):
        height, width = map(settings.scaled, sides)
        cost = rng.random((height, width), dtype=np.float32)
        yield row(f"{height} x {width}, float32", cost.nbytes, partial(bijex.assign, cost))
    for n in map(settings.scaled, (100_000, 1_000_000)):
        graph = random_graph(rng, n, 10)
        size = graph.data.nbytes + graph.indices.nbytes + graph.indptr.nbytes
        yield row(f"Sparse, n = {n}, degree 10", size, partial(bijex.assign, graph))
    x, y = rng.random((2, settings.scaled(50_000), 3))
    yield row(f"{len(x)} points in 3-D", 2 * x.nbytes, partial(bijex.assign_points, x, y))


def run(settings: Settings) -> str:
    return table(rows(settings))
