"""Seeded dense problems of the kinds that users have: `FAMILIES[name](rng, n)`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Array = NDArray[Any]


@dataclass(frozen=True)
class Problem:
    """The arguments of `bijex.assign`."""

    cost: Array
    maximize: bool = False
    cost_limit: float | None = None


Family = Callable[[Generator, int], Problem]
FAMILIES: dict[str, Family] = {}


def family(generate: Family) -> Family:
    FAMILIES[generate.__name__] = generate
    return generate


def plane_distances(rng: Generator, rows: int, cols: int, metric: str = "euclidean") -> Array:
    """Distances between two sets of points in the unit square."""
    return np.asarray(cdist(rng.random((rows, 2)), rng.random((cols, 2)), metric))


def cosine_distances(x: Array, y: Array) -> Array:
    x = x / np.linalg.norm(x, axis=1, keepdims=True)
    y = y / np.linalg.norm(y, axis=1, keepdims=True)
    return np.asarray(1 - x @ y.T)


def box_overlaps(first: Array, second: Array) -> Array:
    """Intersection over union of boxes given as x, y, width, height."""
    intersection = np.ones((len(first), len(second)))
    for axis in (0, 1):
        start = np.maximum.outer(first[:, axis], second[:, axis])
        end = np.minimum.outer(
            first[:, axis] + first[:, axis + 2], second[:, axis] + second[:, axis + 2]
        )
        intersection *= np.maximum(end - start, 0)
    areas = np.add.outer(first[:, 2] * first[:, 3], second[:, 2] * second[:, 3])
    return np.asarray(intersection / (areas - intersection))


def detector_losses(rng: Generator, predictions: int, objects: int) -> Array:
    """Box distance less class score, in float32."""
    boxes = cdist(rng.random((predictions, 4)), rng.random((objects, 4)), "cityblock")
    scores = rng.random((predictions, 20))[:, rng.integers(20, size=objects)]
    return np.ascontiguousarray(5 * boxes - scores, dtype=np.float32)


# Float costs


@family
def uniform(rng: Generator, n: int) -> Problem:
    """Uniform floats."""
    return Problem(rng.random((n, n)))


@family
def euclidean(rng: Generator, n: int) -> Problem:
    """Distances in the plane."""
    return Problem(plane_distances(rng, n, n))


@family
def shifted_clouds(rng: Generator, n: int) -> Problem:
    """Squared distances between two Gaussian clouds, one of them shifted."""
    return Problem(cdist(rng.normal(size=(n, 2)), rng.normal(2, size=(n, 2)), "sqeuclidean"))


@family
def cosine(rng: Generator, n: int) -> Problem:
    """Cosine distances of 128-D embeddings."""
    return Problem(cosine_distances(rng.normal(size=(n, 128)), rng.normal(size=(n, 128))))


@family
def machol_wien(rng: Generator, n: int) -> Problem:
    """i·j, with a random offset on i so that no two problems are the same."""
    steps = np.arange(1.0, n + 1)
    return Problem(np.outer(steps + rng.integers(4), steps))


@family
def rank_4(rng: Generator, n: int) -> Problem:
    """A product of two thin matrices."""
    return Problem(rng.random((n, 4)) @ rng.random((4, n)))


@family
def box_overlap(rng: Generator, n: int) -> Problem:
    """1 - IoU of tracks and detections, under a cost limit; a tenth of the boxes are new."""
    side = 100 * np.sqrt(n)
    tracks = np.hstack([rng.uniform(0, side, (n, 2)), rng.uniform(30, 120, (n, 2))])
    detections = tracks + rng.normal(0, 5, (n, 4))
    new = rng.random(n) < 0.1
    detections[new, :2] = rng.uniform(0, side, (new.sum(), 2))
    return Problem(1 - box_overlaps(tracks, rng.permutation(detections)), cost_limit=0.8)


@family
def clustered(rng: Generator, n: int) -> Problem:
    """Distances between points that gather in ten towns."""
    towns = rng.random((10, 2))
    x, y = towns[rng.integers(10, size=(2, n))] + rng.normal(0, 0.02, (2, n, 2))
    return Problem(cdist(x, y))


@family
def gated(rng: Generator, n: int) -> Problem:
    """Distances, with 1e6 standing in for those beyond a radius."""
    distances = plane_distances(rng, n, n)
    return Problem(np.where(distances < 1.5 / np.sqrt(n), distances, 1e6))


@family
def line(rng: Generator, n: int) -> Problem:
    """Distances along a line."""
    return Problem(np.abs(np.subtract.outer(rng.random(n), rng.random(n))))


@family
def heavy_tailed(rng: Generator, n: int) -> Problem:
    """Log-normal prices over many orders of magnitude."""
    return Problem(rng.lognormal(0, 3, (n, n)))


@family
def reidentification(rng: Generator, n: int) -> Problem:
    """Float32 similarities of embeddings and their noisy copies, maximised."""
    x = rng.normal(size=(n, 64))
    y = rng.permutation(x + rng.normal(0, 2, x.shape))
    return Problem((1 - cosine_distances(x, y)).astype(np.float32), maximize=True)


@family
def colors(rng: Generator, n: int) -> Problem:
    """Float32 squared distances between the colours of two images."""
    x, y = rng.beta(2, 5, (n, 3)), rng.beta(4, 3, (n, 3))
    return Problem(cdist(x, y, "sqeuclidean").astype(np.float32))


@family
def wide(rng: Generator, n: int) -> Problem:
    """Distances from n/4 riders to n cars."""
    return Problem(plane_distances(rng, max(n // 4, 1), n))


@family
def tall(rng: Generator, n: int) -> Problem:
    """Float32 losses of n predictions against n/10 objects, as in training a detector."""
    return Problem(detector_losses(rng, n, max(n // 10, 1)))


@family
def nearly_square(rng: Generator, n: int) -> Problem:
    """Squared distances, with a twentieth of the columns to spare."""
    return Problem(plane_distances(rng, n - max(n // 20, 1), n, "sqeuclidean"))


@family
def forbidden(rng: Generator, n: int) -> Problem:
    """Distances, with seven pairs in ten forbidden."""
    allowed = rng.random((n, n)) < 0.3
    allowed[np.arange(n), rng.permutation(n)] = True
    return Problem(np.where(allowed, plane_distances(rng, n, n), np.inf))


@family
def city_blocks(rng: Generator, n: int) -> Problem:
    """Manhattan distances between two districts, whose many ties are blurred by rounding."""
    return Problem(cdist(rng.random((n, 2)), 0.3 + rng.random((n, 2)), "cityblock"))


@family
def affinities(rng: Generator, n: int) -> Problem:
    """A narrow Gaussian kernel, maximised. The chosen values span so many orders of magnitude
    that the solve ends in wide arithmetic."""
    return Problem(np.exp(-3 * n * plane_distances(rng, n, n, "sqeuclidean")), maximize=True)


# Integer costs with many ties


@family
def integers(rng: Generator, n: int) -> Problem:
    """Integers from 1 to 100."""
    return Problem(rng.integers(1, 101, (n, n)))


@family
def grid(rng: Generator, n: int) -> Problem:
    """Manhattan distances on a 100 x 100 grid."""
    x, y = rng.integers(100, size=(2, n, 2))
    return Problem(cdist(x, y, "cityblock").astype(np.int64))


@family
def hamming(rng: Generator, n: int) -> Problem:
    """Hamming distances of 64-bit descriptors."""
    x, y = rng.choice([-1.0, 1.0], (2, n, 64))
    return Problem(((64 - x @ y.T) / 2).astype(np.int32))


@family
def preferences(rng: Generator, n: int) -> Problem:
    """Everyone ranks five options, the popular ones most often; the rest cost 100."""
    appeal = rng.gumbel(size=(n, n)) - np.log(np.arange(1, n + 1))[rng.permutation(n)]
    choices = np.argsort(-appeal, axis=1)[:, :5]
    cost = np.full((n, n), 100)
    np.put_along_axis(cost, choices, np.arange(1, choices.shape[1] + 1), axis=1)
    return Problem(cost)


@family
def confusion(rng: Generator, n: int) -> Problem:
    """Counts of two clusterings that agree on a third of the items, maximised."""
    labels = (n * rng.random(20 * n) ** 2).astype(np.int64)
    agree = rng.random(labels.size) < 1 / 3
    others = np.where(agree, rng.permutation(n)[labels], rng.integers(n, size=labels.size))
    return Problem(np.bincount(labels * n + others, minlength=n * n).reshape(n, n), maximize=True)


@family
def tardiness(rng: Generator, n: int) -> Problem:
    """Weighted lateness of unit jobs in time slots."""
    due, weight = rng.integers(7 * n // 10 + 1, size=(n, 1)), rng.integers(1, 11, (n, 1))
    return Problem(weight * np.maximum(np.arange(n) - due, 0))


@family
def cloned_columns(rng: Generator, n: int) -> Problem:
    """Costs to depots, each repeated once for each of its 20 places (fewer when n is small)."""
    places = min(20, max(n // 4, 1))
    cost = np.rint(1000 * plane_distances(rng, n, -(-n // places))).astype(np.int64)
    return Problem(np.ascontiguousarray(np.repeat(cost, places, axis=1)[:, :n]))


@family
def travel_minutes(rng: Generator, n: int) -> Problem:
    """Travel times in a city, rounded to minutes."""
    x, y = rng.normal(0, 12, (n, 2)), rng.normal(3, 8, (n, 2))
    return Problem(np.rint(2 + cdist(x, y)).astype(np.int32))


@family
def offsets(rng: Generator, n: int) -> Problem:
    """A wage for the row, a fee for the column, and a little noise."""
    wages, fees = rng.integers(1000, size=(2, n))
    return Problem(np.add.outer(wages, fees) + rng.integers(5, size=(n, n)))


@family
def compatibility(rng: Generator, n: int) -> Problem:
    """1 for each of about three compatible partners and 0 for the rest, maximised."""
    return Problem((rng.random((n, n)) < 3 / n).astype(np.int32), maximize=True)


@family
def ratings(rng: Generator, n: int) -> Problem:
    """One to five stars, from tastes and quality, maximised."""
    taste = rng.normal(0, 0.5, (n, 3)) @ rng.normal(0, 0.7, (3, n))
    stars = np.rint(3 + taste + rng.normal(0, 0.7, n))
    return Problem(np.clip(stars, 1, 5).astype(np.int64), maximize=True)


@family
def skills(rng: Generator, n: int) -> Problem:
    """How many of a job's skills, out of twelve, a worker lacks."""
    needs, lacks = rng.random((n, 12)) < 0.4, rng.random((12, n)) < 0.6
    return Problem((needs.astype(np.float64) @ lacks).astype(np.int64))


@family
def age_gap(rng: Generator, n: int) -> Problem:
    """Years between cases and controls, plus 10 across sexes."""
    ages = np.subtract.outer(rng.integers(40, 90, n), rng.integers(20, 80, n))
    sexes = np.not_equal.outer(rng.random(n) < 0.4, rng.random(n) < 0.5)
    return Problem(np.abs(ages) + 10 * sexes)


@family
def zones(rng: Generator, n: int) -> Problem:
    """Fares between twelve zones."""
    fares = rng.integers(1, 30, (12, 12))
    return Problem(fares[rng.integers(12, size=(n, 1)), rng.integers(12, size=n)])


@family
def deadlines(rng: Generator, n: int) -> Problem:
    """Weighted lateness where every job can be on time."""
    due = rng.permutation(n)[:, None] + rng.integers(n // 10 + 1, size=(n, 1))
    return Problem(rng.integers(1, 11, (n, 1)) * np.maximum(rng.permutation(n) - due, 0))


@family
def spare_controls(rng: Generator, n: int) -> Problem:
    """As age_gap, with half as many rows again as columns."""
    return Problem(np.ascontiguousarray(age_gap(rng, n).cost[:, : max(2 * n // 3, 1)]))
