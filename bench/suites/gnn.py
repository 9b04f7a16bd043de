"""The default models on fresh instances, and the memory that a large sparse graph takes."""

import time
from collections.abc import Iterator
from functools import partial

import bijex
from learned import accuracy, tour_ratio, untrained
from race import extra_megabytes
from report import Row, Settings, duration, table

PACKAGES: list[str] = []
PAGE = "gnn.md"


def matching(settings: Settings) -> Iterator[Row]:
    yield ["Graphs", "n", "Degree", "Noise 0.05", "Worst pair", "0.1", "0.2", "Time"]
    count = settings.scaled(100)
    for graphs in "random", "regular":
        for nodes, degree in (50, 10), (100, 10), (100, 20), (200, 10), (200, 40):
            first, *others = (
                accuracy(graphs, nodes, degree, noise, count, method="gnn")
                for noise in (0.05, 0.1, 0.2)
            )
            scores = [first.text(3), f"{first.worst:.2f}", *(f"{x.mean:.2f}" for x in others)]
            yield [graphs, str(nodes), str(degree), *scores, duration(first.seconds)]


def tours(settings: Settings) -> Iterator[Row]:
    yield ["Cities", "Instances", "Ratio", "Worst", "Time", "Beam 1", "Beam 40", "Untrained"]
    control = untrained()
    for cities, instances in (20, 500), (50, 200), (100, 100), (200, 50):
        count = settings.scaled(instances)
        ratio = partial(tour_ratio, cities, count, method="gnn")
        usual, *others = ratio(), ratio(beam=1), ratio(beam=40), ratio(model=control)
        cells = [usual.text(4), f"{usual.worst:.4f}", duration(usual.seconds)]
        yield [str(cities), str(count), *cells, *(f"{x.mean:.4f}" for x in others)]


def memory(settings: Settings) -> Iterator[Row]:
    yield ["Nodes", "Edges", "Time to embed", "Peak memory", "To match", "Peak memory", "Accuracy"]
    model = bijex.Model("match")
    for nodes, degree in (25_000, 6), (100_000, 6), (100_000, 24):
        pair = bijex.generate(nodes=settings.scaled(nodes), degree=degree, noise=0.01)
        embed = partial(model.embed, pair.a)
        match = partial(bijex.match, pair, method="gnn", threads=1)
        peaks = [f"{extra_megabytes(call):.0f} MB" for call in (embed, match)]
        start = time.process_time()
        embed()
        middle = time.process_time()
        found = match().accuracy(pair.truth)
        times = duration(middle - start), duration(time.process_time() - middle)
        sizes = f"{pair.a.node_count:,}", f"{len(pair.a.edges):,}"
        yield [*sizes, times[0], peaks[0], times[1], peaks[1], f"{found:.2f}"]


def run(settings: Settings) -> str:
    return "\n\n".join(
        [
            "The share of nodes matched rightly, over 100 shuffled pairs, with its standard error:",
            table(matching(settings)),
            "Tour length over that of `auto`, for cities uniform in a square. The last column is "
            "the default beam with random weights:",
            table(tours(settings)),
            "`Model.embed` on a large random graph, and `match` with its copy at noise 0.01:",
            table(memory(settings)),
        ]
    )
