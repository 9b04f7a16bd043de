import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

import bijex
from oracle import check_by_certificate, check_by_enumeration, check_verdict, solve
from problems import PATTERNS, random_pattern, random_problem, random_shape, to_sparse


def thinned_problem(rng, pattern, shape, degree):
    cost, options = random_problem(rng, pattern, shape)
    dropped = rng.random(shape) > degree / max(shape)
    if rng.random() < 0.7:
        np.fill_diagonal(dropped, False)
    return np.ma.array(cost, mask=dropped), options


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_tiny(rng, layout):
    for _ in range(100):
        cost, options = thinned_problem(rng, random_pattern(rng), random_shape(rng, 1, 6), 3)
        check_by_enumeration(cost, solve(to_sparse(cost).asformat(layout), **options), **options)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_medium(rng, pattern):
    for most in 40, 40, 150, 150, 700:
        shape = random_shape(rng, most // 2, most)
        cost, options = thinned_problem(rng, pattern, shape, rng.choice([2, 8, 30]))
        graph = to_sparse(cost).asformat(rng.choice(["csr", "csc"]))
        answer = solve(graph, **options)
        check_by_certificate(cost, answer, **options)
        check_verdict(graph, answer, **options)


def test_large_agrees_with_scipy(rng):
    side, degree = 10_000, 8
    rows = np.repeat(np.arange(side), degree)
    cols = np.c_[rng.permutation(side), rng.integers(0, side, (side, degree - 1))].ravel()
    graph = sparse.csr_array((rng.integers(1, 1000, len(rows)), (rows, cols)))
    answer = bijex.assign(graph)
    check_verdict(graph, answer)
    assert answer.total == graph[min_weight_full_bipartite_matching(graph)].sum()


@pytest.mark.parametrize("feasible", [True, False])
def test_layered_graph_with_exponentially_many_paths(rng, feasible):
    layers, width = 400, 3
    reach = np.eye(layers) + np.eye(layers, k=1)
    mask = np.kron(reach, np.ones((width, width))) == 0
    mask[-width - 1, :-width] = not feasible or mask[-width - 1, :-width]
    cost = np.ma.array(rng.integers(1, 4, mask.shape), mask=mask)
    answer = solve(to_sparse(cost), time_limit=30)
    assert answer.status == ("optimal" if feasible else "infeasible")
    check_by_certificate(cost, answer)


@pytest.mark.parametrize("side", [5, 50, 500])
def test_near_ties_start_no_bidding_war(rng, side):
    """Three rows at a time want two cheap columns, whose costs differ in the last digits."""
    cost = np.full((side, side), np.inf)
    for row in range(side):
        first = row - row % 3
        cost[row, first : first + 2] = 0.1 + 1e-15 * rng.integers(0, 4)
        cost[row, min(first + 2, side - 1)] = 1e6
        cost[row, rng.integers(side)] = 2e6
    answer = solve(to_sparse(cost), time_limit=30)
    check_by_certificate(cost, answer)


def shuffled_band(rng, side, reach, spread):
    """Each row allows the columns near its own, in an order that hides it."""
    rows = np.repeat(np.arange(side), reach)
    cols = (rows + np.tile(np.arange(reach), side)) % side
    places = rng.permutation(side)[rows], rng.permutation(side)[cols]
    return sparse.csr_array((rng.integers(1, spread + 1, len(rows)), places))


@pytest.mark.parametrize("spread", [2, 1000])
@pytest.mark.parametrize("options", [{}, {"maximize": True}, {"cost_limit": 150}])
@pytest.mark.parametrize("rows", [12_000, 11_500])
def test_large_graphs_with_neighbourhoods(rng, rows, options, spread):
    """These have enough entries to be renumbered."""
    graph = shuffled_band(rng, 12_000, 25, spread)[:rows]
    answer = bijex.assign(graph, **options)
    assert answer.status == "optimal"
    assert bijex.verify(graph, answer, **options)


def test_a_large_graph_that_lacks_one_column(rng):
    graph = shuffled_band(rng, 3000, 8, 1000).astype(float)
    graph.data[graph.indices == 17] = np.inf
    with pytest.raises(bijex.InfeasibleError) as caught:
        bijex.assign(graph)
    assert caught.value.partial.unmatched_cols.tolist() == [17]


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_every_format_keeps_stored_zeros_and_is_left_alone(layout, kind):
    entries = ([0, 4, 3, 0, 5, 2, 0], ([0, 0, 1, 1, 1, 2, 2], [0, 1, 0, 1, 2, 1, 2]))
    graph = getattr(sparse, f"coo_{kind}")(entries).asformat(layout)
    before = pickle.dumps(graph.tocoo(copy=True))
    answer = bijex.assign(graph)
    assert (answer.cols.tolist(), answer.total) == ([0, 1, 2], 0)
    assert pickle.dumps(graph.tocoo(copy=True)) == before


def test_repeated_and_unsorted_entries_add_up_in_a_copy():
    graph = sparse.csr_array(([3, 2, 2, 1, 1], [1, 0, 0, 1, 0], [0, 3, 5]), shape=(2, 2))
    assert bijex.assign(graph).total == 4
    assert graph.indices.tolist() == [1, 0, 0, 1, 0]
    assert graph.data.tolist() == [3, 2, 2, 1, 1]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.uint32, np.float32, np.longdouble])
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_value_and_index_types(dtype, index_type):
    graph = sparse.csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1]], dtype))
    graph.indices = graph.indices.astype(index_type)
    assert bijex.assign(graph).cols.tolist() == [1, 0, 2]


def test_stored_infinity_forbids_and_nan_is_refused():
    assert bijex.assign(sparse.csr_array([[np.inf, 9], [9, 1]])).total == 18
    with pytest.raises(ValueError, match="row 1, column 0"):
        bijex.assign(sparse.csc_array([[1, 9], [np.nan, 1]]))


def test_no_entries():
    assert bijex.assign(sparse.csr_array((0, 4))).unmatched_cols.tolist() == [0, 1, 2, 3]
    assert bijex.assign(sparse.csr_array((2, 2)), cost_limit=1).pairs == []
    with pytest.raises(bijex.InfeasibleError):
        bijex.assign(sparse.csr_array((2, 2)))


def test_bad_structure_is_refused():
    with pytest.raises(ValueError, match="index 7"):
        bijex.assign(sparse.csr_array(([1, 1], [0, 7], [0, 1, 2]), shape=(2, 2)))
    with pytest.raises(ValueError, match="the limit is"):
        bijex.assign(sparse.csr_array((1, 10**12)))
