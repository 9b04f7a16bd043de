import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import bijex
from oracle import check_against_scipy, check_by_certificate
from problems import random_shape

METRICS = {
    "sqeuclidean": "sqeuclidean",
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "cosine": "cosine",
}


def cloud(rng, count, width, dtype):
    on_grid = np.dtype(dtype).kind != "f"
    points = rng.integers(1, 9, (count, width)) if on_grid else rng.normal(size=(count, width))
    return points.astype(dtype, order=rng.choice(["C", "F"]))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("least", "most", "count"), [(1, 12, 30), (13, 130, 12), (200, 450, 3)])
def test_agrees_with_the_matrix(rng, metric, least, most, count):
    for _ in range(count):
        rows, cols = random_shape(rng, least, most)
        width = rng.choice([2, 3, 5, 17] if metric == "cosine" else [1, 2, 3, 17])
        x = cloud(rng, rows, width, rng.choice(["f8", "f4", "i8"]))
        y = cloud(rng, cols, width, rng.choice(["f8", "f4", "i4"]))
        cost = cdist(x, y, METRICS[metric])
        options = {"maximize": bool(rng.random() < 0.2)}
        if rng.random() < 0.3:
            options["cost_limit"] = np.quantile(cost, 0.2) + 0.001
        answer = bijex.assign_points(x, y, metric=metric, **options)
        # The two ways to a cosine round differently, which matters when the total is near zero.
        assert answer.total == pytest.approx(cost[answer.rows, answer.cols].sum(), 1e-12, 1e-12)
        if answer.total > 0.01:
            check_against_scipy(cost, answer, **options)


@pytest.mark.parametrize("shift", [0, 3])
def test_large(rng, shift):
    x, y = rng.integers(0, 1000, (1500, 3)), rng.integers(0, 1000, (1500, 3)) + 1000 * shift
    check_by_certificate(cdist(x, y, "sqeuclidean"), bijex.assign_points(x, y))


def test_clouds_far_from_the_origin_lose_no_precision(rng):
    x = 1e9 + rng.random((300, 2))
    order = rng.permutation(300)
    answer = bijex.assign_points(x[order], x)
    assert answer.total == 0
    assert np.array_equal(answer.cols, order)


@pytest.mark.parametrize("nothing", [[], np.empty((0, 2))])
def test_no_points(nothing):
    assert bijex.assign_points(nothing, [[1, 2]]).unmatched_cols.tolist() == [0]
    assert bijex.assign_points([[1, 2]], nothing).unmatched_rows.tolist() == [0]


def test_named_points():
    depots = pd.DataFrame([[0, 0], [5, 5]], index=["south", "north"])
    assert bijex.assign_points(depots, [[5, 4], [1, 0]]).pairs == [("south", 1), ("north", 0)]


@pytest.mark.parametrize(
    ("y", "metric", "message"),
    [
        ([[1, 2, 3]], "euclidean", "3"),
        ([[1, 2], [3, np.nan]], "euclidean", "y has nan at row 1, column 1"),
        ([[1, np.inf]], "manhattan", "y has inf at row 0, column 1"),
        ([[1, 2], [0, 0]], "cosine", "row 1 of y is a zero vector"),
        ([[1, 2]], "chebyshev", "'sqeuclidean', 'euclidean', 'manhattan' or 'cosine'"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), "euclidean", "no coordinate missing"),
        ([1, 2], "euclidean", r"y has shape \(2,\)"),
    ],
)
def test_bad_points(y, metric, message):
    with pytest.raises(ValueError, match=message):
        bijex.assign_points([[1, 1]], y, metric=metric)
