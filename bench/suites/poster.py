"""The poster's results: accuracy against noise, time against size, tours, and the regimes."""

from collections.abc import Iterator
from functools import partial

import bijex
from learned import SEED, accuracy, tour_ratio, untrained
from report import Row, Settings, duration, replace_file, table

PACKAGES = ["SciPy"]
PAGE = "poster.md"

NOISES = [0, 0.01, 0.02, 0.03, 0.04, 0.05]
AUTHORS = {
    ("random", "sdp"): [1, 1, 1, 1, 0.96, 0.94],
    ("random", "lowrank"): [1, 0.84, 0.66, 0.50, 0.35, 0.30],
    ("regular", "sdp"): [0.08, 0.04, 0.02, 0.05, 0.02, 0.03],
    ("regular", "lowrank"): [1, 0.65, 0.42, 0.34, 0.14, 0.14],
}
PAIRS, SDP_PAIRS = 100, 8
LARGEST_SDP = 100


def recovery(settings: Settings, graphs: str) -> Iterator[Row]:
    yield ["Noise", *map(str, NOISES)]
    nodes = 24 if settings.quick else 50
    for name, method, model in [
        ("GNN, poster's preset", "gnn", f"poster-{graphs}"),
        ("GNN, default", "gnn", None),
        ("LowRankAlign", "lowrank", None),
        ("SDP", "sdp", None),
    ]:
        count = 2 if settings.quick else SDP_PAIRS if method == "sdp" else PAIRS
        scores = (accuracy(graphs, nodes, 10, x, count, method=method, model=model) for x in NOISES)
        yield [name, *(score.text(2) for score in scores)]
        if (graphs, method) in AUTHORS:
            yield [f"{name}, the authors'", *(f"{x:.2f}" for x in AUTHORS[graphs, method])]


def times(settings: Settings) -> Iterator[Row]:
    sizes = [12, 25] if settings.quick else [12, 25, 50, 100, 200, 400, 800]
    yield ["n", *map(str, sizes)]
    for name, method, model in [
        ("GNN, poster's preset", "gnn", "poster-random"),
        ("GNN, default", "gnn", None),
        ("LowRankAlign", "lowrank", None),
        ("SDP", "sdp", None),
    ]:
        run = partial(bijex.sweep, noise=0.01, methods=method, model=model, trials=3, threads=1)
        fitting = (n for n in sizes if method != "sdp" or n <= LARGEST_SDP)
        scores = [run(nodes=n, degree=n / 5).rows[0] for n in fitting]
        yield [name, *(duration(x.seconds) for x in scores), *[""] * (len(sizes) - len(scores))]


def tours(settings: Settings) -> Iterator[Row]:
    yield ["Method", "Ours", "The poster's"]
    control = untrained(preset="poster")
    for name, method, model, beam, theirs in [
        ("GNN, poster's preset, beam 40", "gnn", "poster-tsp", None, "1.027"),
        ("The same, beam 1", "gnn", "poster-tsp", 1, ""),
        ("The same untrained, beam 40", "gnn", control, None, ""),
        ("GNN, default", "gnn", None, None, ""),
        ("Christofides", "christofides", None, None, "1.010"),
    ]:
        ratio = tour_ratio(20, settings.scaled(1000), method=method, model=model, beam=beam)
        yield [name, ratio.text(4), theirs]


def hardness(settings: Settings) -> Iterator[Row]:
    found = bijex.sweep(
        nodes=30 if settings.quick else 100,
        degree=[3, 6, 12],
        noise=[k / 10 for k in range(9)],
        trials=2 if settings.quick else 10,
        seed=SEED,
    )
    if settings.docs:
        replace_file(settings.docs / "figures" / "sweep.svg", found.plot())
    yield ["Noise", *dict.fromkeys(f"{row.noise:g}" for row in found.rows)]
    for degree in dict.fromkeys(row.degree for row in found.rows):
        points = {row.noise: row.regime for row in found.rows if row.degree == degree}
        yield [f"Degree {degree:g}", *points.values()]


def run(settings: Settings) -> str:
    return "\n\n".join(
        [
            f"The share of nodes matched rightly at n = 50 and degree 10, over {PAIRS} shuffled "
            f"pairs ({SDP_PAIRS} for the SDP), with its standard error. Random graphs:",
            table(recovery(settings, "random")),
            "Regular graphs:",
            table(recovery(settings, "regular")),
            "The time of one match without confidences, on one thread, for random graphs of "
            "density 0.2 at noise 0.01:",
            table(times(settings)),
            "Tour length over that of `auto`, for 1,000 sets of 20 cities:",
            table(tours(settings)),
            "The regimes of random graphs of 100 nodes:",
            table(hardness(settings)),
        ]
    )
