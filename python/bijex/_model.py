"""Model: a trained graph neural network, held as the bytes of its file."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._files import Path, read_bytes, write_by_rename
from ._graph import pack


class CurvePoint(NamedTuple):
    """A point of a learning curve."""

    step: int
    loss: float
    score: float
    """On held-out instances: the share of nodes matched rightly, or tour length over the best."""


class Model:
    """A graph neural network for method='gnn', from a safetensors file or its bytes.

    Where there is no such file, a name gives a built-in model: 'match', 'tsp', 'poster-random',
    'poster-regular' or 'poster-tsp'. Raises ValueError if the file is damaged or not a model.

    command: the `bijex train` that makes it.
    curve: its learning curve.
    is_checkpoint: whether its training was stopped before the last step.
    """

    def __init__(self, source: Path | bytes) -> None:
        try:
            self._contents = source if isinstance(source, bytes) else _load(source)
            facts = _core.describe_model(self._contents)
        except ValueError as error:
            if isinstance(source, bytes):
                raise
            raise ValueError(f"{os.fspath(source)}: {error}") from None
        self.task, self.preset, operators, self.layers, self.width, self.rounds = facts[:6]
        self.parameters, self.command, curve, self.is_checkpoint = facts[6:]
        self.operators = operators.split(",")
        self.curve = [CurvePoint(*point) for point in curve]

    def embed(self, graph: Any) -> NDArray[np.float32]:
        """A row for each node of a graph, in any form that match takes."""
        return _core.embed(self._contents, pack(graph, "the graph")[0]).reshape(-1, self.width)

    def save(self, path: Path) -> None:
        """Write the safetensors file, whole or not at all."""
        write_by_rename(path, self._contents)

    def plot(self, title: str = "Learning curve") -> str:
        """The learning curve, as SVG."""
        return _core.plot_learning(self._contents, title)

    def __bytes__(self) -> bytes:
        return self._contents

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._contents == other._contents

    def __hash__(self) -> int:
        return hash(self._contents)

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self._contents,)

    def __repr__(self) -> str:
        return (
            f"Model(task={self.task!r}, preset={self.preset!r}, layers={self.layers}, "
            f"width={self.width}, rounds={self.rounds}, parameters={self.parameters})"
        )


def contents_of(model: Model | Path | None) -> bytes | None:
    """What the binding takes for a `model` argument."""
    if model is None:
        return None
    return bytes(model if isinstance(model, Model) else Model(model))


def _load(source: Path) -> bytes:
    if isinstance(source, str) and not {".", os.sep} & set(source) and not os.path.exists(source):
        return _core.builtin_model(source)
    return read_bytes(source).tobytes()
