"""The parts of the result types that are easier to write in Python."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._core import Assignment
from ._inputs import Labels

# Keeps a repr to about one line.
_MOST_PAIRS_SHOWN = 6


class NetworkReport(NamedTuple):
    """How the residual network reached its answer."""

    passes: int
    layers: int
    """Of the first pass."""
    second_pass_layers: int
    decided: float
    """The share of the shorter side that the first pass settled."""
    soft_cost: float
    """The costs, weighted by the first pass's outputs."""
    gap: float
    """The most by which the total can miss the optimum; inf if it has not converged."""


def _label(indices: NDArray[np.int64], labels: Labels | None) -> list[Any]:
    if labels is None:
        return list(indices.tolist())
    listed = list(labels)
    return [listed[index] for index in indices.tolist()]


def list_pairs(answer: Assignment, most: int | None = None) -> list[tuple[Hashable, Hashable]]:
    rows = _label(answer.rows[:most], answer.row_names)
    cols = _label(answer.cols[:most], answer.col_names)
    return list(zip(rows, cols, strict=True))


def describe_pairs(first_pairs: list[tuple[Hashable, Hashable]], count: int) -> str:
    pairs = [repr(pair) for pair in first_pairs[:_MOST_PAIRS_SHOWN]]
    if count > len(pairs):
        pairs.append(f"... {count - len(pairs)} more")
    return f"[{', '.join(pairs)}]"


def describe_assignment(answer: Assignment) -> str:
    return (
        f"Assignment(status={answer.status!r}, total={answer.total!r}, shape={answer.shape}, "
        f"pairs={describe_pairs(list_pairs(answer, _MOST_PAIRS_SHOWN), len(answer.rows))})"
    )
