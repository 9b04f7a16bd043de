"""tsp against enumeration, an integer programme, qap and TSPLIB's published optima."""

import csv
import itertools
import os
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import bijex

KINDS = ["ties", "integers", "floats", "negative", "forbidden", "cannot", "plane"]


def make_distances(kind, rng, n, symmetric):
    if kind == "plane":
        points = rng.random((n, 2))
        return cdist(points, points)
    low, high = {"ties": (0, 3), "negative": (-50, 50), "huge": (2**62, 2**62 + 9)}.get(
        kind, (1, 1000)
    )
    values = rng.random((n, n)) if kind == "floats" else rng.integers(low, high, (n, n))
    if kind in ("forbidden", "cannot"):
        values = np.where(rng.random((n, n)) < 0.6, np.inf if kind == "forbidden" else 1e18, values)
    return np.triu(values, 1) + np.triu(values, 1).T if symmetric else values


def make_route(rng, n):
    """A start, perhaps an end, and fixed edges, all taken from one order of the cities."""
    order = rng.permutation(n).tolist()
    edges = [pair for pair in itertools.pairwise(order) if rng.random() < 0.3]
    return {
        "start": order[0],
        "end": order[-1] if n > 1 and rng.random() < 0.5 else None,
        "fixed_edges": edges if rng.random() < 0.5 else [],
    }


def enumerate_best(distances, start, end, fixed_edges):
    n, symmetric = len(distances), (distances == distances.T).all()
    exact = [[None if x == np.inf else Fraction(x) for x in row] for row in distances.tolist()]
    totals = []
    for rest in itertools.permutations(set(range(n)) - {start, end}):
        legs = set(itertools.pairwise([start, *rest, start if end is None else end]))
        legs -= {(start, start)}
        keeps = all((a, b) in legs or (symmetric and (b, a) in legs) for a, b in fixed_edges)
        if keeps and all(exact[a][b] is not None for a, b in legs):
            totals.append(sum(exact[a][b] for a, b in legs))
    return min(totals, default=None)


def programme_best(distances, start=0, end=None, fixed_edges=()):
    """Adds subtour cuts until the integer programme gives a tour. None if there is none."""
    n, symmetric = len(distances), (distances == distances.T).all()
    allowed = (distances < 1e17) & ~np.eye(n, dtype=bool)
    costs = np.where(allowed, distances, 0)
    rows = [np.kron(np.eye(n), np.ones(n)), np.kron(np.ones(n), np.eye(n))]
    for a, b in [*fixed_edges, *([] if end is None else [(end, start)])]:
        chosen = np.zeros((n, n))
        chosen[a, b], chosen[b, a] = 1, symmetric and (a, b) != (end, start)
        rows.append(chosen.reshape(1, -1))
    if end is not None:
        allowed[end, start], costs[end, start] = True, 0
    constraints = [LinearConstraint(np.vstack(rows), 1, 1)]
    while True:
        bounds, options = (0, allowed.ravel()), {"mip_rel_gap": 0}
        found = milp(
            costs.ravel(), integrality=1, bounds=bounds, constraints=constraints, options=options
        )
        if found.x is None:
            return None
        taken = found.x.reshape(n, n) > 0.5
        count, labels = connected_components(csr_array(taken))
        if count == 1:
            return costs[taken].sum()
        cuts = [np.outer(labels == k, labels != k).ravel() for k in range(count)]
        constraints.append(LinearConstraint(np.array(cuts, float), lb=1))


@pytest.mark.parametrize("kind", [*KINDS, "huge"])
def test_tiny_problems_match_enumeration(kind):
    rng = np.random.default_rng(0)
    for n, symmetric, _ in itertools.product(range(1, 8), (False, True), range(4)):
        distances, route = make_distances(kind, rng, n, symmetric), make_route(rng, n)
        best = enumerate_best(distances, **route)
        if best is None:
            with pytest.raises(bijex.InfeasibleError, match="every tour takes a forbidden"):
                bijex.tsp(distances=distances, **route)
            continue
        answer = bijex.tsp(distances=distances, **route)
        assert (answer.status, answer.bound, answer.gap) == ("optimal", answer.total, 0)
        is_whole = distances.dtype.kind == "i"
        assert answer.total == (best if is_whole else pytest.approx(float(best), rel=1e-15))
        assert answer.tour[0] == route["start"]
        assert bijex.verify(bijex.TspProblem(distances, "matrix"), answer, **route)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_small_problems_match_an_integer_programme(kind, symmetric):
    rng = np.random.default_rng(int(os.environ.get("BIJEX_SEED", "1")))
    for n in 10, 17, 21:
        distances, route = make_distances(kind, rng, n, symmetric), make_route(rng, n)
        best = programme_best(distances, **route)
        if best is None:
            continue
        answer = bijex.tsp(distances=distances, **route, time_limit=None if n <= 17 else 1)
        assert answer.total == pytest.approx(best, rel=1e-9)
        assert answer.bound <= answer.total
        assert answer.status == "optimal" or n > 17
        assert bijex.verify(distances, answer, **route)


@pytest.mark.parametrize("symmetric", [False, True])
def test_tours_through_qap_are_as_long(symmetric):
    rng = np.random.default_rng(2)
    for n in 3, 5, 8, 10:
        distances = make_distances("integers", rng, n, symmetric)
        placement = bijex.qap(np.roll(np.eye(n, dtype=int), 1, axis=1), distances, method="exact")
        assert bijex.tsp(distances=distances).total == placement.total


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_points_agree_with_their_matrix(width):
    points = np.random.default_rng(width).normal(size=(40, width))
    by_points = bijex.tsp(points=points, time_limit=0.2)
    by_matrix = bijex.tsp(distances=cdist(points, points), time_limit=0.2)
    assert by_points.total == pytest.approx(by_matrix.total, rel=1e-12)
    assert by_points.bound <= by_points.total


def test_changes_that_keep_the_best_tour_keep_the_answer():
    points = np.random.default_rng(4).random((60, 2))
    plain, hills = cdist(points, points), points[:, 0] - points[:, :1]
    best = bijex.tsp(distances=plain).total
    for distances, scale in [
        (plain + hills, 1),
        (np.where(plain > 0.5, 1e308, plain), 1),
        (plain * 1e300, 1e300),
        (plain * 1e-300, 1e-300),
    ]:
        assert bijex.tsp(distances=distances).total / scale == pytest.approx(best, rel=0.01)


def test_great_circles():
    equator = [[0, longitude] for longitude in np.random.default_rng(0).permutation(36) * 10 - 170]
    answer = bijex.tsp(points=equator, latlon=True)
    assert answer.total == pytest.approx(2 * np.pi * 6371.0088, rel=1e-12)
    with pytest.raises(ValueError, match="latitude of city 1 is 100"):
        bijex.tsp(points=[[0, 0], [100, 0]], latlon=True)


def test_no_cities_and_repeated_ones():
    for empty in {"points": []}, {"points": np.empty((0, 2))}, {"distances": np.empty((0, 0))}:
        assert bijex.tsp(**empty)[1:5] == (0, 0, 0, "optimal")
    assert bijex.tsp(points=np.ones((500, 2)))[1:5] == (0, 0, 0, "optimal")
    rng = np.random.default_rng(0)
    places = rng.random((30, 2))
    crowd, best = rng.permutation(np.repeat(places, 10, axis=0)), bijex.tsp(points=places).total
    for given in {"points": crowd}, {"distances": cdist(crowd, crowd)}:
        assert bijex.tsp(**given).total == pytest.approx(best, rel=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "tsplib-euc", "matrix"])
def test_repeated_cities_leave_the_answer_exact(metric):
    rng = np.random.default_rng(5)
    for n in 2, 3, 6, 8, 12, 16:
        chosen, route = rng.integers(0, 5, n), {**make_route(rng, n), "fixed_edges": []}
        values = 3 * rng.random((5, 2))[chosen]
        distances = cdist(values, values)
        if metric == "matrix":
            values = distances = (rng.integers(1, 99, (5, 5)) * ~np.eye(5, dtype=bool))[chosen][
                :, chosen
            ]
        best = programme_best(distances.round() if metric == "tsplib-euc" else distances, **route)
        problem = bijex.TspProblem(values, metric)
        answer = bijex.tsp(problem, **route)
        assert (answer.status, answer.total) == ("optimal", pytest.approx(best))
        assert answer.tour[0] == route["start"]
        assert bijex.verify(problem, answer, **route)


def test_a_sparse_graph_without_a_tour_is_infeasible():
    distances = np.full((30, 30), np.inf)
    distances[:15, :15] = distances[15:, 15:] = 1
    with pytest.raises(bijex.InfeasibleError) as caught:
        bijex.tsp(distances=distances)
    assert sorted(pickle.loads(pickle.dumps(caught.value)).partial.tour) == list(range(30))


@pytest.mark.parametrize("method", ["auto", "christofides"])
@pytest.mark.parametrize("limit", [0, 1e-3, 1e-2])
def test_a_stopped_search_still_gives_a_whole_path(method, limit):
    points = np.random.default_rng(0).random((3000, 2))
    answer = bijex.tsp(points=points, start=5, end=7, method=method, time_limit=limit)
    assert bijex.verify(points, answer, start=5, end=7)


@pytest.mark.parametrize("end", [None, 1])
def test_christofides_keeps_its_guarantee(end):
    rng = np.random.default_rng(3)
    for n in 2, 3, 4, 9, 60, 300:
        points = rng.integers(0, 30, (n, 2))
        answer = bijex.tsp(points=points, end=end, method="christofides")
        assert (answer.status, answer.bound) == ("feasible", None)
        assert answer.total <= 1.5 * bijex.tsp(points=points, end=end).total
        assert bijex.verify(bijex.TspProblem(points, "euclidean"), answer, end=end)


def test_names_are_kept_and_lined_up():
    places = pd.DataFrame(
        {"Name": list("ABCD"), "Lon": [0, 3, 1, 2], "people": 9, "Lat": [0, 0, 0, 0]}
    )
    answer = bijex.tsp(points=places, start="A", end="B")
    assert answer.pairs == [("A", "C"), ("C", "D"), ("D", "B")]
    assert pickle.loads(pickle.dumps(answer)).cities == ["A", "C", "D", "B"]
    assert bijex.verify(places[::-1], answer, start="A", end="B")
    table = pd.DataFrame([[0, 1, 9], [9, 0, 1], [1, 9, 0]], list("xyz"), list("xyz"))
    assert bijex.tsp(table[["z", "x", "y"]]).cities == ["x", "y", "z"]
    assert bijex.tsp(table[["z", "x", "y"]]).total == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "one of problem, points and distances"),
        ({"points": [[0, 0], [1, np.nan]]}, "NaN"),
        ({"points": np.array([[0, 0], [1, np.inf]])}, "coordinate 1 of city 1 is inf"),
        ({"distances": np.array([[0, np.nan], [1, 0]])}, "row 0, column 1 is NaN"),
        ({"distances": np.ones((2, 3))}, "must be square"),
        ({"problem": np.ones((3, 3))}, "points or distances"),
        ({"points": np.eye(4), "start": 4}, "the start is city 4"),
        ({"points": np.eye(4), "end": 0}, "starts and ends"),
        ({"points": np.eye(4), "fixed_edges": [(0, 1), (0, 2), (0, 3)]}, "city 0 has more"),
        ({"points": np.eye(4), "fixed_edges": [(0, 1), (1, 2), (2, 0)]}, "close a loop"),
        ({"distances": np.tri(4), "method": "christofides"}, "asymmetric"),
        ({"points": np.eye(4), "method": "best"}, "christofides"),
    ],
)
def test_bad_input_is_explained(arguments, words):
    with pytest.raises(ValueError, match=words):
        bijex.tsp(**arguments)


@pytest.mark.parametrize(
    ("claim", "route", "finding"),
    [
        ({"tour": [2, 1, 0, 3], "total": 4.0}, {}, "feasible"),
        ({"tour": [0, 1, 2, 3], "total": 4.0001}, {}, "wrong_total"),
        ({"tour": [0, 1, 2]}, {}, "incomplete"),
        ({"tour": [0, 1, 2, 2]}, {}, "bad_pair"),
        ({"tour": [0, 1, 2, 4]}, {}, "bad_pair"),
        ({"tour": [0, 1, 2, 3]}, {"end": 2}, "bad_pair"),
        ({"tour": [0, 1, 2, 3]}, {"fixed_edges": [(0, 2)]}, "bad_pair"),
    ],
)
def test_verify_finds_each_fault(claim, route, finding):
    assert bijex.verify([[0, 0], [0, 1], [1, 1], [1, 0]], claim, **route).finding == finding


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nA,0,0\nB,3,4\nC,3,0\nD,0,4\n",
        "Stops\n\nY;Note;X;City\n0;far;0;A\n4,0;;3;B\n0;;3;C\n4;;0;D\n",
        ",x,y\nA,0,0\nB,3,4\nC,3,0\nD,0,4\n",
        ",A,B,C,D\nA,0,,,\nB,5,0,,\nC,3,4,0,\nD,4,3,5,0\n",
        "from,to,distance\nA,B,5\nA,C,3\nA,D,4\nB,C,4\nB,D,3\nC,D,5\n",
    ],
)
def test_read_gives_what_tsp_takes(tmp_path, text):
    (tmp_path / "cities.csv").write_text(text)
    answer = bijex.tsp(pickle.loads(pickle.dumps(bijex.read(tmp_path / "cities.csv"))))
    assert (answer.cities, answer.total) == (["A", "C", "B", "D"], 14)
    (tmp_path / "saved.tour").write_text(answer.to_tsplib())
    assert bijex.read(tmp_path / "saved.tour").tolist() == [0, 2, 1, 3]


@pytest.fixture
def tsplib():
    if "BIJEX_DATA" not in os.environ:
        pytest.skip("BIJEX_DATA is not set")
    folder = Path(os.environ["BIJEX_DATA"]) / "tsplib"
    with (folder / "optima.tsv").open() as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    return {folder / f"{row['name']}.{row['type'].lower()}": row for row in rows}


def test_every_tsplib_file_loads_and_every_tour_is_optimal(tsplib):
    tours = 0
    for path, row in tsplib.items():
        problem = bijex.read(path)
        assert len(problem.values) == int(row["n"])
        if (tour := path.with_suffix(".opt.tour")).exists():
            assert bijex.verify(problem, tour)[:3] == (True, "feasible", int(row["optimum"]))
            tours += 1
    assert tours == len(list(path.parent.glob("*.opt.tour")))


def test_tsplib_optima_lie_between_bound_and_total(tsplib):
    for path, row in tsplib.items():
        if int(row["n"]) < 450:
            problem = bijex.read(path)
            answer = bijex.tsp(problem)
            # The figure for linhp318 leaves out its fixed edge.
            optimum = int(row["optimum"]) + (3869 if row["name"] == "linhp318" else 0)
            assert answer.bound <= optimum <= answer.total <= 1.01 * optimum, path
            assert bijex.verify(problem, answer)
