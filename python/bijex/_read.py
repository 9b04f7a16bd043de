"""read: a problem from any file that the command takes."""

import contextlib
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._files import read_bytes
from ._graph import Rows, from_fields
from ._inputs import NamedMatrix
from ._model import Model
from ._qap import QapProblem
from ._tsp import from_file

# Fewer lines that are not a matrix are likelier to be one with a mistake than a list of edges.
_LEAST_GUESSED_EDGES = 8


class _MatrixFile(NamedTuple):
    format: str
    values: NDArray[Any]
    shape: tuple[int, ...]
    by_columns: bool
    forbidden: NDArray[np.bool_] | None
    offsets: NDArray[np.int64] | None
    indices: NDArray[np.int64] | None
    infinity: float  # 0 unless a forbidden cell was written as one
    row_names: list[str] | None
    col_names: list[str] | None


def read(
    path: str | os.PathLike[str],
    *,
    format: str = "auto",
    decimal: str | None = None,
    encoding: str | None = None,
    directed: bool = False,
) -> Any:
    """Read a problem from a file, which may be compressed with gzip.

    format: 'table', 'plain', 'orlib', 'orlib-sparse', 'qaplib', 'mtx', 'npy' or 'edges'; by
        default the contents tell.
    decimal: '.' or ',', for text whose contents leave that open.
    encoding: of text that is not UTF-8, such as 'cp1252'.
    directed: the file is a list of edges, each from its first node to its second.

    Returns an array or a scipy.sparse.csr_array for assign, or a 3-D array for assign_batch.
    A table with names gives a NamedMatrix, for assign or plan. QAPLIB gives a QapProblem.
    tsp takes the TspProblem or NamedMatrix of a TSPLIB file or a table of places. A TSPLIB tour
    gives its cities, counted from 0. match takes what a list of edges gives, which is a Graph
    unless its lines could also be costs. A safetensors file gives a Model.
    Raises ValueError, with the file and the line, if the contents are not a problem.
    """
    try:
        contents = read_bytes(path)
        if contents[7:9].tobytes() == b"\0{":  # The end of a length, and the start of a header.
            return Model(contents.tobytes())
        if encoding is not None:
            contents = np.frombuffer(bytearray(str(contents.data, encoding), "utf-8"), np.uint8)
        if format == "auto" and (cities := _read_cities(contents, decimal)) is not None:
            return cities
        likeness = _core.edge_likeness_of(contents) if format == "auto" else None
        if directed or format == "edges" or likeness == "surely":
            return from_fields(_core.read_graph(contents, decimal, directed))
        try:
            file = _MatrixFile(*_core.read_matrix(contents, format, decimal))
        except ValueError:
            if likeness == "maybe":
                with contextlib.suppress(ValueError):
                    graph = from_fields(_core.read_graph(contents, decimal, False))
                    if len(graph.edges) >= _LEAST_GUESSED_EDGES:
                        return graph
            raise
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    values = _as_dense(file) if file.offsets is None else _as_sparse(file)
    if file.format == "qaplib":
        return QapProblem(*values)
    if likeness == "maybe" and file.format == "plain" and _could_be_edges(values):
        return values.view(Rows)
    return values if file.row_names is None else NamedMatrix(values, file.row_names, file.col_names)


def _could_be_edges(values: NDArray[Any]) -> bool:
    is_long = type(values) is np.ndarray and len(values) > values.shape[1] > 1
    return (
        is_long
        and values.dtype.kind != "O"
        and bool((values[:, :2] == values[:, :2].round()).all())
    )


def _read_cities(contents: NDArray[np.uint8], decimal: str | None) -> Any:
    """None for a table of names, x and y alone: those may be costs, and tsp takes it as it is."""
    kind = _core.tsp_contents_of(contents)
    if kind == "places":
        with contextlib.suppress(ValueError):
            headings = _MatrixFile(*_core.read_matrix(contents, "auto", decimal)).col_names
            if headings and {name.lower() for name in headings} <= set("xyz"):
                return None
    if kind == "tour":
        return _core.read_tour(contents)
    return from_file(_core.read_tsp(contents, decimal)) if kind else None


def read_qaplib_solution(path: str | os.PathLike[str], facilities: int) -> dict[str, Any]:
    try:
        permutation, total = _core.read_qaplib_solution(read_bytes(path), facilities)
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    return {"permutation": permutation, "total": total}


def _as_dense(file: _MatrixFile) -> NDArray[Any]:
    values = file.values
    if file.forbidden is not None and file.infinity:
        # A mask would lose the infinity's sign. Objects keep that, and integers exact.
        values = values if values.dtype.kind == "f" else values.astype(object)
        values[file.forbidden] = file.infinity
    elif file.forbidden is not None:
        values = np.ma.array(values, mask=file.forbidden)
    if not file.by_columns:
        return values.reshape(file.shape)
    *stack, rows, cols = file.shape
    return values.reshape(*stack, cols, rows).swapaxes(-1, -2)


def _as_sparse(file: _MatrixFile) -> Any:
    from scipy.sparse import csr_array

    assert file.offsets is not None
    values, offsets = file.values, file.offsets
    indices = np.empty(0, np.int64) if file.indices is None else file.indices
    if file.forbidden is not None:
        kept = np.flatnonzero(~file.forbidden)
        values, indices, offsets = values[kept], indices[kept], np.searchsorted(kept, offsets)
    return csr_array((values, indices, offsets), shape=file.shape)
