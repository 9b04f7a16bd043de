"""What each operator adds: small models, trained alike but for their operators."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import bijex
from learned import accuracy, tour_ratio
from report import Row, Settings, table

PACKAGES: list[str] = []
PAGE = "gnn.md"

BASE = "identity,adjacency"
FOR_GRAPHS = ["degree", "mean", "power2", "power2,power4", "triangles", "squares", "pentagons"]
FOR_TOURS = ["kernel", "rank", "detour", "tree"]


def matching(settings: Settings) -> Iterator[Row]:
    yield ["Beside identity and adjacency", "Rounds", "Random", "Regular"]
    added = ["", *FOR_GRAPHS, "triangles,squares", "triangles,squares,pentagons"]
    for extra, rounds in [*((x, 0) for x in added), ("", 8), ("triangles,squares", 8)]:
        model = bijex.train(
            "match",
            operators=f"{BASE},{extra}",
            layers=4,
            rounds=rounds,
            nodes=50,
            degree=10,
            noise=(0, 0.1),
            steps=settings.scaled(1000),
        )
        scores = (
            accuracy(graphs, 50, 10, 0.05, settings.scaled(100), method="gnn", model=model).text(2)
            for graphs in ("random", "regular")
        )
        yield [extra.replace(",", ", ") or "nothing", str(rounds), *scores]


def tours(settings: Settings) -> Iterator[Row]:
    yield ["Beside identity and adjacency", "Loss", "Ratio at beam 10"]
    steps, every = settings.scaled(800), ",".join(FOR_TOURS)
    small: dict[str, Any] = {"width": 32, "nodes": 30, "steps": steps}

    def row(name: str, model: bijex.Model) -> Row:
        ratio = tour_ratio(30, settings.scaled(1000), method="gnn", model=model, beam=10)
        loss = np.mean([point.loss for point in model.curve[-10:]])
        return [name, "" if "length" in name else f"{loss:.3f}", ratio.text(4)]

    for extra in ["", *FOR_TOURS, every, f"{every},belief"]:
        model = bijex.train("tsp", operators=f"{BASE},{extra}", **small)
        yield row(extra.replace(",", ", ") or "nothing", model)
    tuned = bijex.train("tsp", model=model, objective="length", nodes=30, steps=steps)
    yield row("the last, then as many steps on length", tuned)
    alone = bijex.train("tsp", operators=model.operators, objective="length", **small)
    yield row("the same operators, on length alone", alone)


def run(settings: Settings) -> str:
    return "\n\n".join(
        [
            "Accuracy at n = 50, degree 10 and noise 0.05, after 1,000 steps with 4 layers:",
            table(matching(settings)),
            "Tours of 30 cities, after 800 steps at width 32:",
            table(tours(settings)),
        ]
    )
