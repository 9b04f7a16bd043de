"""Planning with capacities against POT and OR-Tools, and events against a cold solve."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import ot
from numpy.random import Generator
from numpy.typing import NDArray
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import bijex
from race import Call, Solver, race
from report import (
    COMPARISON,
    MissingInputError,
    Row,
    Settings,
    comparison,
    duration,
    log_race,
    speed_up,
    table,
)

PACKAGES = ["POT", "ortools"]

Array = NDArray[Any]
Case = tuple[Array, Array]  # costs and capacities

# Outweighs what serving one more task can cost.
UNSERVED = 1e9

# Whole numbers, since OR-Tools takes no others.
FAMILIES: dict[str, Callable[[Generator, int, int], Array]] = {
    "uniform": lambda rng, n, m: rng.integers(10**6, size=(n, m)),
    "1 to 100": lambda rng, n, m: rng.integers(1, 101, (n, m)),
    "distances": lambda rng, n, m: np.rint(10**6 * cdist(rng.random((n, 2)), rng.random((m, 2)))),
    "some sensors better": lambda rng, n, m: (
        rng.integers(10**6, size=(n, m)) + rng.integers(10**6, size=m)
    ),
}


def make_case(rng: Generator, family: str, tasks: int, sensors: int, share: float) -> Case:
    """The capacities are uneven, and add up to `share` of the tasks."""
    capacity = rng.multinomial(round(share * tasks), rng.dirichlet(np.full(sensors, 10)))
    return FAMILIES[family](rng, tasks, sensors).astype(np.float64), capacity


def score(case: Case, rows: Array, cols: Array) -> float:
    cost, capacity = case
    is_valid = (
        len(set(rows.tolist())) == len(rows)
        and (np.bincount(cols, minlength=len(capacity)) <= capacity).all()
    )
    unserved = min(cost.shape[0], capacity.sum()) - len(rows)
    return float(cost[rows, cols].sum() + UNSERVED * unserved) if is_valid else np.inf


def call_pot(case: Case) -> Call:
    """A free row or column takes up the difference between tasks and capacity."""
    cost, capacity = case
    spare = capacity.sum() - len(cost)
    supply = np.append(np.ones(len(cost)), [spare] * int(spare > 0))
    demand = np.append(capacity, [-spare] * int(spare < 0)).astype(np.float64)
    padded = np.pad(cost, ((0, int(spare > 0)), (0, int(spare < 0))))
    return partial(ot.emd, supply, demand, padded, numItermax=10**9)


def score_flows(case: Case, flows: Array) -> float:
    tasks, sensors = case[0].shape
    return score(case, *np.nonzero(flows[:tasks, :sensors] > 0.5))


def call_or_tools(case: Case) -> Call:
    cost, capacity = case
    tasks = cost.shape[0]
    entries = coo_array(cost + 1 if isinstance(cost, np.ndarray) else cost)  # keeps the zeros
    rows, cols = entries.row.astype(np.int32), entries.col.astype(np.int32)
    arcs = rows, cols + tasks, np.ones(entries.nnz, np.int64), entries.data.astype(np.int64)
    supplies = np.append(np.ones(tasks, np.int64), -capacity)
    nodes = np.arange(len(supplies), dtype=np.int32)

    def solve() -> Any:
        flow = SimpleMinCostFlow()
        added = flow.add_arcs_with_capacity_and_unit_cost(*arcs)
        flow.set_nodes_supplies(nodes, supplies)
        if capacity.sum() == tasks and isinstance(cost, np.ndarray):
            flow.solve()
        else:
            flow.solve_max_flow_with_min_cost()
        is_used = flow.flows(added) > 0
        return rows[is_used], cols[is_used]

    return solve


OURS = Solver(
    "bijex",
    lambda case: partial(bijex.plan, case[0], capacity=case[1], threads=1),
    lambda case, plan: score(case, plan.rows, plan.cols),
)
OR_TOOLS = Solver("OR-Tools", call_or_tools, lambda case, pairs: score(case, *pairs))
PEERS = [Solver("POT", call_pot, score_flows), OR_TOOLS]


def capacity_rows(rng: Generator, settings: Settings) -> Iterator[Row]:
    tasks = settings.scaled(2000)
    for family in FAMILIES:
        for share in 0.8, 1, 1.5:
            rounds = [[make_case(rng, family, tasks, 20, share)] for _ in range(9)]
            name = f"{tasks} x 20, {family}, room for {share:.0%}"
            result = race(OURS, PEERS, rounds)
            log_race(name, result)
            yield comparison(name, result, 2)
    for tasks, sensors in (200, 20), (500, 50), (2000, 200):
        rounds = [[make_case(rng, "distances", tasks, sensors, 1)] for _ in range(9)]
        name = f"{tasks} x {sensors}, distances, room for 100%"
        yield comparison(name, race(OURS, PEERS, rounds), 2)
    tasks = settings.scaled(100_000)
    result = race(
        OURS, PEERS[:1] if settings.quick else [], [[make_case(rng, "distances", tasks, 100, 1)]]
    )
    yield comparison(f"{tasks} x 100, distances, room for 100%", result, None)


def make_sparse_case(rng: Generator, tasks: int, sensors: int, near: int, share: float) -> Case:
    """Each task can be done by its `near` nearest sensors."""
    distances, cols = KDTree(rng.random((sensors, 2))).query(rng.random((tasks, 2)), near)
    entries = np.ceil(1e5 * distances.ravel()), cols.ravel(), near * np.arange(tasks + 1)
    return csr_array(entries, (tasks, sensors)), np.full(sensors, round(share * tasks / sensors))


def sparse_rows(rng: Generator, settings: Settings) -> Iterator[Row]:
    tasks, sensors = settings.scaled(20_000), settings.scaled(2000)
    for near, share in (5, 0.8), (5, 1), (5, 1.5), (15, 1), (40, 1.1):
        rounds = [[make_sparse_case(rng, tasks, sensors, near, share)] for _ in range(3)]
        name = f"{tasks} x {sensors}, the {near} nearest, room for {share:.0%}"
        yield comparison(name, race(OURS, [OR_TOOLS], rounds), 2)


def make_events(rng: Generator, spare_rows: Array, n: int) -> Iterator[dict[str, Any]]:
    """The five kinds in turn. A changed value is the task's cheapest, so that it matters."""
    for number, row in enumerate(spare_rows):
        sensor, name = int(rng.integers(n)), f"new {number}"
        yield {"event": "sensor_down", "sensor": sensor}
        yield {"event": "sensor_up", "sensor": sensor}
        yield {"event": "task_done", "task": number}
        yield {"event": "task_added", "task": name, "costs": dict(enumerate(row.tolist()))}
        yield {
            "event": "value_changed",
            "task": name,
            "sensor": int(row.argmin()),
            "cost": row.mean(),
        }


def time_events(command: Path, cost: Array, events: list[bytes]) -> list[float]:
    """From writing each event to reading its answer, through the command's pipes."""
    seconds = []
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, cost)
        words = [str(command), "plan", file.name, "--follow", "--threads", "1"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin
            assert process.stdout
            process.stdout.readline()
            for event in events:
                start = time.perf_counter()
                process.stdin.write(event)
                process.stdin.flush()
                answer = process.stdout.readline()
                seconds.append(time.perf_counter() - start)
                if json.loads(answer).get("status") != "optimal":
                    raise RuntimeError(answer)
    return seconds


def time_cold(cost: Array) -> float:
    start = time.perf_counter()
    bijex.plan(cost, threads=1)
    return time.perf_counter() - start


def event_rows(rng: Generator, settings: Settings, command: Path) -> Iterator[Row]:
    n = settings.scaled(2000)
    for family in "uniform", "1 to 100", "distances":
        cost = FAMILIES[family](rng, n + n // 40, n).astype(np.float64)
        events = [json.dumps(event).encode() + b"\n" for event in make_events(rng, cost[n:], n)]
        warm = statistics.median(time_events(command, cost[:n], events))
        cold = statistics.median(time_cold(cost[:n]) for _ in range(5))
        target = "10x" if cold >= 10 * warm else "10x, missed"
        name = f"Median event, {n} x {n}, {family}"
        yield [
            name,
            duration(warm),
            "bijex from cold",
            duration(cold),
            speed_up(cold / warm),
            target,
        ]


def run(settings: Settings) -> str:
    if settings.command is None:
        raise MissingInputError("it needs --command")
    rng = np.random.default_rng(0)
    return table(
        [
            COMPARISON,
            *capacity_rows(rng, settings),
            *sparse_rows(rng, settings),
            *event_rows(rng, settings, settings.command),
        ]
    )
