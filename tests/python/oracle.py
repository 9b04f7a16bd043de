"""Checks of an answer that owe nothing to the solver: enumeration, duals and SciPy.

A problem here is a dense array, perhaps masked, with the keywords `maximize` and `cost_limit`.
"""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import bijex

TOLERANCE = Fraction(1, 10**12)


def solve(cost, solver=bijex.assign, **options):
    """The answer, or the partial one if the problem is infeasible."""
    try:
        return solver(cost, **options)
    except bijex.InfeasibleError as error:
        return error.partial


def allowed_cells(cost):
    return ~np.ma.getmaskarray(cost) & np.isfinite(np.ma.getdata(cost))


def exact_weights(cost, maximize=False, cost_limit=None):
    """Each allowed pair's share of the objective, which is to be minimised."""
    values, sign = np.ma.getdata(cost), -1 if maximize else 1
    return {
        (int(i), int(j)): sign * (Fraction(values[i, j].item()) - Fraction(cost_limit or 0))
        for i, j in np.argwhere(allowed_cells(cost))
    }


def rank_matchings(cost, most, maximize=False, cost_limit=None):
    """The `most` best objectives, in order, and the number of pairs, which a limit leaves free."""
    weights = exact_weights(cost, maximize, cost_limit)
    best = {0: [Fraction(0)]}  # by the set of columns in use
    for row in range(cost.shape[0]):
        extended = {used: list(sums) for used, sums in best.items()}
        for used, sums in best.items():
            for col in range(cost.shape[1]):
                weight = weights.get((row, col))
                if weight is None or used >> col & 1:
                    continue
                extended.setdefault(used | 1 << col, []).extend(total + weight for total in sums)
        best = {used: sorted(sums)[:most] for used, sums in extended.items()}
    size = max(used.bit_count() for used in best) if cost_limit is None else None
    sums = [total for used in best if size in (None, used.bit_count()) for total in best[used]]
    return sorted(sums)[:most], size


def check_layout(cost, answer):
    rows, cols = answer.rows, answer.cols
    assert answer.shape == cost.shape
    assert rows.dtype == cols.dtype == np.int64
    assert np.all(np.diff(rows) > 0)
    assert np.array_equal(np.sort(np.r_[rows, answer.unmatched_rows]), np.arange(cost.shape[0]))
    assert np.array_equal(np.sort(np.r_[cols, answer.unmatched_cols]), np.arange(cost.shape[1]))
    assert allowed_cells(cost)[rows, cols].all()
    check_total(np.ma.getdata(cost)[rows, cols], answer.total)


def check_total(chosen, total):
    exact = sum(map(Fraction, chosen.tolist()))
    if chosen.dtype.kind != "f":
        assert type(total) is int
        assert total == exact
    elif math.isinf(total):
        assert (exact if total > 0 else -exact) > np.finfo(float).max
    else:
        magnitude = sum(abs(Fraction(value)) for value in chosen.tolist())
        assert abs(Fraction(total) - exact) <= TOLERANCE * magnitude


def check_competition(cost, answer):
    """The competing side allows only the other, which is smaller: no full matching can exist."""
    allowed, many, few = allowed_cells(cost), answer.competing_rows, answer.competing_cols
    if cost.shape[0] > cost.shape[1]:
        allowed, many, few = allowed.T, few, many
    assert len(few) < len(many) == len(set(many))
    assert np.array_equal(np.flatnonzero(allowed[many].any(axis=0)), few)


def check_by_enumeration(cost, answer, exactly=False, **options):
    check_layout(cost, answer)
    (best,), size = rank_matchings(cost, 1, **options)
    weights = exact_weights(cost, **options)
    found = sum(weights[pair] for pair in answer.pairs)
    slack = 0
    if cost.dtype.kind == "f" and not exactly:
        slack = TOLERANCE * sum(abs(Fraction(cost[pair].item())) for pair in answer.pairs)
    assert best <= found <= best + slack
    assert size in (None, len(answer.rows))
    assert answer.status == ("optimal" if size in (None, min(cost.shape)) else "infeasible")
    if answer.status == "infeasible":
        check_competition(cost, answer)
    check_verdict(cost, answer, **options)


def check_verdict(cost, answer, **options):
    verdict = bijex.verify(cost, answer, **options)
    expected = "best_partial" if answer.status == "infeasible" else "optimal"
    assert verdict.finding == expected, verdict.message


def float_weights(cost, maximize=False, cost_limit=None):
    weights = np.ma.getdata(cost).astype(float) - (cost_limit or 0)
    return np.where(allowed_cells(cost), -weights if maximize else weights, np.inf)


def check_duals(cost, answer, maximize=False, cost_limit=None):
    """The duals prove the pairs optimal, to within rounding."""
    weights = float_weights(cost, maximize, cost_limit)
    u, v = (-answer.u, -answer.v) if maximize else (answer.u, answer.v)
    rounding = 1e-11 * max(np.abs(u).max(initial=0), np.abs(v).max(initial=0), 1e-300)
    slack = weights - u[:, None] - v
    assert slack.min(initial=0) >= -rounding
    assert slack[answer.rows, answer.cols].max(initial=0) <= rounding
    for duals, unmatched in (u, answer.unmatched_rows), (v, answer.unmatched_cols):
        if cost_limit is not None or len(duals) > min(cost.shape):
            assert duals.max(initial=0) <= rounding
            assert np.abs(duals[unmatched]).max(initial=0) <= rounding


def check_against_scipy(cost, answer, maximize=False, cost_limit=None):
    weights = float_weights(cost, maximize, cost_limit)
    if answer.status == "infeasible":
        with pytest.raises(ValueError, match="infeasible"):
            linear_sum_assignment(weights)
        return
    clipped = weights if cost_limit is None else np.minimum(weights, 0)
    best = clipped[linear_sum_assignment(clipped)]
    found = weights[answer.rows, answer.cols]
    assert found.sum() == pytest.approx(best.sum(), abs=1e-11 * np.abs(best).sum())


def check_by_certificate(cost, answer, **options):
    check_layout(cost, answer)
    if answer.status == "infeasible":
        check_competition(cost, answer)
    else:
        assert answer.status == "optimal"
        assert options.get("cost_limit") is not None or len(answer.rows) == min(cost.shape)
        check_duals(cost, answer, **options)
    check_verdict(cost, answer, **options)
