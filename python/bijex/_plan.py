"""plan: tasks onto sensors, with capacities, demands and re-planning."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InfeasibleError
from ._plan_inputs import Side, pose_plan
from ._results import describe_pairs


class Shortfall(NamedTuple):
    """Demand that is not served.

    reason: 'waiting' for an earlier task; 'no_sensor' can do it, or no further one; those that can
        are 'unavailable', or 'too_costly' beside skip_cost, or 'full'; or the solve was 'stopped'.
    """

    task: Hashable
    units: int
    reason: str


class Change(NamedTuple):
    """A task has left the sensor `old` for the sensor `new`. Either may be None."""

    task: Hashable
    old: Hashable | None
    new: Hashable | None


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Which sensors serve which tasks.

    status: 'optimal' or 'stopped'; 'infeasible' in an InfeasibleError's partial plan.
    total: the sum of the pairs' own costs, without skip costs or penalties.
    rows, cols: task rows[k] is served by sensor cols[k]. Rows ascend, and may repeat.
    competing_rows, competing_cols: empty unless the plan is infeasible.
    """

    __module__ = "bijex"

    status: str
    total: int | float
    rows: NDArray[np.int64]
    cols: NDArray[np.int64]
    competing_rows: NDArray[np.int64]
    competing_cols: NDArray[np.int64]
    _shortfalls: NDArray[np.int64]
    _changes: NDArray[np.int64]
    _tasks: Side
    _sensors: Side

    @property
    def pairs(self) -> list[tuple[Hashable, Hashable]]:
        """Each task and its sensor, by label where the input had labels."""
        tasks = map(self._tasks.label, self.rows.tolist())
        return list(zip(tasks, map(self._sensors.label, self.cols.tolist()), strict=True))

    @property
    def unserved(self) -> NDArray[np.int64]:
        """The rows of the tasks whose demand is not served in full, ascending."""
        return self._shortfalls[:, 0].copy()

    @property
    def shortfalls(self) -> list[Shortfall]:
        """How much each of those tasks lacks, and why."""
        return [
            Shortfall(self._tasks.label(row), units, _core.reason_name(reason))
            for row, units, reason in self._shortfalls.tolist()
        ]

    @property
    def changes(self) -> list[Change]:
        """What has moved since the previous plan, if one was given."""
        return [
            Change(
                self._tasks.label(row),
                *(self._sensors.label(col) if col >= 0 else None for col in cols),
            )
            for row, *cols in self._changes.tolist()
        ]

    def __repr__(self) -> str:
        return (
            f"Plan(status={self.status!r}, total={self.total!r}, "
            f"unserved={len(self._shortfalls)}, pairs={describe_pairs(self.pairs, len(self.rows))})"
        )


def plan(
    cost: Any,
    *,
    capacity: Any = 1,
    available: Any = True,
    demand: Any = 1,
    required: Any = False,
    skip_cost: Any = None,
    after: Any = None,
    previous: Any = None,
    change_penalty: float = 0,
    maximize: bool = False,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Plan:
    """Put tasks (rows) on sensors (columns): serve as much demand as possible, at least cost.

    cost: any matrix that assign takes. NaN or inf means "cannot" (-inf when maximising).
    capacity, available: how many tasks each sensor serves at most, and whether it serves any.
    demand: how many different sensors each task needs. It may be served in part.
    required: these tasks come first; InfeasibleError is raised if they cannot all be served.
    skip_cost: the cost of each unserved unit, so that a task is left when serving it costs more.
    after: a task that must be done first. A task that has one is withheld.
    previous: an earlier Plan, (rows, cols), a list of pairs or a mapping of task to sensor.
        Ties keep its pairs, and each that is not kept costs change_penalty.

    Each setting is a scalar, a vector, or a mapping or Series by label.

    >>> plan([[1, 4], [2, 9], [3, 5]], capacity=[2, 1]).pairs
    [(0, 0), (1, 0), (2, 1)]
    """
    posed = pose_plan(
        cost,
        capacity=capacity,
        available=available,
        demand=demand,
        required=required,
        skip_cost=skip_cost,
        after=after,
        previous=previous,
        change_penalty=change_penalty,
        maximize=maximize,
    )
    status, total, rows, cols, shortfalls, changes, *competing, message = _core.plan(
        *posed.arguments, time_limit, threads
    )
    tables = shortfalls.reshape(-1, 3), changes.reshape(-1, 3)
    answer = Plan(
        status, total, rows, cols, competing[0], competing[1], *tables, posed.tasks, posed.sensors
    )
    if answer.status == "infeasible":
        raise InfeasibleError(message, answer)
    return answer
