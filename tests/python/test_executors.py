"""Work shared out on a Dask cluster of two processes, which listens only on 127.0.0.1."""

import os
import pickle
import signal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

import bijex

# Dask leaves sockets for the collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)

RANDOM = np.random.default_rng(7)
COSTS = [RANDOM.random((RANDOM.integers(1, 60), 40)) for _ in range(30)]
FLOW, DISTANCE = RANDOM.integers(0, 50, (2, 30, 30))
POINTS = RANDOM.random((60, 2))

SHARED_CALLS = {
    "assign_batch": partial(bijex.assign_batch, COSTS),
    "qap": partial(bijex.qap, FLOW, DISTANCE, method="2opt", runs=6, seed=3),
    "tsp": partial(bijex.tsp, points=POINTS, runs=4, seed=3),
    "sweep": partial(bijex.sweep, nodes=20, degree=4, noise=[0, 0.2, 0.4], methods="gnn", trials=2),
}


def contents(value):
    """Plain values, which == can compare."""
    if isinstance(value, bijex.Assignment):
        return value.status, value.pairs, value.total
    if isinstance(value, bijex.Sweep):
        return value.status, [row._replace(seconds=0) for row in value.rows]
    if isinstance(value, list | tuple):
        return [contents(item) for item in value]
    if isinstance(value, dict):
        return {key: contents(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    if sparse.issparse(value):
        return value.toarray().tolist()
    return contents(vars(value)) if hasattr(value, "__dict__") else value


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


class FatalExecutor:
    """Kills the worker that first takes up the second task, while the others are under way."""

    def __init__(self, client, mark):
        self.executor, self.mark, self.count = client.get_executor(pure=False), mark, 0

    def submit(self, task):
        def die_once(mark):
            if not mark.exists():
                mark.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
            return task()

        self.count += 1
        return self.executor.submit(partial(die_once, self.mark) if self.count == 2 else task)


@pytest.mark.parametrize("call", SHARED_CALLS.values(), ids=SHARED_CALLS)
def test_a_cluster_gives_the_local_answer(client, call):
    local = contents(call())
    assert contents(call(executor=client.get_executor())) == local
    assert contents(call(executor=client)) == local


@pytest.mark.parametrize("call", SHARED_CALLS.values(), ids=SHARED_CALLS)
def test_losing_a_worker_changes_nothing(client, call, tmp_path):
    client.wait_for_workers(2)
    workers = client.run(os.getpid).values()
    answer = call(executor=FatalExecutor(client, tmp_path / "killed"))
    assert int((tmp_path / "killed").read_text()) in workers
    assert contents(answer) == contents(call())


def test_errors_come_back_whole(client):
    with pytest.raises(bijex.InfeasibleError, match=r"^problem 1: ") as caught:
        bijex.assign_batch([[[1]], [[1, np.inf], [2, np.inf]]], executor=client)
    assert (caught.value.index, caught.value.partial.pairs) == (1, [(0, 0)])
    with pytest.raises(bijex.InfeasibleError):
        bijex.tsp(distances=np.full((5, 5), np.inf), runs=2, executor=client)
    with pytest.raises(ValueError, match="method"):
        bijex.qap(FLOW, DISTANCE, method="none", executor=client)


def test_names_survive_the_journey(client):
    places = pd.DataFrame(POINTS[:6], list("ABCDEF"), ["x", "y"])
    assert bijex.tsp(places, executor=client).cities == bijex.tsp(places).cities
    flow = pd.DataFrame(FLOW[:3, :3], list("ABC"), list("ABC"))
    assert bijex.qap(flow, flow, executor=client).pairs == bijex.qap(flow, flow).pairs


@pytest.mark.parametrize("maximize", [False, True])
def test_runs_give_the_best_of_their_seeds(maximize):
    search = partial(bijex.qap, FLOW, DISTANCE, method="2opt", maximize=maximize)
    totals = [search(seed=seed % 2**64).total for seed in range(2**64 - 2, 2**64 + 6)]
    assert len(set(totals)) > 1
    assert search(seed=2**64 - 2, runs=8).total == (max if maximize else min)(totals)


def test_a_proof_or_a_target_ends_the_runs():
    assert bijex.tsp(points=POINTS[:6], runs=10**9).status == "optimal"
    assert bijex.qap(FLOW, DISTANCE, target=1e9, runs=10**9).total <= 1e9


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_time_limit_covers_all_runs(client, is_shared):
    executor, runs = (client, 20) if is_shared else (None, 10**9)
    answer = bijex.qap(FLOW, DISTANCE, runs=runs, time_limit=0.05, executor=executor)
    assert bijex.verify(bijex.QapProblem(FLOW, DISTANCE), answer)


@pytest.mark.parametrize("runs", [0, 1.5, None])
def test_bad_runs(runs):
    with pytest.raises(ValueError, match=f"runs is {runs}"):
        bijex.tsp(points=POINTS, runs=runs)


def test_problems_and_answers_pickle(root):
    read = [bijex.read(root / "fuzz/seeds" / name) for name in ("qaplib.dat", "coordinates.tsp")]
    table, pairs = bijex.read(root / "examples/telescopes/costs.csv"), root / "fuzz/seeds/pairs.csv"
    answers = [
        bijex.assign(table),
        bijex.assign_points(POINTS, POINTS[::-1]),
        bijex.assign_k_best(FLOW, 3),
        bijex.plan(table, previous=bijex.plan(table, capacity=2)),
        bijex.qap(read[0]),
        bijex.tsp(read[1]),
        bijex.generate("random", 20),
        bijex.match(*bijex.generate("random", 20)[:2]),
        bijex.train("match", nodes=10, degree=3, steps=1),
        SHARED_CALLS["sweep"](),
        bijex.verify(table, bijex.assign(table)),
    ]
    for value in [*read, table, bijex.read(pairs), *answers]:
        twin = pickle.loads(pickle.dumps(value))
        assert (type(twin), contents(twin)) == (type(value), contents(value))
