import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import bijex
from problems import random_shape


@pytest.fixture(scope="module", params=["local", "threads", "processes"])
def executor(request):
    if request.param == "local":
        yield None
    elif request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool


def summarise(answers):
    return [(answer.status, answer.pairs, answer.total) for answer in answers]


@pytest.mark.parametrize("options", [{}, {"maximize": True}, {"cost_limit": 0.2}])
def test_mixed_shapes_and_kinds(rng, executor, options):
    kinds = [np.asarray, np.float32, np.ndarray.tolist, sparse.csr_array, pd.DataFrame]
    costs = [kinds[k % 5](rng.random(random_shape(rng, 1, 40))) for k in range(150)]
    costs += [np.empty((0, 3)), rng.random((300, 300))]
    answers = bijex.assign_batch(costs, executor=executor, **options)
    assert summarise(answers) == summarise(bijex.assign(cost, **options) for cost in costs)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_stacks(rng, threads):
    stack = rng.integers(0, 5, (20, 90, 30))
    masked = np.ma.masked_equal(stack, 0)
    for costs in stack, stack.transpose(2, 0, 1), stack.astype(np.uint8), masked:
        expected = summarise(bijex.assign(cost) for cost in costs)
        assert summarise(bijex.assign_batch(costs, threads=threads)) == expected


def test_generators_and_empty_batches(executor):
    assert bijex.assign_batch([], executor=executor) == []
    assert bijex.assign_batch(np.empty((0, 3, 3)), executor=executor) == []
    answers = bijex.assign_batch(([[k]] for k in range(3)), executor=executor)
    assert [answer.total for answer in answers] == [0, 1, 2]


def test_warm_starts(rng, executor):
    costs = rng.random((4, 150, 150))
    starts = [*bijex.assign_batch(costs)[:3], None]
    costs[:, 0] = rng.random((4, 150))
    answers = bijex.assign_batch(costs, warm_start=starts, executor=executor)
    assert summarise(answers) == summarise(bijex.assign_batch(costs))


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        ([[1, np.nan]], ValueError, "row 0, column 1"),
        ([[1, "x"]], ValueError, "'x'"),
        ([1, 2], ValueError, "2-D"),
        ([[1, np.inf], [2, np.inf]], bijex.InfeasibleError, "compete"),
    ],
)
def test_an_error_names_the_first_bad_problem(executor, bad, error, message):
    costs = [np.eye(3)] * 300
    costs[203] = costs[250] = bad
    with pytest.raises(error, match=f"^problem 203: .*{message}") as caught:
        bijex.assign_batch(costs, executor=executor)
    assert caught.value.index == 203


def test_the_time_limit_covers_the_batch(rng, executor):
    answers = bijex.assign_batch([rng.random((600, 600))] * 4, time_limit=0, executor=executor)
    assert answers[-1].status == "stopped"


def test_bad_arguments(executor):
    with pytest.raises(ValueError, match="3-D array or a list"):
        bijex.assign_batch(np.eye(3), executor=executor)
    with pytest.raises(ValueError, match="one for each of 2"):
        bijex.assign_batch(np.ones((2, 1, 1)), warm_start=[None], executor=executor)
    with pytest.raises(ValueError, match="time_limit is -1"):
        bijex.assign_batch(np.ones((2, 1, 1)), time_limit=-1, executor=executor)
