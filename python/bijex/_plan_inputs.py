"""Turns the arguments of plan into the packed arrays that the extension takes."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import NamedMatrix, is_data_frame, shape_of, unwrap

# A capacity or demand from here on, inf included, is as good as unlimited.
_UNLIMITED = 2**31 - 1


class Side(NamedTuple):
    """The tasks or the sensors."""

    kind: str
    size: int
    labels: list[Hashable] | None

    def spellings(self) -> list[str] | None:
        return None if self.labels is None else list(map(str, self.labels))

    def label(self, index: int) -> Hashable:
        return index if self.labels is None else self.labels[index]

    def locate(self, keys: Sequence[Any], *, must_exist: bool = True) -> NDArray[np.int64]:
        """Finds labels. Where there are none, or all are text, a whole number is a position."""
        keys = [int(key) if isinstance(key, float) and key.is_integer() else key for key in keys]
        are_whole = all(isinstance(key, Integral) for key in keys)
        if not are_whole or not all(isinstance(label, str) for label in self.labels or ()):
            if self.labels is None:
                raise ValueError(f"the {self.kind}s have no names; give their positions")
            known, wanted = self.spellings() or [], list(map(str, keys))
            return _core.find_names(known, wanted, self.kind if must_exist else None)
        for key in keys:
            if not 0 <= key < self.size:
                raise ValueError(f"there is no {self.kind} {key}; there are {self.size}")
        return np.array(keys, np.int64)


def _read_cost(cost: Any, forbidding: float) -> tuple[Any, Side, Side]:
    if is_data_frame(cost) and not all(
        isinstance(kind, np.dtype) and kind.kind != "O" for kind in cost.dtypes
    ):
        cost = NamedMatrix(cost.to_numpy(object, na_value=forbidding), cost.index, cost.columns)
    parts = (
        cost if type(cost) is np.ndarray and cost.ndim == 2 else unwrap(cost, "cost", forbidding)
    )
    if isinstance(parts, np.ndarray):
        return parts, Side("task", parts.shape[0], None), Side("sensor", parts.shape[1], None)
    rows, cols = shape_of(parts)
    tasks, sensors = (
        None if names is None else list(names) for names in parts.names or (None, None)
    )
    return cost, Side("task", rows, tasks), Side("sensor", cols, sensors)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return (
        value is None
        or type(value).__name__ == "NAType"
        or (isinstance(value, str) and not value.strip())
    )


def _spread(value: Any, name: str, side: Side) -> NDArray[Any]:
    """One value for each task or sensor, from a scalar, a vector, a mapping or a Series."""
    if hasattr(value, "items") and (side.labels is not None or isinstance(value, Mapping)):
        keys, values = zip(*value.items(), strict=True) if len(value) else ((), ())
        places = side.locate(keys)
        if len(set(places.tolist())) < len(places):
            raise ValueError(f"{name} names a {side.kind} twice")
        spread = np.full(side.size, None)
        spread[places] = np.array(values, object)
        return spread
    array = np.asarray(value)
    if array.dtype.kind in "US":
        array = np.array(value, object)
    if array.ndim == 0:
        return np.full(side.size, array)
    if array.shape != (side.size,):
        raise ValueError(f"{name} has shape {array.shape}, but there are {side.size} {side.kind}s")
    return array


def _read_numbers(value: Any, name: str, side: Side, default: float) -> NDArray[np.float64]:
    """None and NaN stand for the default."""
    array = _spread(value, name, side)
    if array.dtype.kind == "O":
        array = np.array([math.nan if _is_missing(item) else item for item in array])
    try:
        numbers = array.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers") from None
    numbers[np.isnan(numbers)] = default
    return numbers


def _require(are_right: NDArray[np.bool_], name: str, side: Side, expected: str) -> None:
    if not are_right.all():
        label = side.label(int(are_right.argmin()))
        raise ValueError(f"{name} of {side.kind} {label!r} must be {expected}")


def _read_counts(value: Any, name: str, side: Side) -> NDArray[np.int64] | None:
    if type(value) is int and value == 1:
        return None
    numbers = _read_numbers(value, name, side, 1)
    _require((numbers >= 0) & (numbers == np.floor(numbers)), name, side, "a whole number from 0")
    return np.minimum(numbers, _UNLIMITED).astype(np.int64)


def _read_flags(value: Any, name: str, side: Side, *, default: bool) -> NDArray[np.bool_] | None:
    if value is default:
        return None
    numbers = _read_numbers(value, name, side, default)
    _require((numbers == 0) | (numbers == 1), name, side, "True or False")
    return numbers.astype(np.bool_)


def _read_after(value: Any, tasks: Side) -> NDArray[np.int64] | None:
    if value is None:
        return None
    earlier = _spread(value, "after", tasks).tolist()
    waiting = [row for row, key in enumerate(earlier) if not _is_missing(key) and key != -1]
    after = np.full(tasks.size, -1, np.int64)
    after[waiting] = tasks.locate([earlier[row] for row in waiting])
    return after


def _list_pairs(previous: Any, tasks: Side, sensors: Side) -> list[Any]:
    if hasattr(previous, "rows") and hasattr(previous, "pairs"):
        if tasks.labels is not None or sensors.labels is not None:
            return list(previous.pairs)
        previous = (previous.rows, previous.cols)
    if isinstance(previous, Mapping) and "pairs" in previous:
        return list(previous["pairs"])
    if is_data_frame(previous):
        if not {"task", "sensor"} <= set(previous.columns):
            raise ValueError("previous needs the columns task and sensor")
        return list(zip(previous["task"], previous["sensor"], strict=True))
    if hasattr(previous, "items"):
        return [
            (task, sensor)
            for task, held in previous.items()
            for sensor in (held if isinstance(held, list | set) else [held])
        ]
    if isinstance(previous, tuple) and len(previous) == 2 and not isinstance(previous[0], tuple):
        return list(zip(*previous, strict=True))
    if all(isinstance(item, Integral | str) or _is_missing(item) for item in previous):
        if len(previous) not in (0, tasks.size):
            raise ValueError(f"previous has {len(previous)} sensors for {tasks.size} tasks")
        return [(tasks.label(row), sensor) for row, sensor in enumerate(previous)]
    return list(previous)


def read_pairs(
    plan: Any, tasks: Side, sensors: Side
) -> tuple[NDArray[np.int64], NDArray[np.int64], tuple[list[Any], list[Any]]]:
    """The rows and columns of a plan, each -1 where its label is unknown, and the labels."""
    pairs = _list_pairs(plan, tasks, sensors)
    pairs = [(task, sensor) for task, sensor in pairs if not _is_missing(sensor) and sensor != -1]
    keys = [task for task, _ in pairs], [sensor for _, sensor in pairs]
    return tasks.locate(keys[0], must_exist=False), sensors.locate(keys[1], must_exist=False), keys


def _read_previous(
    previous: Any, tasks: Side, sensors: Side
) -> tuple[NDArray[np.int64], NDArray[np.int64], list[Hashable]]:
    """The pairs, and the sensors that are gone, which are numbered on from the last.

    Named tasks and sensors come and go, so unknown ones are no error unless all are.
    """
    rows, cols, keys = read_pairs(previous, tasks, sensors)
    if (rows < 0).all() and (cols < 0).all():
        tasks.locate(keys[0])
    gone: dict[Hashable, int] = {}
    for k in np.flatnonzero(cols < 0):
        cols[k] = gone.setdefault(keys[1][k], sensors.size + len(gone))
    return rows[rows >= 0], cols[rows >= 0], list(gone)


class PosedPlan(NamedTuple):
    tasks: Side
    sensors: Side  # its labels go on with those that only the previous plan has
    arguments: tuple[Any, Any, Any, Any, float, bool]  # the first of _core.plan


def pose_plan(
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
) -> PosedPlan:
    cost, tasks, sensors = _read_cost(cost, -math.inf if maximize else math.inf)
    rows, cols, gone = (
        (None, None, []) if previous is None else _read_previous(previous, tasks, sensors)
    )
    settings = (
        _read_counts(capacity, "capacity", sensors),
        _read_flags(available, "available", sensors, default=True),
        _read_counts(demand, "demand", tasks),
        _read_flags(required, "required", tasks, default=False),
        None if skip_cost is None else _read_numbers(skip_cost, "skip_cost", tasks, math.inf),
        _read_after(after, tasks),
        rows,
        cols,
    )
    arguments = cost, tasks.spellings(), sensors.spellings(), settings, change_penalty, maximize
    if gone:
        sensors = sensors._replace(labels=[*(sensors.labels or ()), *gone])
    return PosedPlan(tasks, sensors, arguments)
