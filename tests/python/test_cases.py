"""Small inputs of the kinds that break other solvers, with answers from exact enumeration."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import bijex
from oracle import check_by_enumeration, solve
from problems import to_sparse

CASES = json.loads(Path(__file__).with_name("linear-cases.json").read_text())

FORMS = {
    "array": lambda cost: cost,
    "fortran": np.asfortranarray,
    "lists": lambda cost: cost.tolist() if cost.size else cost,
    "sparse": lambda cost: to_sparse(cost.astype("f4") if cost.dtype == "f2" else cost),
}


def load(case):
    cells = [[float(x) if isinstance(x, str) else x for x in row] for row in case["cost"]]
    cost = np.array(cells, case["dtype"]).reshape(case["shape"])
    return cost, {"maximize": case["maximize"], "cost_limit": case.get("cost_limit")}


def cases(*statuses):
    return [
        pytest.param(case, id=case["id"]) for case in CASES if case["expect"]["status"] in statuses
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", cases("optimal", "infeasible"))
def test_answer(case, form):
    cost, options = load(case)
    answer = solve(FORMS[form](cost), **options)
    expected = case["expect"]
    assert answer.status == expected["status"]
    check_by_enumeration(cost, answer, **options)
    if answer.status == "optimal":
        assert len(answer.rows) == expected["n_pairs"]
        if expected["n_optima"] == 1:
            assert answer.pairs == [tuple(pair) for pair in expected["one_optimum"]]
        if cost.dtype.kind != "f":
            assert answer.total == Fraction(expected["total"])


@pytest.mark.parametrize("form", ["array", "fortran", "lists"])
@pytest.mark.parametrize("case", cases("invalid"))
def test_refusal(case, form):
    cost, options = load(case)
    with pytest.raises(ValueError, match=r"row \d, column \d") as caught:
        bijex.assign(FORMS[form](cost), **options)
    assert not isinstance(caught.value, bijex.InfeasibleError)
