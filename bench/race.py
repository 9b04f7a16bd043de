"""Timing solvers in turn on the same problems, in a process that may crash or hang."""

import collections
import gc
import math
import multiprocessing
import operator
import signal
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
Call = Callable[[], Any]

# No solver gets longer than this for a round.
LONGEST_SECONDS = 120.0
# A peer is cut off once it is clearly not the fastest: at this many times the best, plus a second.
PATIENCE = 1.5


@dataclass(frozen=True)
class Solver:
    name: str
    prepare: Callable[[Any], Call]
    """Turns a problem into the call to be timed."""
    score: Callable[[Any, Any], float]
    """The cost of that call's answer to the problem: lower is better, and inf if it is invalid."""


@dataclass
class Record:
    """One solver's seconds per problem in each round, and its scores."""

    seconds: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    failure: str | None = None

    def add(self, seconds: float, scores: list[float]) -> None:
        self.seconds.append(seconds)
        self.scores += scores

    @property
    def median(self) -> float:
        return math.inf if self.failure else statistics.median(self.seconds)


@dataclass(frozen=True)
class Race:
    ours: Record
    peers: dict[str, Record]

    @property
    def fastest_peer(self) -> str | None:
        correct = [name for name, record in self.peers.items() if not record.failure]
        return min(correct, key=lambda name: self.peers[name].median, default=None)

    @property
    def ratio(self) -> float:
        """How many times faster we are than the fastest correct peer; NaN if either is missing."""
        if self.fastest_peer is None:
            return math.nan
        theirs = self.peers[self.fastest_peer].seconds
        return statistics.median(a / b for a, b in zip(theirs, self.ours.seconds, strict=True))


def in_child(produce: Callable[[], Iterator[T]]) -> tuple[list[T], int | None]:
    """Runs a generator in a forked process. Returns what it yielded, and the exit code."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send_all() -> None:
        gc.disable()  # a collection would be charged to whichever solver set it off
        for item in produce():
            sender.send(item)

    child = context.Process(target=send_all)
    child.start()
    sender.close()
    items = []
    try:
        while True:
            items.append(receiver.recv())
    except EOFError:
        child.join()
    return items, child.exitcode


def time_round(solver: Solver, problems: Sequence[Any], limit: float) -> tuple[float, list[float]]:
    calls = [solver.prepare(problem) for problem in problems]
    signal.setitimer(signal.ITIMER_REAL, limit)  # kills the process, even inside compiled code
    for call in calls[: len(calls) // 10]:  # brings the solver's code back into the cache
        call()
    start = time.perf_counter()
    # Only the last answer is kept, since hoarding them all would time the allocator.
    last = collections.deque(map(operator.call, calls), maxlen=1)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, limit)
    answers = [*map(operator.call, calls[:-1]), *last]
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds / len(problems), list(map(solver.score, problems, answers))


def race(ours: Solver, peers: Sequence[Solver], rounds: Sequence[Sequence[Any]]) -> Race:
    """Times each solver on each round of problems. Raises if our own answers are not the best."""
    result = Race(Record(), {peer.name: Record() for peer in peers})
    entrants = [(ours, result.ours), *((peer, result.peers[peer.name]) for peer in peers)]
    turns = [(problems, *entrant) for problems in rounds for entrant in entrants]

    def take_turns() -> Iterator[tuple[float, list[float]]]:
        for problems, solver, record in turns:
            limit = LONGEST_SECONDS if solver is ours else patience(result, len(problems))
            outcome = time_round(solver, problems, limit)
            record.add(*outcome)
            yield outcome

    while turns:
        outcomes, exit_code = in_child(take_turns)
        for outcome in outcomes:
            turns.pop(0)[2].add(*outcome)
        if turns:
            lost = turns[0][2]
            lost.failure = "too slow" if exit_code == -signal.SIGALRM else "crashed"
            turns = [turn for turn in turns if turn[2] is not lost]
    mark_wrong_answers([record for _, record in entrants if not record.failure])
    if result.ours.failure:
        raise RuntimeError(f"{ours.name}: {result.ours.failure}")
    return result


def patience(result: Race, problem_count: int) -> float:
    times = [
        max(peer.seconds)
        for peer in result.peers.values()
        if peer.seconds
        and not peer.failure
        and all(map(is_as_good, peer.scores, result.ours.scores))
    ]
    return min(LONGEST_SECONDS, 1 + PATIENCE * problem_count * min(times, default=math.inf))


def is_as_good(score: float, best: float) -> bool:
    return score < math.inf and score <= best + 1e-11 * max(abs(best), 1)


def mark_wrong_answers(records: list[Record]) -> None:
    best = [min(scores) for scores in zip(*(record.scores for record in records), strict=True)]
    for record in records:
        if not all(map(is_as_good, record.scores, best)):
            record.failure = "wrong"


def extra_megabytes(call: Call) -> float:
    """How far the call raises the process's peak resident memory."""

    def peak() -> float:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e6

    def measure() -> Iterator[float]:
        before = peak()
        call()
        yield peak() - before

    readings, exit_code = in_child(measure)
    if not readings:
        raise RuntimeError(f"the solve ended with exit code {exit_code}")
    return readings[0]
