"""Graph matching with the default settings: accuracy, time, confidence and the verdict."""

import csv
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import scipy.optimize

import bijex
from race import extra_megabytes
from report import Row, Settings, duration, table

PACKAGES = ["SciPy"]
PAGE = "match.md"

PAIRS, REAL_PAIRS, FEW_PAIRS = 30, 10, 3
FIRST_SEED = 12000
SURE = 0.9

# The model, its nodes, degree and noise; and the targets for accuracy and seconds.
MODELS = [
    ("random", 500, 4, 0.25, 0.90, 3),
    ("random", 500, 4, 0.30, 0.70, 3),
    ("random", 500, 4, 0.35, 0.40, 3),
    ("random", 500, 80, 0.25, 0.99, 3),
    ("random", 50, 10, 0.2, 0.85, 0.2),
    ("regular", 50, 10, 0.1, 0.90, 0.2),
]
UNRELATED = [("random", 50, 10), ("regular", 50, 10), ("random", 500, 4), ("random", 500, 80)]

Draw = Callable[[int], bijex.GraphPair]


@dataclass
class Tally:
    accuracies: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    common_edges: list[int] = field(default_factory=list)
    sure: list[bool] = field(default_factory=list)
    """Whether each pair with a confidence above SURE is right."""

    def row(self, case: str, target: float, most_seconds: float) -> Row:
        accuracy, slowest = np.mean(self.accuracies), max(self.seconds)
        error = np.std(self.accuracies, ddof=1) / np.sqrt(len(self.accuracies))
        cells = [
            case,
            str(len(self.seconds)),
            f"{accuracy:.3f} ± {error:.3f}",
            f"{target:.2f}{'' if accuracy >= target else ', missed'}",
            f"{np.mean(self.sure):.3f}" if self.sure else "",
            duration(float(np.mean(self.seconds))),
            duration(slowest),
            f"{most_seconds} s{'' if slowest <= most_seconds else ', missed'}",
        ]
        print(" ", *cells, sep="  ", file=sys.stderr, flush=True)
        return cells


def measure(draw: Draw, count: int) -> Tally:
    tally = Tally()
    for pair in map(draw, range(FIRST_SEED, FIRST_SEED + count)):
        start = time.process_time()
        answer = bijex.match(pair, threads=1)
        tally.seconds.append(time.process_time() - start)
        if not bijex.verify(pair, answer):
            raise RuntimeError("an answer was rejected")
        tally.accuracies.append(answer.accuracy(pair.truth))
        tally.common_edges.append(answer.common_edges)
        tally.sure.extend((answer.mapping == pair.truth)[answer.confidence > SURE])
    return tally


def from_model(model: object, nodes: int, degree: float, noise: float) -> Draw:
    return lambda seed: bijex.generate(model, nodes, degree=degree, noise=noise, seed=seed)


def with_shuffled(a: bijex.Graph, b: bijex.Graph) -> Draw:
    return lambda seed: bijex.generate(b, noise=0, seed=seed)._replace(a=a)


def hemispheres(folder: Path, name: str) -> tuple[bijex.Graph, bijex.Graph]:
    """The edges within the left and the right half, with the neurons of a pair numbered alike."""
    with open(folder / f"{name}_nodes.csv", newline="") as file:
        nodes = {row["node_id"]: row for row in csv.DictReader(file)}
    numbers = {pair: k for k, pair in enumerate(sorted({row["pair"] for row in nodes.values()}))}
    with open(folder / f"{name}_edgelist.csv", newline="") as file:
        edges = [(nodes[u], nodes[v], float(weight)) for u, v, weight in csv.reader(file)]

    def half(side: str) -> bijex.Graph:
        inner = [edge for edge in edges if edge[0]["hemisphere"] == edge[1]["hemisphere"] == side]
        ends = np.array([(numbers[u["pair"]], numbers[v["pair"]]) for u, v, _ in inner])
        return bijex.Graph(len(numbers), ends, np.array([edge[2] for edge in inner]), True)

    return half("L"), half("R")


def accuracy_of_scipy(pair: bijex.GraphPair) -> float:
    a, b = (graph.to_scipy().toarray() for graph in pair[:2])
    found = scipy.optimize.quadratic_assignment(a, b, options={"maximize": True})
    return float(np.mean(found.col_ind == pair.truth))


def real_rows(folder: Path, count: int, notes: list[str]) -> Iterator[Row]:
    a, b = (bijex.read(folder / f"yeast/yeast{k}_Y2H1.txt", format="edges") for k in (0, 25))
    yeast = measure(with_shuffled(a, b), count)
    notes.append(
        f"Yeast keeps all {len(a.edges)} edges in {yeast.common_edges.count(len(a.edges))} of "
        f"{count} shuffles, and never fewer than {min(yeast.common_edges)}."
    )
    yield yeast.row("Yeast, 25% added edges", 0.77, 10)
    for name, target, pairs in ("inf-euroroad", 0.80, count), ("ca-netscience", 0.65, 3 * count):
        graph = bijex.read(folder / f"{name}.txt", format="edges")
        tally = measure(from_model(graph, 0, 0, 0.1), pairs)
        yield tally.row(f"{name.partition('-')[2].title()}, noise 0.1", target, 10)
    for name, title in ("herm_chem", "C. elegans"), ("maggot_subset", "Fruit fly larva"):
        draw = with_shuffled(*hemispheres(folder / "connectomes", name))
        theirs = np.mean([accuracy_of_scipy(draw(FIRST_SEED + k)) for k in range(FEW_PAIRS)])
        yield measure(draw, FEW_PAIRS).row(f"{title}, left and right", float(theirs), 10)
    notes.append("The target for each connectome is the accuracy of SciPy's FAQ.")


def count_false_alarms(settings: Settings, count: int) -> str:
    related = sure = 0
    for model, nodes, degree in UNRELATED:
        draw = from_model(model, settings.scaled(nodes), 4 if settings.quick else degree, 0)
        for seed in range(FIRST_SEED, FIRST_SEED + 2 * count, 2):
            answer = bijex.match(draw(seed).a, draw(seed + 1).a, threads=1)
            related += answer.related
            sure += int((answer.confidence > SURE).sum())
    return (
        f"Of {len(UNRELATED) * count} pairs of independent graphs from the models of 50 and 500 "
        f"nodes, {related} are called related, and {sure} pairs of nodes get a confidence above "
        f"{SURE}."
    )


def run(settings: Settings) -> str:
    bijex.match(bijex.generate())  # loads BLAS
    count, real_count = (2, 2) if settings.quick else (PAIRS, REAL_PAIRS)
    heading = [
        "Graphs",
        "Pairs",
        "Accuracy",
        "Target",
        "Right when sure",
        "Time",
        "Slowest",
        "Target",
    ]
    rows, notes = [heading], list[str]()
    # Memory comes first, before the process has freed any that it could use again.
    many = settings.scaled(20_000)
    large = from_model("random", many, 6, 0.1)
    megabytes = extra_megabytes(partial(bijex.match, large(FIRST_SEED), threads=1))
    notes.append(f"The graphs of {many} nodes take {megabytes:.0f} MB, against a target of 2 GB.")
    for model, nodes, degree, noise, target, seconds in MODELS:
        nodes = max(settings.scaled(nodes), 50)
        tally = measure(from_model(model, nodes, min(degree, nodes // 5), noise), count)
        rows.append(
            tally.row(
                f"{model.title()}, n = {nodes}, degree {degree}, noise {noise}", target, seconds
            )
        )
    rows.append(measure(large, real_count).row(f"Random, n = {many}, degree 6, noise 0.1", 0.9, 60))
    if settings.data:
        rows.extend(real_rows(settings.data / "graphs", real_count, notes))
    notes.append(count_false_alarms(settings, real_count))
    return "\n\n".join([table(rows), "\n".join(f"- {note}" for note in notes)])
