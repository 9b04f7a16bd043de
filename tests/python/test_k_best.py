import numpy as np
import pandas as pd
import pytest

import bijex
from oracle import TOLERANCE, check_layout, exact_weights, rank_matchings
from problems import PATTERNS, random_problem, random_shape, to_sparse


def check_ranking(cost, ranking, k, options):
    expected, _ = rank_matchings(cost, k, **options)
    weights = exact_weights(cost, **options)
    assert len({tuple(answer.pairs) for answer in ranking}) == len(ranking) == len(expected)
    for answer, objective in zip(ranking, expected, strict=True):
        check_layout(cost, answer)
        slack = TOLERANCE * sum(abs(int(cost[pair])) + 1 for pair in answer.pairs)
        found = sum(weights[pair] for pair in answer.pairs)
        assert abs(found - objective) <= (slack if cost.dtype.kind == "f" else 0)
    assert [answer.status for answer in ranking] == ["optimal"] + ["feasible"] * len(ranking[1:])


@pytest.mark.parametrize("pattern", PATTERNS)
def test_agrees_with_enumeration(rng, pattern):
    for _ in range(15):
        cost, options = random_problem(rng, pattern, random_shape(rng, 1, 5))
        given, k = to_sparse(cost) if rng.random() < 0.3 else cost, int(rng.choice([1, 3, 30]))
        if rank_matchings(cost, 1, **options)[1] in (None, min(cost.shape)):
            check_ranking(cost, bijex.assign_k_best(given, k, **options), k, options)
        else:
            with pytest.raises(bijex.InfeasibleError):
                bijex.assign_k_best(given, k, **options)


def test_large_integers_rank_exactly(rng):
    cost = 2**62 + rng.integers(0, 9, (5, 5))
    totals = [answer.total for answer in bijex.assign_k_best(cost, 200)]
    assert totals == rank_matchings(cost, 200)[0]


@pytest.mark.parametrize("limit", [None, 400])
@pytest.mark.parametrize("shape", [(4, 4), (6, 6), (4, 6), (5, 3)])
@pytest.mark.parametrize("blocks", [5, 40])
def test_independent_blocks_rank_as_sums_of_their_rankings(rng, blocks, shape, limit):
    k = 40
    cost = np.full(np.multiply(blocks, shape), 10**7)
    expected = [0]
    for corner in np.outer(range(blocks), shape):
        block = rng.integers(0, 1000, shape)
        cost[tuple(map(slice, corner, corner + shape))] = block
        totals = [int(total) for total in rank_matchings(block, k, cost_limit=limit)[0]]
        expected = sorted(a + b for a in expected for b in totals)[:k]
    shuffled = cost[rng.permutation(len(cost))][:, rng.permutation(cost.shape[1])]
    for given in shuffled, shuffled.astype(float), to_sparse(np.ma.masked_equal(shuffled, 10**7)):
        ranking = bijex.assign_k_best(given, k, cost_limit=limit)
        assert [answer.total - (limit or 0) * len(answer.rows) for answer in ranking] == expected


def test_k_may_be_zero_or_vast():
    assert bijex.assign_k_best([[1, 2], [3, 5]], 0) == []
    assert len(bijex.assign_k_best(np.ones((3, 3)), 10**30)) == 6
    assert [answer.pairs for answer in bijex.assign_k_best([], 3)] == [[]]


@pytest.mark.parametrize("k", [-1, 2.5, None, "3"])
def test_bad_k(k):
    with pytest.raises(ValueError, match=r"k is .*whole number"):
        bijex.assign_k_best([[1]], k)


def test_names_reach_every_answer():
    cost = pd.DataFrame([[1, 2]], index=["Ada"], columns=["early", "late"])
    ranking = bijex.assign_k_best(cost, 5)
    assert [answer.pairs for answer in ranking] == [[("Ada", "early")], [("Ada", "late")]]


def test_a_ranking_cut_short_says_so(rng):
    ranking = bijex.assign_k_best(rng.random((30, 30)), 10**9, time_limit=0.05)
    assert ranking[-1].status == "stopped"
