"""Every family at every size, against the fastest correct peer."""

import math
import statistics
from collections.abc import Iterator

import numpy as np

from chart import speed_up_chart
from families import FAMILIES
from race import Race, Solver, race
from report import Row, Settings, duration, log_race, replace_file, speed_up, table
from solvers import BIJEX, SCIPY, dense_peers

PACKAGES = ["SciPy", "lap", "lapx", "lapjv", "POT"]
SIZES = [8, 30, 100, 300, 1000, 2000, 4000]

# From this size on, a peer this many times behind the fastest is left out at larger sizes.
# A lower factor shortens the run, and risks dropping a peer that would have caught up.
SIZE_FOR_DROPPING = 1000
FAR_BEHIND = 3

TINY = 8


def target(family: str, n: int) -> float:
    if n <= TINY:
        return 1.5
    return 8 if n >= 2000 and family in ("uniform", "cosine", "euclidean") else 2


def run_family(family: str, sizes: list[int], peers: list[Solver]) -> Iterator[tuple[int, Race]]:
    for n in sizes:
        rng = np.random.default_rng(n)
        round_count = 5 if n <= 1000 else 3 if n <= 2000 else 1
        batch = min(max(100_000 // n**2, 1), 300)
        rounds = [[FAMILIES[family](rng, n) for _ in range(batch)] for _ in range(round_count)]
        result = race(BIJEX, [SCIPY] if n <= TINY else peers, rounds)
        log_race(f"{family} {n}", result)
        yield n, result
        if n > TINY and result.fastest_peer:
            medians = {name: record.median for name, record in result.peers.items()}
            cutoff = FAR_BEHIND * min(medians.values()) if n >= SIZE_FOR_DROPPING else math.inf
            # The fastest goes first, so that the others can be cut off sooner.
            kept = [peer for peer in peers if medians[peer.name] <= cutoff]
            peers = sorted(kept, key=lambda peer: medians[peer.name])


def family_row(family: str, races: dict[int, Race]) -> Row:
    cells = [
        speed_up(result.ratio) + ("" if result.ratio >= target(family, n) else " †")
        for n, result in races.items()
    ]
    largest = races[max(races)]
    return [family, *cells, duration(largest.ours.median), largest.fastest_peer or ""]


def mean_of(ratios: list[float]) -> str:
    known = [ratio for ratio in ratios if not math.isnan(ratio)]
    return speed_up(statistics.geometric_mean(known) if known else math.nan)


def run(settings: Settings) -> str:
    sizes = sorted(set(settings.sizes or (SIZES[:3] if settings.quick else SIZES)))
    peers = dense_peers(settings.lapx)
    races = {name: dict(run_family(name, sizes, peers)) for name in settings.families or FAMILIES}
    ratios = {name: {n: result.ratio for n, result in row.items()} for name, row in races.items()}
    if settings.docs:
        replace_file(settings.docs / "performance.svg", speed_up_chart(ratios))

    rows = [
        ["Family", *(f"n = {n}" for n in sizes), f"bijex at {sizes[-1]}", "Fastest peer there"],
        *(family_row(name, row) for name, row in races.items()),
        [
            "**Geometric mean**",
            *(mean_of([row[n] for row in ratios.values()]) for n in sizes),
            "",
            "",
        ],
    ]
    overall = mean_of([row[n] for row in ratios.values() for n in sizes if n > TINY])
    return (
        f"![Speed-up by family and size](performance.svg)\n\n{table(rows)}\n\n"
        f"The geometric mean of all cases above n = {TINY} is {overall}."
    )
