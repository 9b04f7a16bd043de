"""Every way to hand over a matrix gives the same answer, or an error that names the cause."""

import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse

import bijex
from oracle import check_by_certificate, check_by_enumeration, solve

INF = float("inf")


def unaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


VIEWS = {
    "packed": lambda array: array,
    "transposed": lambda array: array.T,
    "window": lambda array: array[2:-3, 1:-2],
    "transposed_window": lambda array: array.T[2:-3, 1:-2],
    "every_other_row": lambda array: array[::2],
    "every_other_column": lambda array: array[:, ::2],
    "reversed": lambda array: array[::-1, ::-1],
    "reversed_rows": lambda array: array[::-1],
    "one_row": lambda array: array[3:4, ::3],
    "one_column": lambda array: array[:, 3:4],
    "broadcast": lambda array: np.broadcast_to(array[0], array.shape),
    "overlapping": lambda array: np.lib.stride_tricks.sliding_window_view(array[0], 9),
    "swapped_bytes": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("dtype", "?bBhHiIlLqQefdg")
def test_every_type_and_view(rng, dtype):
    array = rng.integers(0, 2 if dtype == "?" else 100, (19, 23)).astype(dtype)
    for view in VIEWS.values():
        cost = view(array)
        plain = np.array(cost, np.float64 if cost.dtype.kind == "f" else np.int64)
        check_by_certificate(plain, bijex.assign(cost))


@pytest.mark.parametrize("view", VIEWS)
def test_masked_views(rng, view):
    values, mask = rng.integers(0, 100, (19, 23)), rng.random((19, 23)) < 0.3
    for data, hidden in (values, mask), (np.asfortranarray(values), mask):
        cost = np.ma.array(VIEWS[view](data), mask=VIEWS[view](hidden))
        check_by_certificate(cost, solve(cost))


def test_a_mask_hides_any_value():
    assert bijex.assign(np.ma.masked_invalid([[np.nan, 5], [5, -INF]])).total == 10
    assert bijex.assign(np.ma.array([[None, 5], [5, 1]], mask=[[1, 0], [0, 0]])).total == 10
    assert bijex.assign(list(np.ma.array([[0, 5], [5, 1]], mask=[[1, 0], [0, 0]]))).total == 10


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i4", "u8"])
@pytest.mark.parametrize("view", ["packed", "transposed", "window", "transposed_window"])
def test_native_arrays_are_read_in_place(rng, dtype, view):
    cost = VIEWS[view](rng.integers(0, 1000, (300, 300)).astype(dtype))
    cost.flags.writeable = False
    tracemalloc.start()
    bijex.assign(cost)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cost.nbytes / 10


@st.composite
def integer_lists(draw):
    low, high = draw(st.sampled_from([(-(2**63), 2**63 - 1), (0, 2**64 - 1)]))
    cell = st.one_of(st.integers(low, high), st.sampled_from([low, high, high - 1, INF]))
    width = draw(st.integers(1, 4))
    rows = st.lists(st.lists(cell, min_size=width, max_size=width), min_size=1, max_size=4)
    return draw(rows), np.int64 if low else np.uint64


@given(integer_lists())
@settings(derandomize=True, deadline=None, database=None, phases=[Phase.generate])
def test_integers_in_lists_are_exact(drawn):
    lists, dtype = drawn
    mask = np.array([[cell == INF for cell in row] for row in lists])
    values = np.array([[0 if cell == INF else cell for cell in row] for row in lists], dtype)
    if not mask.all():
        check_by_enumeration(np.ma.array(values, mask=mask), solve(lists))


@pytest.mark.parametrize(
    ("cost", "total"),
    [
        (((1, 2), (3, 5)), 5),
        ([[True, False], [False, np.True_]], 0),
        ([[np.int8(1), np.uint64(2)], [3, np.float32(INF)]], 5),
        ([np.array([1, 2]), [3, 5]], 5),
        ([range(1, 3), range(3, 7, 2)], 5),
        ([np.array([2**63, 2**63 + 2], np.uint64), np.array([3, 4])], 2**63 + 4),
        (np.array([[2**60 + 1, INF], [INF, 0]], object), 2**60 + 1),
        ([[1, 2.0], [3, 5]], 5.0),
        ([[0.5, 10**30], [2**63, -1]], -0.5),
        ([[Fraction(1, 2), 9], [9, Decimal("0.25")]], 0.75),
        (memoryview(np.array([[1, 2], [3, 5]])), 5),
        (sparse.csr_matrix([[1, 2], [3, 5]]).todense(), 5),
    ],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_other_containers_and_numbers(cost, total):
    found = bijex.assign(cost).total
    assert (found, type(found)) == (total, type(total))


@pytest.mark.parametrize(
    ("cost", "shape"),
    [([], (0, 0)), ([[]], (1, 0)), (np.array([]), (0, 0)), (np.empty((0, 3), object), (0, 3))],
)
def test_empty(cost, shape):
    answer = bijex.assign(cost)
    assert (answer.shape, answer.pairs, answer.total) == (shape, [], 0)


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ([[1, 2], [3]], "row 1 of cost has length 1, but row 0 has length 2"),
        ([np.ones(2), np.ones(3)], r"row 1 of cost has shape \(3,\)"),
        ([[1, 2], [None, 4]], "row 1, column 0 is None"),
        ([[1, "2"]], "row 0, column 1 is '2'"),
        ([[1, 2j]], "row 0, column 1 is 2j"),
        ([[1, np.complex128(2)]], "row 0, column 1"),
        ([[1, 2**64]], "row 0, column 1 does not fit 64 bits"),
        ([[1, -(2**63) - 1]], "row 0, column 1 does not fit 64 bits"),
        ([[-1, 2**63]], "row 0, column 1 needs uint64"),
        ([[0.5, 10**5000]], "row 0, column 1 is too large"),
        ([[1, -INF]], "row 0, column 1 is -inf"),
        ([[[1]]], r"row 0, column 0 is \[1\]"),
        ([1, 2], r"shape \(2,\)"),
        (7, r"shape \(\)"),
        (None, "NoneType"),
        ("costs.txt", "bijex.read"),
        (np.ones((2, 2, 2)), "assign_batch"),
        (np.ones((2, 2), complex), "complex128"),
        (np.array([["1"]]), "give real numbers"),
        (sparse.csr_array([[1j]]), "complex128"),
        (bijex.NamedMatrix([[1, 2]], ["a"], ["x"]), "2 columns, but 1 column names"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_matrices(cost, message):
    with pytest.raises(ValueError, match=message):
        bijex.assign(cost)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"cost_limit": float("nan")}, ValueError, "limit"),
        ({"cost_limit": "high"}, ValueError, "cost_limit is 'high'"),
        ({"method": "simplex"}, ValueError, "method is 'simplex'; give 'auto'"),
        ({"time_limit": -1}, ValueError, "time_limit is -1"),
        ({"threads": 0}, ValueError, "threads is 0"),
        ({"threads": 1.5}, ValueError, "threads is 1.5"),
        ({"warm_start": ([0], [0])}, ValueError, "give the Assignment"),
        ({"maximise": True}, TypeError, "unexpected keyword argument 'maximise'"),
        ({"cost": [[1]]}, TypeError, "multiple values"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        bijex.assign([[1]], **options)


def test_argument_matching():
    assert bijex.assign(cost=[[1, 2]], **{"".join(["maxi", "mize"]): np.True_}).total == 2
    with pytest.raises(TypeError, match="missing required argument 'cost'"):
        bijex.assign()
    with pytest.raises(TypeError, match="at most 1 positional"):
        bijex.assign([[1]], True)


class FakeTensor:
    """Refuses what a PyTorch tensor refuses: to become an array with a gradient, or as bfloat16."""

    def __init__(self, values, dtype, requires_grad):
        self.values, self.dtype, self.requires_grad = values, dtype, requires_grad

    def detach(self):
        return FakeTensor(self.values, self.dtype, False)

    def cpu(self):
        return self

    def float(self):
        return FakeTensor(self.values, "torch.float32", self.requires_grad)

    def numpy(self):
        assert not self.requires_grad
        assert self.dtype != "torch.bfloat16"
        return np.array(self.values, self.dtype.removeprefix("torch."))


@pytest.mark.parametrize("dtype", ["torch.float64", "torch.float16", "torch.bfloat16"])
def test_tensors(dtype):
    values = [[1, 2], [3, 5]]
    assert bijex.assign(FakeTensor(values, dtype, True)).total == 5
    assert bijex.assign([FakeTensor(row, dtype, True) for row in values]).total == 5
    assert bijex.assign_batch(FakeTensor([values], dtype, True))[0].total == 5


def rota(values):
    return pd.DataFrame(values, index=["Ada", "Grace"], columns=["early", "late"])


def test_data_frames_give_names():
    answer = bijex.assign(rota([[1, 2], [3, 5]]))
    assert answer.pairs == [("Ada", "late"), ("Grace", "early")]
    assert answer.cols.tolist() == [1, 0]
    assert list(answer.col_names) == ["early", "late"]


@pytest.mark.parametrize("types", [("int64", "uint64"), ("Int64", "Int64"), ("int64", "object")])
def test_data_frames_keep_integers_exact(types):
    frame = rota([[2**60, 2**60], [2**60, 2**60 + 1]])
    frame = frame.astype(dict(zip(frame.columns, types, strict=True)))
    assert bijex.assign(frame).total == 2**61


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (rota([[1, 2], [np.nan, 5]]), r"NaN.*\(row 'Grace'; column 'early'\)"),
        (rota([[1, "off"], [3, 5]]), r"'off'.*\(row 'Ada'; column 'late'\)"),
        (rota([[1, None], [3, 5]]).astype("Int64"), r"\(row 'Ada'; column 'late'\)"),
        (rota([[1, INF], [3, INF]]), r"\(rows 'Ada', 'Grace'; column 'early'\)"),
    ],
)
def test_errors_use_names(frame, message):
    with pytest.raises(ValueError, match=message):
        bijex.assign(frame)


@pytest.mark.parametrize("kind", [list, np.array, sparse.csr_array])
def test_named_matrix(kind):
    cost = bijex.NamedMatrix(kind([[1, 2], [3, 5]]), col_names=["early", "late"])
    assert bijex.assign(cost).pairs == [(0, "late"), (1, "early")]
