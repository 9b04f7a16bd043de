"""The Hungarian method and the residual network of the task-to-sensor report."""

import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.sparse

import bijex
from oracle import check_by_enumeration, check_duals, check_verdict, solve
from problems import random_pattern, random_problem, random_shape

EXAMPLE = [[9, 4, 9, 11], [10, 10, 7, 6], [9, 4, 7, 9], [13, 3, 9, 6]]
TABLE_1 = {100: 305, 200: 475, 300: 626, 400: 804, 500: 991, 600: 1176, 700: 1362, 800: 1552}
METHODS = ["hungarian", "resnet"]


@pytest.mark.parametrize("method", METHODS)
def test_the_example(method):
    assert bijex.assign(EXAMPLE, method=method).total == 25
    assert bijex.assign(EXAMPLE, method=method, maximize=True).total == 41


@pytest.mark.parametrize("order", "CF")
def test_the_trace_shows_the_reports_duals(capsys, order):
    bijex.assign(np.array(EXAMPLE, order=order), method="hungarian", trace=True)
    steps = re.findall(r"u = \((.*)\)\n  v = \((.*)\)", capsys.readouterr().out)
    assert list(dict.fromkeys(steps)) == [
        ("4 6 4 3", "4 0 1 0"),
        ("5 6 5 3", "4 -1 1 0"),
        ("5 6 5 4", "4 -1 1 0"),
        ("6 6 6 5", "3 -2 1 0"),
    ]


def test_hungarian_matches_enumeration(rng):
    for _ in range(300):
        cost, options = random_problem(rng, random_pattern(rng), random_shape(rng, 1, 6))
        check_by_enumeration(cost, solve(cost, method="hungarian", **options), **options)


def test_hungarian_is_optimal_on_larger_problems(rng):
    for _ in range(40):
        cost, options = random_problem(rng, random_pattern(rng), random_shape(rng, 10, 80))
        check_verdict(cost, solve(cost, method="hungarian", **options), **options)


def test_hungarian_is_exact_past_doubles():
    cost = np.array([[2**62 + 1, 2**62], [2**62, 2**62 + 1]])
    assert bijex.assign(cost, method="hungarian").total == 2**63
    stand_ins = [[1e18, 1e18, 1e18], [1, 2, 9], [1, 7, 9]]
    assert bijex.assign(stand_ins, method="hungarian").cols.tolist() == [2, 1, 0]


@pytest.mark.parametrize("ties", [True, False])
def test_the_network_matches_the_exact_solver(rng, ties):
    for _ in range(500):
        shape = random_shape(rng, 1, 40)
        cost = rng.integers(0, rng.choice([2, 10, 100]), shape) if ties else rng.random(shape)
        options = {"maximize": bool(rng.integers(2))}
        if rng.random() < 0.2:
            options["cost_limit"] = np.median(cost)
        if rng.random() < 0.3:
            forbidden = (rng.random(shape) < 0.4) & ~np.eye(*shape, dtype=bool)
            cost = np.ma.array(cost, mask=forbidden)
        ours, exact = (bijex.assign(cost, method=name, **options) for name in ("resnet", "auto"))
        assert ours.status == "optimal"
        limit = options.get("cost_limit", 0)
        assert ours.total - limit * len(ours.rows) == pytest.approx(
            exact.total - limit * len(exact.rows), rel=1e-12, abs=1e-12
        )


@pytest.mark.parametrize("template", ["baseline", "pruned", "fast"])
def test_each_stable_template_converges(rng, template):
    cost = rng.integers(1, 50, (30, 40))
    answer = bijex.assign(cost, method="resnet", template=template, sigma=0.8)
    assert (answer.status, answer.total) == ("optimal", bijex.assign(cost).total)
    assert answer.network.gap < 1
    assert answer.network.soft_cost == pytest.approx(answer.total, rel=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_sparse_and_point_input(rng, method):
    x, y = rng.random((2, 30, 2))
    exact = bijex.assign_points(x, y).total
    assert bijex.assign_points(x, y, method=method).total == pytest.approx(exact)
    graph = scipy.sparse.random_array((40, 40), density=0.2, rng=rng) + scipy.sparse.eye_array(40)
    assert bijex.assign(graph, method=method).total == pytest.approx(bijex.assign(graph).total)


def test_hungarian_gives_duals(rng):
    cost = rng.random((20, 25))
    check_duals(cost, bijex.assign(cost, method="hungarian"))


def test_table_1(data_dir):
    for n, optimum in TABLE_1.items():
        cost = bijex.read(data_dir / "orlib" / f"assign{n}.txt")
        for method in METHODS:
            answer = bijex.assign(cost, method=method)
            assert (answer.status, answer.total) == ("optimal", optimum)


def test_a_tie_takes_a_second_pass():
    report = bijex.assign(EXAMPLE, method="resnet", maximize=True).network
    assert (report.passes, report.decided) == (2, 0.5)
    assert report.second_pass_layers > 0
    assert bijex.assign(EXAMPLE).network is None


def test_the_report_pickles():
    answer = bijex.assign(EXAMPLE, method="resnet")
    assert pickle.loads(pickle.dumps(answer)).network == answer.network


def test_unstable_does_not_converge(rng):
    answer = bijex.assign(rng.integers(1, 101, (60, 60)), method="resnet", template="unstable")
    assert answer.status == "unconverged"
    assert answer.network.gap == np.inf
    assert len(set(answer.cols.tolist())) == len(answer.cols)


@pytest.mark.parametrize("method", METHODS)
def test_bad_problems_are_explained(method):
    with pytest.raises(ValueError, match="row 1, column 0 is NaN"):
        bijex.assign([[1, 2], [np.nan, 3]], method=method)
    with pytest.raises(bijex.InfeasibleError, match="rows 0, 1, 2 compete"):
        bijex.assign([[1, 2, np.inf, np.inf]] * 3 + [[1, 2, 3, 4]], method=method)
    assert bijex.assign(np.empty((0, 3)), method=method).pairs == []


@pytest.mark.parametrize("method", METHODS)
def test_a_spent_time_limit_stops_it(rng, method):
    assert bijex.assign(rng.random((300, 300)), method=method, time_limit=0).status == "stopped"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sigma": 0.5}, "belong to the method resnet"),
        ({"method": "resnet", "sigma": 3}, "sigma is 3"),
        ({"method": "resnet", "sigma": 0}, "sigma is 0"),
        ({"method": "resnet", "template": "slow"}, "template"),
        ({"trace": True}, "needs the method"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        bijex.assign(EXAMPLE, **options)


@pytest.mark.parametrize(("figure", "curves"), [("rate", 1), ("outputs", 16), ("templates", 64)])
def test_figures(figure, curves):
    picture = ElementTree.fromstring(bijex.plot_network(EXAMPLE, figure, title="a < b"))
    assert len(picture.findall(".//{*}polyline")) == curves
    assert picture.find("{*}title").text == "a < b"
