"""sweep: how well methods recover a planted matching, over degree and noise."""

import os
import struct
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._executor import Deadline, check_seed, run_tasks, threads_per_task
from ._files import Path, read_bytes, write_by_rename
from ._model import Model, contents_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

_ROW = struct.Struct("16sqdd16s24sqQ4d3q16s")  # bjx_sweep_row


class SweepRow(NamedTuple):
    """One method at one point.

    model: for gnn, a checksum of its weights.
    accuracy, error: the mean share of nodes matched rightly, and its standard error.
    edge_ratio: the answers' common edges, over those of the planted matchings.
    seconds: the mean for one pair.
    easy, hard, impossible: how many of the point's trials fell in each class.
    regime: the commonest of those.
    """

    graphs: str
    nodes: int
    degree: float
    noise: float
    method: str
    model: str
    trials: int
    seed: int
    accuracy: float
    error: float
    edge_ratio: float
    seconds: float
    easy: int
    hard: int
    impossible: int
    regime: str


class Sweep:
    """An answer of sweep. pandas.DataFrame takes its `rows`, which are those measured."""

    def __init__(self, table: tuple[bytes, int]) -> None:
        self._table = table
        every = _unpack(table[0])
        self.rows = [row for row in every if row.regime]
        self.status: Literal["finished", "stopped"] = (
            "finished" if len(self.rows) == len(every) else "stopped"
        )

    def to_csv(self) -> str:
        """The text that `output` holds."""
        return _core.write_sweep(None, self._table)

    def plot(self, title: str = "Recovery of a planted matching") -> str:
        """Accuracy against noise, and a map of the regimes, as SVG."""
        return _core.write_sweep(str(title), self._table)

    def __repr__(self) -> str:
        return f"Sweep({len(self.rows)} rows, status={self.status!r})"


def sweep(
    *,
    graphs: str = "random",
    nodes: int | None = None,
    degree: ArrayLike = (),
    noise: ArrayLike = (),
    methods: Iterable[str] | str = (),
    model: Model | Path | None = None,
    trials: int | None = None,
    seed: int = 0,
    output: Path | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    executor: "Executor | None" = None,
) -> Sweep:
    """Match generated graphs with noisy, shuffled copies, at each degree and noise.

    graphs: 'random' or 'regular', of 100 `nodes` by default.
    degree, noise: each a number or several; by default 3, 6 and 12, and 0 to 0.5.
    methods: of match; by default auto, gnn and lowrank. `model` is for gnn.
    trials: pairs of graphs at each point, the same for every method; 10 by default.
    output: a CSV file that is saved after every point. Points that it holds are not measured again.
    executor: a concurrent.futures.Executor to measure the points on. Only the timings differ.

    >>> found = sweep(nodes=30, degree=6, noise=[0, 0.9], methods="gnn", trials=3)
    >>> [row.regime for row in found.rows]
    ['easy', 'impossible']
    """
    check_seed(seed)
    deadline = Deadline(time_limit)
    contents = contents_of(model)
    names = methods.replace(",", " ").split() if isinstance(methods, str) else list(methods)
    axes = _axis(degree, "degree"), _axis(noise, "noise")
    table = _core.open_sweep(graphs, nodes, *axes, names, contents, trials, int(seed))
    if output is not None and os.path.exists(output):
        try:
            table = _core.resume_sweep(read_bytes(output).tobytes(), table)
        except ValueError as error:
            raise ValueError(f"{os.fspath(output)}: {error}") from None
    rows, count = table
    size = count * _ROW.size
    points = [rows[first : first + size] for first in range(0, len(rows), size)]
    left = [k for k, point in enumerate(points) if not _unpack(point)[0].regime]
    measure = partial(_measure, contents, deadline, threads_per_task(executor, threads))
    tasks = (partial(measure, (points[k], count)) for k in left)
    for k, measured in zip(left, run_tasks(executor, tasks), strict=True):
        if output is not None and measured != points[k]:
            saved = b"".join([*points[:k], measured, *points[k + 1 :]]), count
            write_by_rename(output, _core.write_sweep(None, saved).encode())
        points[k] = measured
    return Sweep((b"".join(points), count))


def _measure(
    model: bytes | None, deadline: Deadline, threads: int | None, point: tuple[bytes, int]
) -> bytes:
    return _core.measure_point(model, deadline.time_left(), threads, point)[0]


def _axis(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Rounded as the command rounds them, so that 0.1 * 3 names the same point as 0.3."""
    try:
        return np.round(np.asarray(values, np.float64).ravel(), 12)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is {values!r}; give a number, or several") from None


def _unpack(rows: bytes) -> list[SweepRow]:
    def as_field(value: Any) -> Any:
        return value.rstrip(b"\0").decode() if isinstance(value, bytes) else value

    return [SweepRow(*map(as_field, fields)) for fields in _ROW.iter_unpack(rows)]
