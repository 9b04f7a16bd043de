"""qap: quadratic assignment. This module lines up names and packs the small arguments."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._executor import best_of_runs, sendable
from ._inputs import NamedMatrix, is_sparse

if TYPE_CHECKING:
    from concurrent.futures import Executor

Positions = dict[Hashable, int] | None
FixedPairs = Mapping[Any, Any] | Iterable[Any] | None


class QapProblem(NamedTuple):
    """The matrices of a quadratic assignment and its fixed pairs, each as qap takes it."""

    flow: Any
    distance: Any
    linear: Any = None
    fixed: FixedPairs = None


class Placement(NamedTuple):
    """An answer of qap.

    permutation: the location of each facility, by position.
    total: its cost; an exact int for integer input.
    bound: no total is less than this, or greater when maximising.
    gap: the distance between total and bound, over the larger of their magnitudes.
    status: 'optimal' only if proved. 'stopped' if the time limit cut a named method short.
    iterations: moves, steps or nodes, according to the method.
    """

    permutation: NDArray[np.int64]
    total: int | float
    bound: int | float
    gap: float
    status: Literal["optimal", "feasible", "stopped", "unconverged"]
    iterations: int
    facility_names: list[Hashable] | None = None
    location_names: list[Hashable] | None = None

    @property
    def pairs(self) -> list[tuple[Any, Any]]:
        """A list of (facility, location), by name if the input has names."""
        facilities = self.facility_names or range(len(self.permutation))
        names, locations = self.location_names, self.permutation.tolist()
        return list(
            zip(facilities, [names[k] for k in locations] if names else locations, strict=True)
        )


class Prepared(NamedTuple):
    parts: tuple[Any, Any, Any, NDArray[np.int64]]  # what binding/qap.c reads
    facilities: Positions
    locations: Positions


def qap(
    flow: Any,
    distance: Any = None,
    *,
    linear: Any = None,
    fixed: FixedPairs = None,
    maximize: bool = False,
    method: str = "auto",
    start: Any = None,
    target: float | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    threads: int | None = None,
    runs: int = 1,
    executor: "Executor | None" = None,
) -> Placement:
    """Place facilities at locations so that the sum of flow[i, j] * distance[p[i], p[j]] is least.

    flow: a square matrix with a row for each facility; or a QapProblem, as read returns.
    distance: a square matrix with a row for each location, of which there may be more.
    linear: facilities x locations; adds the sum of linear[i, p[i]].
    fixed: pairs (facility, location) to keep, or a mapping; by name if the matrices have names.
    method: 'auto', 'faq', 'sdp', 'exact' or '2opt'.
    start: a Placement or a permutation to begin from. The answer is no worse.
    target: ends the search once the total is this good.
    time_limit: seconds to search for, unless the answer is proved sooner. Without one, the effort
        follows from the size, and a seed gives the same answer on any number of threads.
    runs: how many searches to make, with the seeds from `seed` on. The best answer is returned.
    executor: a concurrent.futures.Executor to make the runs on.

    >>> qap([[0, 5, 1], [5, 0, 0], [1, 0, 0]], [[0, 2, 4], [2, 0, 1], [4, 1, 0]]).total
    14
    """
    if isinstance(flow, QapProblem) == (distance is not None):
        raise ValueError("give flow and distance, or else one QapProblem")
    problem = flow if distance is None else QapProblem(flow, distance)
    extras = {"linear": linear, "fixed": fixed}
    prepared = prepare(problem._replace(**{k: v for k, v in extras.items() if v is not None}))
    first = None if start is None else read_permutation(start, prepared, "start")
    sign = -1 if maximize else 1
    best = best_of_runs(
        partial(_search, tuple(map(sendable, prepared.parts)), maximize, method, first, target),
        lambda answer: sign * answer.total,
        lambda answer: (
            answer.status == "optimal"
            or (target is not None and sign * answer.total <= sign * target)
        ),
        runs=runs,
        seed=seed,
        time_limit=time_limit,
        threads=threads,
        executor=executor,
    )
    facilities, locations = (None if side is None else list(side) for side in prepared[1:])
    return best._replace(facility_names=facilities, location_names=locations)


def _search(
    parts: tuple[Any, ...],
    maximize: bool,
    method: str,
    start: NDArray[np.int64] | None,
    target: float | None,
    seed: int,
    time_limit: float | None,
    threads: int | None,
) -> Placement:
    return Placement(
        *_core.qap(parts, maximize, method, start, seed, time_limit, threads, None, target)
    )


def prepare(problem: QapProblem) -> Prepared:
    flow, distance, linear = map(_as_named, problem[:3])
    facilities, locations = _join_names(flow, "flow"), _join_names(distance, "distance")
    fixed = () if problem.fixed is None else problem.fixed
    parts = (
        _arrange(flow, facilities, facilities, "flow"),
        _arrange(distance, locations, locations, "distance"),
        _arrange(linear, facilities, locations, "linear"),
        _index_pairs(fixed, facilities, locations, "fixed"),
    )
    return Prepared(parts, facilities, locations)


def read_permutation(answer: Any, prepared: Prepared, name: str) -> NDArray[np.int64]:
    """Names are trusted over positions, as they survive a reordering of the matrices."""
    fields = answer._asdict() if isinstance(answer, Placement) else answer
    if isinstance(answer, Placement) and answer.facility_names and answer.location_names:
        fields["pairs"] = answer.pairs
    if isinstance(fields, Mapping):
        if "pairs" in fields and prepared.facilities and prepared.locations:
            pairs = _index_pairs(fields["pairs"], prepared.facilities, prepared.locations, name)
            permutation = np.full(max(len(pairs), len(prepared.facilities)), -1, np.int64)
            permutation[pairs[:, 0]] = pairs[:, 1]
            return permutation
        answer = fields.get("permutation", fields.get("col_ind"))
    indices = np.asarray(answer)
    if indices.ndim != 1 or (indices.size > 0 and indices.dtype.kind not in "iu"):
        raise ValueError(f"{name} must be a Placement, or a flat list of whole numbers")
    return indices.astype(np.int64)


def _as_named(matrix: Any) -> NamedMatrix:
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        return NamedMatrix(matrix, list(matrix.index), list(matrix.columns))
    return matrix if isinstance(matrix, NamedMatrix) else NamedMatrix(matrix)


def _join_names(matrix: NamedMatrix, name: str) -> Positions:
    """A sparse list of flows need not name a facility on both sides."""
    given = [side for side in (matrix.row_names, matrix.col_names) if side is not None]
    if any(len(set(side)) < len(side) for side in given):
        raise ValueError(f"{name} repeats a name")
    given = [side for side in given if list(side) != list(range(len(side)))] or given[:1]
    if len(given) == 2 and is_sparse(matrix.values):
        given = [list(dict.fromkeys([*given[0], *given[1]]))]
    return {label: k for k, label in enumerate(given[0])} if given else None


def _position(label: Any, positions: Positions, kind: str, name: str) -> int:
    if positions is None and isinstance(label, Integral) and int(label).bit_length() < 64:
        return int(label)
    if positions is None or label not in positions:
        raise ValueError(f"{name} has {label!r}, which is not a {kind}")
    return positions[label]


def _arrange(matrix: NamedMatrix, rows: Positions, cols: Positions, name: str) -> Any:
    """The values in the order of the names. Cells that the matrix lacks are masked."""
    places: list[Any] = []
    for labels, positions in (matrix.row_names, rows), (matrix.col_names, cols):
        if labels is None or positions is None:
            return matrix.values
        is_numbered = list(labels) == list(range(len(labels))) and 0 not in positions
        kind = "row of flow or distance"
        places.append(
            labels if is_numbered else [_position(x, positions, kind, name) for x in labels]
        )
    shape = (len(rows or ()), len(cols or ()))
    cells: Any
    if is_sparse(matrix.values):
        entries = matrix.values.tocoo()
        values = entries.data
        cells = np.take(places[0], entries.row), np.take(places[1], entries.col)
    elif all(list(side) == list(range(size)) for side, size in zip(places, shape, strict=True)):
        return matrix.values
    else:
        values, cells = np.asanyarray(matrix.values), np.ix_(*places)
    arranged = np.ma.array(np.zeros(shape, values.dtype), mask=True)
    arranged[cells] = values
    return arranged


def _index_pairs(
    pairs: Any, facilities: Positions, locations: Positions, name: str
) -> NDArray[np.int64]:
    try:
        listed = [(a, b) for a, b in (pairs.items() if hasattr(pairs, "items") else pairs)]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold pairs (facility, location)") from None
    indices = [
        (_position(a, facilities, "facility", name), _position(b, locations, "location", name))
        for a, b in listed
    ]
    return np.array(indices, np.int64).reshape(-1, 2)
