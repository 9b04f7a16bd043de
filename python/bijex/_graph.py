"""Graphs: every form that match takes, and generate."""

import sys
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._executor import check_seed
from ._inputs import NamedMatrix, is_data_frame, is_sparse

Names = list[Hashable] | None


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph as a list of edges, as read and generate return it.

    edges: one row of two nodes, by position, for each edge. A repeated edge counts once.
    weights: of the edges, or None. Those of a repeated edge add up.
    names: of the nodes, or None.
    """

    node_count: int
    edges: NDArray[np.int64]
    weights: NDArray[np.float64] | None = None
    directed: bool = False
    names: Names = None

    def __repr__(self) -> str:
        kind = "directed edges" if self.directed else "edges"
        return f"Graph({self.node_count} nodes, {len(self.edges)} {kind})"

    def to_scipy(self) -> Any:
        """The adjacency matrix, as a scipy.sparse.csr_array."""
        from scipy.sparse import csr_array

        plain = from_fields(_core.plain_graph(pack(self, "the graph")[0]))
        edges = plain.edges
        weights = np.ones(len(edges)) if plain.weights is None else plain.weights
        if not self.directed:
            mirrored = edges[:, 0] != edges[:, 1]
            edges = np.concatenate([edges, edges[mirrored, ::-1]])
            weights = np.concatenate([weights, weights[mirrored]])
        return csr_array((weights, tuple(edges.T)), shape=(self.node_count,) * 2)


class GraphPair(NamedTuple):
    """What generate returns. Node i of a is node truth[i] of b."""

    a: Graph
    b: Graph
    truth: NDArray[np.int64]


class Rows(np.ndarray[Any, Any]):
    """A file's lines of two or three numbers: edges to match, and a matrix to the other verbs."""


def generate(
    model: Any = "random",
    nodes: int = 50,
    *,
    degree: float = 10,
    noise: float = 0.05,
    blocks: int = 2,
    mixing: float = 0.2,
    seed: int = 0,
) -> GraphPair:
    """Make a graph, a noisy and shuffled copy of it, and the true pairs.

    model: 'random', 'regular' or 'blocks'; or your own graph, in any form that match takes.
    nodes, degree: the size and the mean degree of a model's graph.
    noise: the copy drops each edge with this probability, and gains as many at random.
    blocks, mixing: how many communities there are, and the share of the edges between them.

    >>> a, b, truth = generate("regular", 20, degree=3, noise=0)
    >>> a
    Graph(20 nodes, 30 edges)
    """
    check_seed(seed)
    if isinstance(model, str):
        model = from_fields(_core.generate_graph(model, nodes, degree, blocks, mixing, int(seed)))
    packed, names = pack(model, "the graph")
    a, b, truth = _core.noisy_copy(packed, noise, int(seed))
    return GraphPair(replace(from_fields(a), names=names), from_fields(b), truth)


def from_fields(fields: tuple[Any, ...]) -> Graph:
    """A file's names become ints if they are all written as such."""
    node_count, ends, weights, directed, names = fields
    if names and all(name.isascii() and name.isdigit() and len(name) < 19 for name in names):
        numbers = [int(name) for name in names]
        names = numbers if list(map(str, numbers)) == names else names
    return Graph(node_count, ends.reshape(-1, 2), weights, directed, names)


def is_networkx(graph: Any) -> bool:
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(graph, networkx.Graph)


def pack(graph: Any, name: str) -> tuple[tuple[Any, ...], Names]:
    """What binding/graph.h reads, and the names of the nodes."""
    if is_networkx(graph):
        graph = _from_networkx(graph, name)
    elif isinstance(graph, Rows) and graph.ndim == 2 and len(graph) > graph.shape[1] > 1:
        graph = _from_lines(graph.tolist())
    elif is_data_frame(graph):
        graph = NamedMatrix(graph, list(graph.index), list(graph.columns))
    if isinstance(graph, NamedMatrix):
        rows, cols = (
            None if side is None else list(side) for side in (graph.row_names, graph.col_names)
        )
        if rows is None or cols is None or rows == cols:
            return (graph.values,), rows or cols
        if not is_sparse(graph.values):
            raise ValueError(f"the rows and columns of {name} need the same names, in one order")
        cells = graph.values.tocoo()
        lines = zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True)
        graph = _from_lines((rows[i], cols[j], weight) for i, j, weight in lines)
    if not isinstance(graph, Graph):
        return (graph,), None
    edges = np.asarray(graph.edges)
    if edges.size and (edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu"):
        raise ValueError(f"the edges of {name} must be rows of two whole numbers")
    edges = np.ascontiguousarray(edges, np.int64).reshape(-1, 2)
    weights = None if graph.weights is None else np.array(graph.weights, np.float64).ravel()
    if weights is not None and len(weights) != len(edges):
        raise ValueError(f"{name} has {len(edges)} edges, but {len(weights)} weights")
    if graph.names is not None and len(graph.names) != graph.node_count:
        raise ValueError(f"{name} has {graph.node_count} nodes, but {len(graph.names)} names")
    return (graph.node_count, edges, weights, graph.directed), graph.names


def _from_networkx(graph: Any, name: str) -> Graph:
    positions = {node: k for k, node in enumerate(graph)}
    lines = list(graph.edges(data="weight"))
    edges = np.array([(positions[u], positions[v]) for u, v, _ in lines], np.int64)
    weights = None
    if any(weight is not None for _, _, weight in lines):
        try:
            weights = np.array([1 if w is None else w for _, _, w in lines], np.float64)
        except (TypeError, ValueError):
            raise ValueError(f"the weights of {name} must be numbers") from None
    return Graph(len(positions), edges, weights, graph.is_directed(), list(positions))


def _from_lines(lines: Iterable[Iterable[Any]]) -> Graph:
    """Goes through the reader of files, so that the lines mean what they do to the command."""

    def cell(value: Any) -> str:
        is_whole = isinstance(value, float) and value.is_integer()
        return '"' + str(int(value) if is_whole else value).replace('"', '""') + '"'

    text = "\n".join(["source,target,weight", *(",".join(map(cell, line)) for line in lines)])
    return from_fields(_core.read_graph(np.frombuffer(text.encode(), np.uint8), ".", False))
