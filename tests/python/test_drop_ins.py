"""bijex.scipy and bijex.lap beside the originals."""

import lap
import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.sparse import csgraph

import bijex.lap
import bijex.scipy
from problems import random_shape


def assert_same(ours, theirs):
    assert type(ours) is tuple
    for mine, other in zip(ours, theirs, strict=True):
        assert mine == pytest.approx(other, abs=1e-9)


@pytest.mark.parametrize("maximize", [False, True])
def test_linear_sum_assignment(rng, maximize):
    for kind in [np.asarray, np.float32, np.ndarray.tolist, np.transpose, np.flip] * 10:
        cost = kind(rng.random(random_shape(rng, 1, 60)))
        ours = bijex.scipy.linear_sum_assignment(cost, maximize)
        assert_same(ours, optimize.linear_sum_assignment(cost, maximize))
        assert ours[0].dtype == ours[1].dtype == np.int64


@pytest.mark.parametrize("shape", [(3, 3), (5, 9), (9, 5), (100, 100), (400, 400), (300, 400)])
@pytest.mark.parametrize("maximize", [False, True])
def test_a_constant_matrix_gives_the_identity(shape, maximize):
    rows, cols = bijex.scipy.linear_sum_assignment(np.ones(shape), maximize=maximize)
    assert rows.tolist() == cols.tolist() == list(range(min(shape)))


@pytest.mark.parametrize(
    "cost",
    [[[10**30, 1], [1, 10**30]], [[-1, 2**63], [-5, 0]], np.ma.masked_equal([[0, 5], [5, 1]], 0)],
)
def test_takes_what_scipy_takes(cost):
    ours = bijex.scipy.linear_sum_assignment(cost_matrix=cost)
    assert_same(ours, optimize.linear_sum_assignment(cost))


@pytest.mark.parametrize("maximize", [False, True])
def test_min_weight_full_bipartite_matching(rng, maximize):
    for layout in ["csr", "csc", "coo"] * 5:
        shape = random_shape(rng, 1, 60)
        allowed = (rng.random(shape) < 0.2) | np.eye(*shape, dtype=bool)
        graph = sparse.coo_array(rng.integers(1, 10**6, shape) * allowed).asformat(layout)
        ours = bijex.scipy.min_weight_full_bipartite_matching(graph, maximize)
        assert_same(ours, csgraph.min_weight_full_bipartite_matching(graph, maximize))


def test_stored_zeros_are_dropped_from_a_copy():
    graph = sparse.csr_array(([0, 5, 5, 1], [0, 1, 0, 1], [0, 2, 4]))
    with pytest.warns(UserWarning, match="zero weights"):
        assert bijex.scipy.min_weight_full_bipartite_matching(graph)[1].tolist() == [1, 0]
    assert graph.nnz == 4


@pytest.mark.parametrize("cost_limit", [np.inf, 0.3, 0.05])
@pytest.mark.parametrize("return_cost", [True, False])
def test_lapjv(rng, cost_limit, return_cost):
    for _ in range(20):
        cost = rng.random(random_shape(rng, 1, 40))
        ours = bijex.lap.lapjv(cost, True, cost_limit, return_cost)
        assert_same(ours, lap.lapjv(cost, True, cost_limit, return_cost))
        assert ours[-1].dtype == ours[-2].dtype == np.int32


def test_lapjv_has_no_largest_cost():
    assert bijex.lap.lapjv(1e7 * np.array([[8, 4, 8], [8, 9, 1], [8, 6, 5]]))[0] == 1.3e8


def test_lapjv_of_an_infeasible_problem():
    opt, x, y = bijex.lap.lapjv([[2, np.inf], [1, np.inf]])
    assert (opt, x.tolist(), y.tolist()) == (np.inf, [-1, 0], [1, -1])


def test_lapmod(rng):
    for side in 1, 7, 200:
        allowed = (rng.random((side, side)) < 0.1) | np.eye(side, dtype=bool)
        graph = sparse.csr_array(rng.random((side, side)) * allowed)
        arguments = side, graph.data, graph.indptr, graph.indices
        assert_same(bijex.lap.lapmod(*arguments), lap.lapmod(*arguments))
    assert bijex.lap.lapmod(2, [0, -5, 2e9, 0], [0, 2, 4], [0, 1, 0, 1])[0] == 0


@pytest.mark.parametrize(
    ("offsets", "indices"), [([0, 9, 2], [0, 1]), ([0, 2], [0, 1]), ([0, 1, 2], [0, 2])]
)
def test_lapmod_refuses_a_broken_structure(offsets, indices):
    with pytest.raises(ValueError, match=r"ind"):
        bijex.lap.lapmod(2, [1, 1], offsets, indices)
