"""train: a graph neural network for match or tsp."""

import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from . import _core, _match, _tsp
from ._executor import check_seed
from ._files import Path, write_by_rename
from ._model import Model, contents_of

Range = float | tuple[float, float] | None


class TrainingProgress(NamedTuple):
    """How training stands. `score` is the learning curve's latest, or NaN."""

    step: int
    steps: int
    seconds: float
    seconds_left: float
    loss: float
    score: float


def train(
    task: str,
    examples: Iterable[tuple[Any, ...]] | None = None,
    *,
    preset: str | None = None,
    operators: Iterable[str] | str | None = None,
    layers: int | None = None,
    width: int | None = None,
    rounds: int | None = None,
    model: Model | Path | None = None,
    objective: str = "labels",
    nodes: Range = None,
    graphs: str | None = None,
    degree: Range = None,
    noise: Range = None,
    instances: int | None = None,
    steps: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    cooldown: float | None = None,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Callable[[TrainingProgress], object] | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Model:
    """Train a model for method='gnn'. The same arguments give the same model, bit for bit.

    task: 'match' or 'tsp'.
    examples: solved instances, each (a, b, mapping) or (cities, tour), as match and tsp take and
        give them. Without any, instances are generated.
    preset: 'default' or 'poster'. It fills in each setting that is None.
    operators, layers, width, rounds: the shape of the network.
    model: one to fine-tune, in place of a shape.
    objective: 'labels', or for tsp 'length', which needs no solved tours to learn from.
    nodes, degree, noise: of generated instances, each a number or (low, high).
    graphs: 'random', 'regular' or 'both'.
    instances: for tsp, how many to solve and then reuse.
    cooldown: the last share of the steps, over which the learning rate falls to zero.
    checkpoint: a file that is saved as training goes, resumed from, and removed at the end.
    progress: called about ten times a second. By default a terminal gets a line.
    time_limit: seconds after which the model is returned as it stands.

    >>> model = train("tsp", nodes=20, steps=200)
    >>> model.curve[-1].score < 1.01
    True
    """
    check_seed(seed)
    if operators is not None and not isinstance(operators, str):
        operators = ",".join(operators)
    settings = {
        "task": task or "",
        "preset": preset,
        "operators": operators,
        "layers": layers,
        "width": width,
        "rounds": rounds,
        "objective": objective,
        "nodes": _ends(nodes, "nodes"),
        "graphs": graphs,
        "degree": _ends(degree, "degree"),
        "noise": _ends(noise, "noise"),
        "instances": instances,
        "steps": steps,
        "batch": batch,
        "learning_rate": learning_rate,
        "cooldown": cooldown,
    }
    is_shown = progress is None and sys.stderr is not None and sys.stderr.isatty()
    report = _show if is_shown else progress
    saved = checkpoint if checkpoint is not None and os.path.exists(checkpoint) else None
    try:
        contents = _core.train(
            settings,
            None if examples is None else [_pack(task, k, x) for k, x in enumerate(examples)],
            contents_of(model),
            contents_of(saved),
            report and (lambda *fields: report(TrainingProgress(*fields))),
            None if checkpoint is None else partial(write_by_rename, checkpoint),
            int(seed),
            time_limit,
            threads,
        )
    finally:
        if is_shown:
            sys.stderr.write("\r\033[K")
    trained = Model(contents)
    if checkpoint is not None and not trained.is_checkpoint:
        with contextlib.suppress(FileNotFoundError):
            os.remove(checkpoint)
    return trained


def _ends(given: Any, name: str) -> tuple[float, float] | None:
    if given is None:
        return None
    try:
        low, high = (given, given) if isinstance(given, Real) else given
        return float(low), float(high)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is {given!r}; give a number, or (low, high)") from None


def _pack(task: str, index: int, example: Any) -> tuple[Any, ...]:
    is_match = str(task).lower() == "match"
    try:
        if not isinstance(example, tuple | list) or len(example) != (3 if is_match else 2):
            raise ValueError("give (a, b, mapping)" if is_match else "give (cities, tour)")
        if is_match:
            pair, *names = _match.pose(example[0], example[1])
            count = _match.node_count(pair.a)
            return (
                pair.a,
                pair.b,
                _match.read_mapping(example[2], count, names[0], names[1], "the mapping"),
            )
        posed = _tsp.pose(example[0], None)
        return posed, None, _tsp.read_order(example[1], posed)
    except ValueError as error:
        raise ValueError(f"example {index}: {error}") from None


def _show(now: TrainingProgress) -> None:
    score = "" if math.isnan(now.score) else f"  score {now.score:.4f}"
    minutes, seconds = divmod(round(now.seconds_left), 60)
    sys.stderr.write(
        f"\rstep {now.step} of {now.steps}  loss {now.loss:.4f}{score}"
        f"  {minutes}:{seconds:02} left\033[K"
    )
    sys.stderr.flush()
