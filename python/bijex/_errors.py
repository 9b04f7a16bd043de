"""The exceptions that the extension raises, with labels in their messages where there are any."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from ._core import Assignment
from ._inputs import Labels, Names

if TYPE_CHECKING:
    from ._plan import Plan
    from ._tsp import Tour

# Enough to recognise a group; the exception's attributes hold all of it.
_MOST_LABELS_SHOWN = 8


class InfeasibleError(ValueError):
    """The allowed pairs cannot cover the shorter side, or a plan's required tasks.

    partial: an Assignment with the best of the largest matchings, or the best Plan.
    competing_rows, competing_cols: rows that between them allow only these, fewer, columns; or,
        if rows outnumber columns, columns that allow only these, fewer, rows.

    From tsp, `partial` is the Tour with the fewest forbidden edges found, and nothing competes.
    """

    __module__ = "bijex"

    def __init__(self, message: str, partial: "Assignment | Plan | Tour") -> None:
        super().__init__(message)
        self.partial = partial
        self.competing_rows: Any = getattr(partial, "competing_rows", None)
        self.competing_cols: Any = getattr(partial, "competing_cols", None)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.partial), self.__dict__


def _with_labels(
    message: str, rows: Sequence[int], cols: Sequence[int], names: Names | None
) -> str:
    sides = zip(("row", "column"), (rows, cols), names or (None, None), strict=True)
    places = [
        _list_labels(side, indices, labels)
        for side, indices, labels in sides
        if labels is not None and len(indices) > 0 and not _are_positions(labels)
    ]
    return f"{message} ({'; '.join(places)})" if places else message


def _are_positions(labels: Labels) -> bool:
    return list(labels) == list(range(len(labels)))


def _list_labels(side: str, indices: Sequence[int], labels: Labels) -> str:
    listed = list(labels)
    shown = ", ".join(repr(listed[index]) for index in indices[:_MOST_LABELS_SHOWN])
    rest = ", ..." if len(indices) > _MOST_LABELS_SHOWN else ""
    return f"{side}{'s' if len(indices) > 1 else ''} {shown}{rest}"


def raise_invalid(message: str, row: int, col: int, names: Names | None) -> NoReturn:
    rows, cols = ([index] if index >= 0 else [] for index in (row, col))
    raise ValueError(_with_labels(message, rows, cols, names))


def raise_infeasible(message: str, partial: Assignment) -> NoReturn:
    rows, cols = partial.competing_rows.tolist(), partial.competing_cols.tolist()
    names = (partial.row_names, partial.col_names)
    raise InfeasibleError(_with_labels(message, rows, cols, names), partial)


def raise_for_problem(error: ValueError, index: int) -> NoReturn:
    """Raises `error` again as being about one problem of a batch."""
    error.args = (f"problem {index}: {error}",)
    error.index = index  # type: ignore[attr-defined]
    raise error
