"""tsp: the travelling salesman. This module lines up names and packs the small arguments."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InfeasibleError
from ._executor import best_of_runs, sendable
from ._files import Path
from ._inputs import NamedMatrix, is_sparse
from ._model import Model, contents_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

# As in the command: a list of pairs becomes a matrix, whose memory grows with the square of this.
_MOST_LISTED_CITIES = 10_000


class TspProblem(NamedMatrix):
    """Cities to visit, as read returns them.

    values: a point to a row, or the distances.
    metric: 'matrix', 'euclidean' or 'latlon'; or one of TSPLIB's, such as 'tsplib-euc'.
    row_names: of the cities, or None.
    fixed_edges: pairs of cities that must be neighbours, by position.
    """

    def __init__(
        self, values: Any, metric: str, row_names: Any = None, fixed_edges: Any = ()
    ) -> None:
        super().__init__(values, row_names)
        self.metric = metric
        self.fixed_edges = fixed_edges

    def __repr__(self) -> str:
        return f"TspProblem({len(self.values)} cities, metric={self.metric!r})"


class Tour(NamedTuple):
    """An answer of tsp.

    tour: each city once, by position, from the start.
    total: its length; an exact int for integer distances.
    bound: no tour is shorter. None if the method or the time limit gave none.
    gap: the distance between total and bound, over the larger of their magnitudes.
    status: 'optimal' only if proved. 'unconverged' if the tour takes a forbidden edge, and
        'stopped' if the time limit cut a named method short.
    """

    tour: NDArray[np.int64]
    total: int | float
    bound: int | float | None
    gap: float | None
    status: Literal["optimal", "feasible", "stopped", "unconverged", "infeasible"]
    is_path: bool = False
    names: list[Hashable] | None = None

    @property
    def cities(self) -> list[Any]:
        """The tour as a list, by name if the input has names."""
        order: list[int] = self.tour.tolist()
        return [self.names[city] for city in order] if self.names else order

    @property
    def pairs(self) -> list[tuple[Any, Any]]:
        """The legs, as a list of (from, to)."""
        cities = self.cities
        ends = cities[1:] if self.is_path or len(cities) < 2 else cities[1:] + cities[:1]
        return list(zip(cities, ends, strict=False))

    def to_tsplib(self) -> str:
        """The text of a TSPLIB tour file."""
        return _core.write_tour(np.ascontiguousarray(self.tour, np.int64).ravel())


class Posed(NamedTuple):
    """What binding/tsp.c reads."""

    values: Any
    metric: str | None  # None if the shape is to tell
    fixed_edges: NDArray[np.int64]
    start: int
    is_path: bool
    end: int
    names: list[Hashable] | None


def tsp(
    problem: Any = None,
    *,
    points: Any = None,
    distances: Any = None,
    latlon: bool = False,
    start: Hashable = None,
    end: Hashable = None,
    fixed_edges: Iterable[Any] = (),
    method: str = "auto",
    model: Model | Path | None = None,
    beam: int | None = None,
    polish: bool = False,
    seed: int = 0,
    time_limit: float | None = None,
    threads: int | None = None,
    runs: int = 1,
    executor: "Executor | None" = None,
) -> Tour:
    """Find a short tour that visits every city once, and a bound below which there is none.

    problem: what read returns. A square matrix holds distances, and two or three columns points.
    points: one to a row; distances are not rounded. With `latlon`, or columns so named, they are
        latitude and longitude in degrees, and distances are great-circle kilometres.
    distances: distances[i, j] leads from i to j; inf forbids an edge, and the diagonal is ignored.
    start, end: cities, by name if they have names. With an end the answer is an open path.
    fixed_edges: pairs of cities that must be neighbours; in order, if distances are asymmetric.
    method: 'auto', 'christofides' or 'gnn'.
    model, beam, polish: for gnn: a Model or its file; how many paths to keep; and whether to go on
        from its tour with the default method's search.
    time_limit: seconds to search for, unless the tour is proved best sooner. Without one, the
        effort follows from the size, and a seed gives the same answer on any number of threads.
    runs: how many searches to make, with the seeds from `seed` on. The best answer is returned.
    executor: a concurrent.futures.Executor to make the runs on.

    Raises InfeasibleError if every tour is proved to take a forbidden edge.

    >>> tsp(points=[[0, 0], [3, 4], [3, 0], [0, 4]])
    Tour(tour=array([0, 2, 1, 3]), total=14.0, bound=14.0, gap=0.0, status='optimal', ...)
    """
    given = [value for value in (problem, points, distances) if value is not None]
    if len(given) != 1:
        raise ValueError("give one of problem, points and distances")
    if latlon and distances is not None:
        raise ValueError("latlon describes points, not distances")
    kind = "matrix" if distances is not None else "euclidean" if points is not None else None
    posed = pose(given[0], "latlon" if latlon else kind, start, end, fixed_edges)
    how = method, contents_of(model), beam, bool(polish)
    return best_of_runs(
        partial(_search, posed._replace(values=sendable(posed.values)), how),
        lambda answer: (answer.status == "unconverged", answer.total),
        lambda answer: answer.status == "optimal",
        runs=runs,
        seed=seed,
        time_limit=time_limit,
        threads=threads,
        executor=executor,
    )


def _search(
    posed: Posed, how: tuple[Any, ...], seed: int, time_limit: float | None, threads: int | None
) -> Tour:
    tour, total, bound, gap, status, message = _core.tsp(posed, how, seed, time_limit, threads)
    answer = Tour(tour, total, bound, gap, status, posed.is_path, posed.names)
    if status == "infeasible":
        raise InfeasibleError(message, answer)
    return answer


def pose(
    data: Any,
    metric: str | None,
    start: Hashable = None,
    end: Hashable = None,
    fixed_edges: Iterable[Any] = (),
) -> Posed:
    problem = data if isinstance(data, TspProblem) else _as_problem(data, metric)
    is_planar = problem.metric == "euclidean"
    metric = "latlon" if metric == "latlon" and is_planar else problem.metric
    names = None if problem.row_names is None else list(problem.row_names)
    if names is not None and len(names) != len(problem.values):
        raise ValueError(f"there are {len(problem.values)} cities, but {len(names)} names")
    positions = _positions_of(names)
    try:
        pairs = [(a, b) for a, b in fixed_edges]
    except (TypeError, ValueError):
        raise ValueError("fixed_edges must hold pairs of cities") from None
    fixed = [[_city(city, positions, "fixed_edges") for city in pair] for pair in pairs]
    return Posed(
        problem.values if names is None else NamedMatrix(problem.values, names),
        metric or None,
        np.array([*problem.fixed_edges, *fixed], np.int64).reshape(-1, 2),
        0 if start is None else _city(start, positions, "start"),
        end is not None,
        0 if end is None else _city(end, positions, "end"),
        names,
    )


def from_file(fields: tuple[Any, ...]) -> TspProblem:
    values, shape, forbidden, metric, names, fixed = fields
    values = values if forbidden is None else np.ma.array(values, mask=forbidden)
    edges = () if fixed is None else fixed.reshape(-1, 2)
    return TspProblem(values.reshape(shape), metric, names, edges)


def read_order(answer: Any, posed: Posed) -> NDArray[np.int64]:
    """Names are trusted over positions, as they survive a reordering of the input."""
    if isinstance(answer, Tour):
        answer = {"tour": answer.tour, "cities": answer.names and answer.cities}
    if isinstance(answer, Mapping):
        if answer.get("cities") and posed.names:
            positions = _positions_of(posed.names)
            return np.array([_city(x, positions, "the answer") for x in answer["cities"]], np.int64)
        answer = answer.get("tour")
    order = np.asarray(answer)
    if order.ndim != 1 or (order.size > 0 and order.dtype.kind not in "iu"):
        raise ValueError("the answer must be a Tour, or a flat list of whole numbers")
    return order.astype(np.int64)


def _positions_of(names: list[Hashable] | None) -> dict[Hashable, int] | None:
    if names is None:
        return None
    positions = {name: k for k, name in enumerate(names)}
    if len(positions) < len(names):
        repeated = next(name for k, name in enumerate(names) if positions[name] != k)
        raise ValueError(f"two cities are named {repeated!r}; tell them apart")
    return positions


def _city(label: Any, positions: dict[Hashable, int] | None, name: str) -> int:
    if positions is None and isinstance(label, Integral) and int(label).bit_length() < 64:
        return int(label)
    if positions is None or label not in positions:
        raise ValueError(f"{name} has {label!r}, which is not a city")
    return positions[label]


def _as_problem(data: Any, metric: str | None) -> TspProblem:
    is_frame = hasattr(data, "columns") and hasattr(data, "index")
    table = NamedMatrix(data, data.index, data.columns) if is_frame else data
    if not isinstance(table, NamedMatrix):
        table = NamedMatrix(data)
    rows, cols = (_unless_numbering(side) for side in (table.row_names, table.col_names))
    may_be_places = metric != "matrix" and set(cols or ()) != set(rows or ())
    if cols and may_be_places and (places := _pick_coordinates(table.values, rows, cols)):
        return places
    is_square = bool(rows and cols and len(rows) == len(cols))
    if metric in (None, "matrix") and (is_square or is_sparse(table.values)):
        return _arrange(table.values, rows, cols)
    if metric in (None, "matrix") and np.ma.isMaskedArray(table.values):
        return TspProblem(_mirror_if_halved(table.values), metric or "", rows)
    return TspProblem(table.values, metric or "", rows)


def _unless_numbering(labels: Any) -> list[Hashable] | None:
    listed = [] if labels is None else list(labels)
    return None if listed == list(range(len(listed))) else listed


def _pick_coordinates(values: Any, rows: Any, cols: list[Hashable]) -> TspProblem | None:
    """The columns whose headings the command would take for coordinates and names."""
    found = {_core.coordinate_of(str(label)): k for k, label in reversed(list(enumerate(cols)))}
    is_globe = "latitude" in found and "longitude" in found
    if not is_globe and not ("x" in found and "y" in found):
        return None
    axes = [found[x] for x in (("latitude", "longitude") if is_globe else "xyz") if x in found]
    cells = values.iloc if hasattr(values, "iloc") else np.asanyarray(values)
    names = list(cells[:, found["name"]]) if "name" in found else rows
    return TspProblem(cells[:, axes], "latlon" if is_globe else "euclidean", names)


def _arrange(values: Any, rows: Any, cols: Any) -> TspProblem:
    """Distances with their columns in the order of their rows, and absent ones masked."""
    names = list(dict.fromkeys([*rows, *cols])) if rows and cols else None
    positions = _positions_of(names)
    if not is_sparse(values):
        if rows != cols:
            order = _positions_of(cols)
            columns = [_city(row, order, "a row of the distances") for row in rows]
            values = values.iloc[:, columns] if hasattr(values, "iloc") else values[:, columns]
        return TspProblem(_mirror_if_halved(values), "matrix", rows)
    count = len(names) if names else max(values.shape)
    if count > _MOST_LISTED_CITIES:
        raise ValueError(f"the distances have {count} cities; the limit is {_MOST_LISTED_CITIES}")
    entries = values.tocsr().tocoo()
    columns = np.take([positions[x] for x in cols], entries.col) if positions else entries.col
    dense = np.ma.array(
        np.zeros((count, count) if names else values.shape, values.dtype), mask=True
    )
    dense[entries.row, columns] = entries.data
    return TspProblem(_mirror_if_halved(dense), "matrix", names)


def _mirror_if_halved(values: Any) -> Any:
    """A table that gives each pair in just one direction, as a mileage chart does, is symmetric."""
    if not np.ma.isMaskedArray(values) or values.shape != values.shape[:1] * 2:
        return values
    mask = np.ma.getmaskarray(values)
    if np.count_nonzero(mask == mask.T) > len(mask):
        return values
    mirrored = np.where(mask, values.data.T, values.data)
    np.fill_diagonal(mirrored, 0)
    return mirrored
