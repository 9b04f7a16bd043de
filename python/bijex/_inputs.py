"""Unwraps every input that the extension does not read itself.

SciPy, pandas and PyTorch are never imported here: whoever holds their objects has done that.
"""

import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Labels = Sequence[Hashable]
Names = tuple[Labels | None, Labels | None]


class NamedMatrix:
    """A matrix, of any kind that assign takes, with labels for its rows, its columns or both."""

    def __init__(
        self, values: Any, row_names: Labels | None = None, col_names: Labels | None = None
    ) -> None:
        self.values = values
        self.row_names = row_names
        self.col_names = col_names

    def __repr__(self) -> str:
        return f"NamedMatrix({self.values!r}, {self.row_names!r}, {self.col_names!r})"


class SparseLayout(NamedTuple):
    shape: tuple[int, int]
    by_columns: bool
    offsets: NDArray[Any]
    indices: NDArray[Any]


class Parts(NamedTuple):
    """What binding/matrix.c reads. An array in `values` casts safely to float64."""

    values: NDArray[Any] | list[list[Any]]
    mask: NDArray[np.bool_] | None = None
    layout: SparseLayout | None = None
    names: Names | None = None


def unwrap(matrix: Any, name: str, forbidding: float) -> Parts | NDArray[Any]:
    """`name` is the argument's, for messages; `forbidding` is the value that forbids a pair."""
    # Training loops pass many small tensors, which need nothing more than this.
    if is_tensor(matrix):
        matrix = tensor_to_array(matrix)
        if matrix.ndim == 2 and matrix.dtype.kind in "fiub":
            return np.asarray(matrix)
    return _find_parts(matrix, name, forbidding)


def _find_parts(matrix: Any, name: str, forbidding: float) -> Parts:
    if is_tensor(matrix):
        matrix = tensor_to_array(matrix)
    if is_sparse(matrix):
        return _unwrap_sparse(matrix, name)
    if is_data_frame(matrix):
        matrix = NamedMatrix(_frame_to_array(matrix), matrix.index, matrix.columns)
    if isinstance(matrix, NamedMatrix):
        return _unwrap_named(matrix, name, forbidding)
    if isinstance(matrix, list | tuple):
        matrix = _stack_rows(matrix, name)
    return _unwrap_array(np.asanyarray(matrix), name, forbidding)


def point_names(x_names: Names | None, y_names: Names | None) -> Names:
    """The labels of an answer whose rows are the rows of x, and whose columns are those of y."""
    return (x_names[0] if x_names else None, y_names[0] if y_names else None)


def is_tensor(matrix: Any) -> bool:
    return hasattr(type(matrix), "detach") and hasattr(type(matrix), "numpy")


def is_sparse(matrix: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(matrix)


def is_data_frame(matrix: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(matrix, pandas.DataFrame)


def tensor_to_array(tensor: Any) -> NDArray[Any]:
    tensor = tensor.detach().cpu()
    # NumPy lacks these types; float32 holds their values exactly.
    if str(tensor.dtype).startswith(("torch.bfloat16", "torch.float8")):
        tensor = tensor.float()
    array: NDArray[Any] = tensor.numpy()
    return array


def _rounds_integers(parts: Sequence[Any], joined: NDArray[Any]) -> bool:
    """Whether joining arrays of these dtypes made floats of integers, as int64 with uint64 does."""
    return joined.dtype.kind == "f" and all(dtype.kind in "biu" for dtype in parts)


def _frame_to_array(frame: Any) -> NDArray[Any]:
    values: NDArray[Any] = frame.to_numpy()
    if _rounds_integers(frame.dtypes, values):
        values = frame.astype(object).to_numpy()
    return values


def _stack_rows(rows: Sequence[Any], name: str) -> NDArray[Any]:
    arrays = [tensor_to_array(row) if is_tensor(row) else _row_to_array(row) for row in rows]
    for index, row in enumerate(arrays):
        if row.shape != arrays[0].shape:
            raise ValueError(
                f"row {index} of {name} has shape {row.shape}, but row 0 has {arrays[0].shape}"
            )
    if not arrays:
        return np.empty((0, 0))
    stack = np.ma.stack if any(hasattr(row, "mask") for row in arrays) else np.stack
    values: NDArray[Any] = stack(arrays)
    if _rounds_integers([row.dtype for row in arrays], values):
        values = stack([row.astype(object) for row in arrays])
    return values


def _row_to_array(row: Any) -> NDArray[Any]:
    return np.asanyarray(row, dtype=object if isinstance(row, list | tuple) else None)


def shape_of(parts: Parts) -> tuple[int, ...]:
    if isinstance(parts.values, list):
        return len(parts.values), len(parts.values[0])
    return parts.layout.shape if parts.layout else parts.values.shape


def _unwrap_named(matrix: NamedMatrix, name: str, forbidding: float) -> Parts:
    parts = _find_parts(matrix.values, name, forbidding)
    names = (matrix.row_names, matrix.col_names)
    for side, labels, count in zip(("row", "column"), names, shape_of(parts), strict=True):
        if labels is not None and len(labels) != count:
            raise ValueError(f"{name} has {count} {side}s, but {len(labels)} {side} names")
    return parts._replace(names=names)


def _check_two_dimensions(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        hint = "; assign_batch takes a stack of them" if len(shape) == 3 and name == "cost" else ""
        raise ValueError(f"{name} has shape {shape}, but must be a 2-D matrix{hint}")


def _as_real(values: NDArray[Any], name: str) -> NDArray[Any]:
    if np.can_cast(values.dtype, np.float64):
        return values
    if values.dtype.kind != "f":
        raise ValueError(f"{name} holds {values.dtype} values; give real numbers")
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float64)
    except FloatingPointError:
        raise ValueError(f"{name} holds values too large for float64; scale them down") from None


def _unwrap_array(array: NDArray[Any], name: str, forbidding: float) -> Parts:
    if array.shape == (0,):
        return Parts(np.empty((0, 0)))
    if array.ndim == 0 and array.dtype.kind in "OSU":
        kind = type(array.item()).__name__
        hint = "; bijex.read reads a file" if kind == "str" or "Path" in kind else ""
        raise ValueError(f"{name} is of type {kind}, but must be a 2-D matrix{hint}")
    _check_two_dimensions(array.shape, name)
    values, mask = np.asarray(array), None
    # Only a subclass can be masked, and np.ma is slow to import.
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        mask = np.ma.getmaskarray(array)
    if values.dtype.kind != "O":
        return Parts(_as_real(values, name), mask)
    if values.size == 0:
        return Parts(np.empty(values.shape))
    return Parts((values if mask is None else np.where(mask, forbidding, values)).tolist())


def _diagonals_to_csr(matrix: Any) -> Any:
    """SciPy's own conversion drops stored zeros, so it is given each entry's position instead."""
    positions = np.arange(1, matrix.data.size + 1).reshape(matrix.data.shape)
    converted = type(matrix)((positions, matrix.offsets), shape=matrix.shape).tocsr()
    converted.data = matrix.data.ravel()[converted.data - 1]
    return converted


def compress(matrix: Any) -> Any:
    """The matrix in CSR or CSC without repeated entries: itself if it is so, or else a copy."""
    if matrix.format == "dia":
        return _diagonals_to_csr(matrix)
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _unwrap_sparse(matrix: Any, name: str) -> Parts:
    _check_two_dimensions(matrix.shape, name)
    matrix = compress(matrix)
    by_columns = matrix.format == "csc"
    offsets, indices, values = matrix.indptr, matrix.indices, matrix.data
    lines = matrix.shape[1 if by_columns else 0]
    if len(offsets) != lines + 1 or offsets.max() > min(len(indices), len(values)):
        raise ValueError(f"the indptr of {name} does not fit its shape, indices and data")
    layout = SparseLayout(matrix.shape, by_columns, offsets, indices)
    return Parts(_as_real(values, name), layout=layout)
