"""Sharing work among the workers of a concurrent.futures.Executor, or doing it here."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._inputs import is_tensor, tensor_to_array

if TYPE_CHECKING:
    from concurrent.futures import Executor

Answer = TypeVar("Answer")
Search = Callable[[int, float | None, int | None], Answer]
"""Takes a seed, a time limit and a number of threads."""


def run_tasks(
    executor: "Executor | None", tasks: Iterable[Callable[[], Answer]]
) -> Iterator[Answer]:
    """Yields the tasks' results in order. An error, or leaving early, cancels those that wait.

    A task must pickle, as a functools.partial of a module's function does, and may be run twice.
    """
    if executor is None:
        yield from (task() for task in tasks)
        return
    futures = []
    try:
        for task in tasks:
            futures.append(executor.submit(task))
        yield from (future.result() for future in futures)
    finally:
        for future in futures:
            future.cancel()


def threads_per_task(executor: "Executor | None", threads: int | None) -> int | None:
    """An executor's workers already fill their machines."""
    return 1 if executor is not None and threads is None else threads


def sendable(matrix: Any) -> Any:
    """A tensor that carries a gradient cannot go to another process."""
    return tensor_to_array(matrix) if is_tensor(matrix) else matrix


class Deadline:
    """The end of a time limit, on the calendar's clock, which other machines share."""

    def __init__(self, time_limit: float | None) -> None:
        _core.assign([], time_limit=time_limit)  # Refuses a bad one.
        self._end = None if time_limit is None else time.time() + float(time_limit)

    def time_left(self, shares: int = 1) -> float | None:
        return None if self._end is None else max(self._end - time.time(), 0) / shares


def best_of_runs(
    search: Search[Answer],
    rank: Callable[[Answer], Any],
    is_final: Callable[[Answer], bool],
    *,
    runs: int,
    seed: int,
    time_limit: float | None,
    threads: int | None,
    executor: "Executor | None",
) -> Answer:
    """Searches with the seeds from `seed` on. Returns the first final answer, or else the first of
    least rank, so that neither the workers nor their speed can change it."""
    check_seed(seed)
    if not isinstance(runs, Integral) or runs < 1:
        raise ValueError(f"runs is {runs!r}; give a whole number from 1")
    if runs == 1 and executor is None:
        return search(int(seed), time_limit, threads)

    deadline = Deadline(time_limit)
    run = partial(_run, search, int(seed), deadline, threads_per_task(executor, threads))
    in_time = takewhile(lambda k: k == 0 or deadline.time_left() != 0, range(runs))
    # Runs that follow one another divide the time; those on an executor go side by side.
    tasks = (partial(run, k, runs - k if executor is None else 1) for k in in_time)
    answers = []
    for answer in run_tasks(executor, tasks):
        if answer is not None and is_final(answer):
            return answer
        answers.append(answer)
    return min((answer for answer in answers if answer is not None), key=rank)


def _run(
    search: Search[Answer],
    first_seed: int,
    deadline: Deadline,
    threads: int | None,
    index: int,
    shares: int,
) -> Answer | None:
    """None if the run's turn came too late. The first is always made."""
    time_limit = deadline.time_left(shares)
    if time_limit == 0 and index > 0:
        return None
    return search((first_seed + index) % 2**64, time_limit, threads)


def check_seed(seed: Any) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise ValueError(f"seed is {seed!r}; give a whole number from 0 to 2**64 - 1")
