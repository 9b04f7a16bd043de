"""assign_batch: many problems at once, on this machine's threads or on an executor."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import Assignment
from ._executor import Deadline, run_tasks, sendable, threads_per_task
from ._inputs import is_tensor, tensor_to_array

if TYPE_CHECKING:
    from concurrent.futures import Executor

# More tasks keep more workers evenly busy, and each costs a round trip.
_MOST_TASKS = 128

_WarmStarts = tuple[Assignment | None, ...] | None


def assign_batch(
    costs: Iterable[Any],
    *,
    maximize: bool = False,
    cost_limit: float | None = None,
    method: str = "auto",
    warm_start: Iterable[Assignment | None] | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    executor: "Executor | None" = None,
) -> list[Assignment]:
    """Solve many assignment problems, over threads, and return their Assignments in order.

    costs: a 3-D array or tensor, or matrices of any shapes and kinds that assign takes.
    warm_start: an Assignment, or None, for each problem.
    time_limit: seconds for the whole batch.
    executor: a concurrent.futures.Executor to share the problems among. Each of its tasks uses
        one thread, unless `threads` says otherwise.

    The other arguments are those of assign. A ValueError or InfeasibleError about one problem
    gives its position in the message and as `index`.

    >>> [answer.total for answer in assign_batch([[[1, 2], [3, 5]], [[7, 4, 9]]])]
    [5, 4]
    """
    problems = _split(costs)
    starts = _split_warm_starts(warm_start, len(problems))
    options: dict[str, Any] = {"maximize": maximize, "cost_limit": cost_limit, "method": method}
    if executor is None:
        return _core.assign_batch(
            problems, starts, 0, time_limit=time_limit, threads=threads, **options
        )
    options["threads"] = threads_per_task(executor, threads)
    _core.assign([], **options)  # Refuses bad options before any is sent.
    return _share_out(executor, problems, starts, Deadline(time_limit), options)


def _split(costs: Any) -> tuple[Any, ...]:
    if is_tensor(costs):
        costs = tensor_to_array(costs)
    shape = getattr(costs, "shape", None)
    if shape is not None and len(shape) not in (1, 3):
        raise ValueError(f"costs has shape {shape}; give a 3-D array or a list of matrices")
    return tuple(costs)


def _split_warm_starts(warm_start: Any, count: int) -> _WarmStarts:
    if warm_start is None:
        return None
    starts = (warm_start,) if isinstance(warm_start, Assignment) else tuple(warm_start)
    if len(starts) != count:
        raise ValueError(f"warm_start has {len(starts)} items; give one for each of {count} costs")
    return starts


def _share_out(
    executor: "Executor",
    problems: tuple[Any, ...],
    starts: _WarmStarts,
    deadline: Deadline,
    options: dict[str, Any],
) -> list[Assignment]:
    problems = tuple(map(sendable, problems))
    step = len(problems) // _MOST_TASKS + 1
    parts = (slice(first, first + step) for first in range(0, len(problems), step))
    tasks = (
        partial(_solve_part, problems[part], starts and starts[part], part.start, deadline, options)
        for part in parts
    )
    return [answer for answers in run_tasks(executor, tasks) for answer in answers]


def _solve_part(
    problems: tuple[Any, ...],
    starts: _WarmStarts,
    first_index: int,
    deadline: Deadline,
    options: dict[str, Any],
) -> list[Assignment]:
    time_limit = deadline.time_left()
    return _core.assign_batch(problems, starts, first_index, time_limit=time_limit, **options)
