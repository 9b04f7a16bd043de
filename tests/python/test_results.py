import copy
import doctest
import gc
import inspect
import pickle
import sys
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import bijex

ARRAYS = ["rows", "cols", "u", "v", "unmatched_rows", "unmatched_cols"]
ARRAYS += ["competing_rows", "competing_cols"]
ROOT = Path(__file__).parents[2]


def contents(answer):
    arrays = [getattr(answer, name).tolist() for name in ARRAYS]
    return arrays, answer.status, repr(answer.total), answer.shape, answer.pairs


def test_repr():
    assert repr(bijex.assign([[1, 2], [3, 5]])) == (
        "Assignment(status='optimal', total=5, shape=(2, 2), pairs=[(0, 1), (1, 0)])"
    )
    assert repr(bijex.assign(-np.eye(100))).endswith("(5, 5), ... 94 more])")


@pytest.mark.parametrize("value", [0, -1, 2**62, 2**63 - 1, -(2**62), -(2**63), 2**64 - 1])
@pytest.mark.parametrize("side", [1, 2, 4, 5])
def test_integer_totals_are_exact(value, side):
    assert bijex.assign([[value] * side] * side).total == value * side


@pytest.mark.parametrize(
    "cost", [[], [[0.5, 2, 0.25]], [[-(2**63)] * 3] * 4, pd.DataFrame({"late": [2, 1]}, ["a", "b"])]
)
def test_answers_pickle_and_copy(cost):
    answer = bijex.assign(cost)
    for twin in pickle.loads(pickle.dumps(answer)), copy.deepcopy(answer):
        assert contents(twin) == contents(answer)
        assert bijex.assign(cost, warm_start=twin).total == answer.total


def test_infeasible_error():
    inf = np.inf
    with pytest.raises(ValueError, match="rows 0, 2 compete for only column 1") as caught:
        bijex.assign([[inf, 5, inf], [2, 1, 3], [inf, 4, inf]])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert type(error) is bijex.InfeasibleError
        assert str(error) == str(caught.value)
        assert (error.competing_rows.tolist(), error.competing_cols.tolist()) == ([0, 2], [1])
        assert (error.partial.pairs, error.partial.total) == ([(1, 0), (2, 1)], 6)


def test_arrays_are_ordinary_and_made_once():
    graph = sparse.csr_array([[1, 2], [3, 5]])
    answer = bijex.assign(graph)
    assert answer.cols is answer.cols
    assert graph[answer.rows, answer.cols].tolist() == [2, 3]


@pytest.mark.parametrize(
    "hold", [lambda array: array, lambda array: array[:], memoryview, weakref.ref]
)
def test_an_array_in_use_is_never_handed_out_again(hold):
    held = hold(bijex.assign(-np.eye(3)).cols)
    for _ in range(9):
        assert bijex.assign(-np.eye(3)[::-1]).cols.tolist() == [2, 1, 0]
        array = held() if callable(held) else held
        assert array is None or array.tolist() == [0, 1, 2]
        del array


@pytest.mark.parametrize(
    "alter",
    [
        lambda array: array.setflags(write=False),
        lambda array: array.resize((4, 1), refcheck=False),
        lambda array: array.resize(2, refcheck=False),
        lambda array: array.__setstate__(np.zeros(4, ">i8").__reduce__()[2]),
        lambda array: array.__setstate__(np.zeros(4, "f4").__reduce__()[2]),
    ],
)
def test_altering_an_array_leaves_later_answers_alone(alter):
    for _ in range(9):
        cols = bijex.assign(-np.eye(4)).cols
        assert (cols.tolist(), cols.dtype, cols.flags.writeable) == ([0, 1, 2, 3], np.int64, True)
        alter(cols)
        del cols


def test_calls_keep_no_references():
    good, bad = np.eye(3), np.full((3, 3), np.nan)
    names = ["a", "b", "c"]
    watched = [good, bad, names, good.dtype, bijex.Assignment]

    def exercise():
        answer = bijex.assign(bijex.NamedMatrix(good, names, names))
        contents(pickle.loads(pickle.dumps(answer)))
        bijex.assign_batch([good, good.T, good.tolist()], warm_start=[answer] * 3)
        bijex.assign_k_best(np.ma.masked_equal(good, 1), 2)
        bijex.assign_points(good, bijex.NamedMatrix(good, names))
        bijex.verify(good, answer)
        for solver in bijex.assign, bijex.scipy.linear_sum_assignment, bijex.lap.lapjv:
            solver(good)
            with pytest.raises(ValueError, match="NaN"):
                solver(bad)

    def count():
        gc.collect()
        sys._clear_type_cache()
        return np.array([sys.getallocatedblocks(), *map(sys.getrefcount, watched)])

    def growth(rounds):
        before = count()
        for _ in range(rounds):
            exercise()
        return np.abs(count() - before).max()

    growth(300)  # Fills the interpreter's caches.
    assert growth(300) < 200


def test_functions_show_their_signatures():
    functions = [bijex.assign, bijex.assign_points, bijex.assign_k_best]
    assert all("cost_limit" in inspect.signature(function).parameters for function in functions)
    assert inspect.signature(bijex.lap.lapjv).parameters["cost_limit"].default == np.inf


@pytest.mark.parametrize("name", ["_core", "_batch", "_soft", "_verify", ""])
def test_docstring_examples(name):
    outcome = doctest.testmod(getattr(bijex, name, bijex))
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("page", ["python.md", "migrating.md", "task-to-sensor.md"])
def test_manual_examples(page):
    text = (ROOT / "docs" / page).read_text().replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0
