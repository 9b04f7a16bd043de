"""match: graph matching. This module lines up names and packs the small arguments."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._executor import check_seed
from ._files import Path
from ._graph import GraphPair, Names, pack
from ._inputs import NamedMatrix, is_data_frame, is_sparse
from ._model import Model, contents_of

NodePairs = Mapping[Any, Any] | Iterable[Any]


class Matching(NamedTuple):
    """An answer of match.

    mapping: for each node of a, by position, the position of its partner in b, or -1.
    common_edges: the edges of a that the mapping takes to edges of b.
    confidence: for each node of a, the chance that its partner is the right one.
    status: 'optimal' if no mapping can do better. 'stopped' if the time limit cut the work short.
    related: False if the answer is no better than unrelated graphs would give.
    noise: the share of the edges of the sparser graph that the mapping loses.
    found_by: the method that gave the answer.
    """

    mapping: NDArray[np.int64]
    common_edges: int
    confidence: NDArray[np.float64]
    status: Literal["optimal", "feasible", "stopped", "unconverged"]
    related: bool
    noise: float
    found_by: str
    a_names: Names = None
    b_names: Names = None

    @property
    def pairs(self) -> list[tuple[Any, Any]]:
        """A list of (node of a, node of b), by name where a graph has names."""
        return [
            (self.a_names[i] if self.a_names else i, self.b_names[j] if self.b_names else j)
            for i, j in enumerate(self.mapping.tolist())
            if j >= 0
        ]

    def accuracy(self, truth: Any) -> float:
        """The share of the true pairs that were found.

        truth: an array like `mapping`; or a dict or list of pairs, by name where there are names.
        """
        wanted = read_mapping(truth, len(self.mapping), self.a_names, self.b_names, "truth")
        if len(wanted) != len(self.mapping) or not (wanted >= 0).any():
            raise ValueError(f"truth must give partners for the {len(self.mapping)} nodes of a")
        return float(np.mean((wanted == self.mapping)[wanted >= 0]))

    def to_svg(self, a: Any, b: Any, title: str = "") -> str:
        """A picture of the kept and the lost edges, for the graphs that were matched."""
        posed, names, _ = pose(a, b)
        labels = None if names is None else [str(name) for name in names]
        mapping, confidence = np.array(self.mapping, np.int64), np.array(self.confidence, float)
        return _core.plot_match(posed, mapping.ravel(), confidence.ravel(), labels, title)


class Posed(NamedTuple):
    """What binding/match.c reads."""

    a: tuple[Any, ...]
    b: tuple[Any, ...]
    known: NDArray[np.int64]
    similarity: Any


def match(
    a: Any,
    b: Any = None,
    *,
    known: NodePairs | None = None,
    similarity: Any = None,
    method: str = "auto",
    model: Model | Path | None = None,
    polish: bool = False,
    start: Any = None,
    seed: int = 0,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Matching:
    """Pair each node of the smaller graph with one of the other, so that their edges agree.

    a, b: adjacency matrices, dense, scipy.sparse or pandas; networkx graphs; or what read returns.
        An asymmetric matrix is a directed graph. `a` alone may be what generate returns.
    known: pairs (node of a, node of b) to keep, or a dict; by name where a graph has names.
    similarity: nodes of a x nodes of b. A pair earns its entry, where a common edge earns 1.
    method: 'auto', 'gnn', 'lowrank', 'sdp' or 'faq'.
    model: for gnn, a Model or its file in place of the built-in one.
    polish: anneal a named method's answer, as the default always does.
    start: a Matching, a mapping or pairs to polish, in place of a search.
    time_limit: the most seconds to take. Without one, a seed gives the same answer on any number
        of threads.

    >>> path, shuffled = [[0, 1, 0], [1, 0, 2], [0, 2, 0]], [[0, 2, 1], [2, 0, 0], [1, 0, 0]]
    >>> match(path, shuffled).pairs
    [(0, 2), (1, 0), (2, 1)]
    """
    if isinstance(a, GraphPair) == (b is not None):
        raise ValueError("give two graphs, or else what generate returns")
    check_seed(seed)
    if b is None:
        a, b, _ = a
    posed, a_names, b_names = pose(a, b, known, similarity)
    if start is not None:
        start = read_mapping(start, node_count(posed.a), a_names, b_names, "start")
    found = _core.match(
        posed, method, contents_of(model), polish, start, int(seed), time_limit, threads
    )
    return Matching(*found, a_names, b_names)


def pose(
    a: Any, b: Any, known: NodePairs | None = None, similarity: Any = None
) -> tuple[Posed, Names, Names]:
    (first, a_names), (second, b_names) = pack(a, "a"), pack(b, "b")
    pairs = _index_pairs(() if known is None else known, a_names, b_names, "known")
    if is_data_frame(similarity):
        similarity = NamedMatrix(similarity, list(similarity.index), list(similarity.columns))
    if isinstance(similarity, NamedMatrix):
        similarity = _arrange(similarity, a_names, b_names, (node_count(first), node_count(second)))
    return Posed(first, second, pairs, similarity), a_names, b_names


def node_count(packed: tuple[Any, ...]) -> int:
    return int(packed[0] if len(packed) > 1 else np.shape(packed[0])[0])


def read_mapping(
    answer: Any, count: int, a_names: Names, b_names: Names, name: str
) -> NDArray[np.int64]:
    """Names are trusted over positions, as they survive a reordering of the graphs."""
    if isinstance(answer, Matching):
        is_named = bool(answer.a_names) == bool(a_names) and bool(answer.b_names) == bool(b_names)
        answer = answer.pairs if is_named and (a_names or b_names) else answer.mapping
    elif isinstance(answer, Mapping) and isinstance(answer.get("mapping"), list | np.ndarray):
        answer = answer["pairs"] if "pairs" in answer and a_names else answer["mapping"]
    if not isinstance(answer, Mapping):
        answer = list(answer)
        if all(isinstance(entry, Integral) for entry in answer):
            return np.array(answer, np.int64)
    pairs = _index_pairs(answer, a_names, b_names, name)
    if len(set(pairs[:, 0].tolist()) & set(range(count))) < len(pairs):
        raise ValueError(f"{name} repeats a node of a, or has one that a lacks")
    mapping = np.full(count, -1, np.int64)
    mapping[pairs[:, 0]] = pairs[:, 1]
    return mapping


def _positions(labels: Iterable[Any], names: Names, side: str, name: str) -> list[int]:
    """The command's JSON and tables write numbered nodes as text, so that is taken too."""
    places: dict[Hashable, int] = {str(x): k for k, x in enumerate(names or ()) if type(x) is int}
    places.update((label, k) for k, label in enumerate(names or ()))
    found = []
    for k, label in enumerate(labels):
        if names is None and isinstance(label, Integral) and int(label).bit_length() < 64:
            found.append(int(label))
        elif isinstance(label, Hashable) and label in places:
            found.append(places[label])
        else:
            raise ValueError(f"entry {k} of {name} has {label!r}, which is not a node of {side}")
    return found


def _index_pairs(pairs: Any, a_names: Names, b_names: Names, name: str) -> NDArray[np.int64]:
    try:
        listed = [(u, v) for u, v in (pairs.items() if hasattr(pairs, "items") else pairs)]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold pairs (node of a, node of b)") from None
    if not listed:
        return np.empty((0, 2), np.int64)
    firsts, seconds = zip(*listed, strict=True)
    sides = _positions(firsts, a_names, "a", name), _positions(seconds, b_names, "b", name)
    return np.array(list(zip(*sides, strict=True)), np.int64)


def _arrange(matrix: NamedMatrix, a_names: Names, b_names: Names, shape: tuple[int, int]) -> Any:
    """The values in the order of the nodes. Pairs that the matrix lacks get 0."""
    from scipy.sparse import coo_array

    cells = coo_array(matrix.values if is_sparse(matrix.values) else np.ma.filled(matrix.values, 0))
    rows, cols = (
        np.arange(size)
        if labels is None
        else np.array(_positions(labels, names, side, "similarity"))
        for labels, names, side, size in zip(
            (matrix.row_names, matrix.col_names), (a_names, b_names), "ab", cells.shape, strict=True
        )
    )
    return coo_array((cells.data, (rows[cells.row], cols[cells.col])), shape=shape)
