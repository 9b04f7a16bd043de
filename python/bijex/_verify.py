"""verify: checks an answer from any solver."""

import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._graph import GraphPair
from ._match import Matching, node_count, read_mapping
from ._match import pose as pose_match
from ._plan import Plan
from ._plan_inputs import pose_plan, read_pairs
from ._qap import QapProblem, prepare, read_permutation
from ._read import read, read_qaplib_solution
from ._tsp import Tour, TspProblem, pose, read_order


class Verdict(NamedTuple):
    """What verify found. It is true if the answer is accepted.

    finding: 'optimal', 'best_partial' or 'feasible', which are accepted; or 'bad_pair',
        'wrong_total', 'incomplete', 'suboptimal' or 'stopped'.
    total: the sum of the pairs' costs, recomputed.
    message: the finding in words.
    """

    accepted: bool
    finding: str
    total: int | float
    message: str

    def __bool__(self) -> bool:
        return self.accepted


class _Claim(NamedTuple):
    rows: NDArray[np.int64]
    cols: NDArray[np.int64]
    total: tuple[float, bool, int, int] | None  # the fields of a bjx_total
    u: NDArray[np.float64] | None
    v: NDArray[np.float64] | None


def verify(
    problem: Any,
    answer: Any,
    *,
    maximize: bool = False,
    cost_limit: float | None = None,
    time_limit: float | None = None,
    **route: Any,
) -> Verdict:
    """Check that an answer is allowed and optimal, with code that the solvers do not share.

    problem, maximize, cost_limit: as given to assign.
    answer: an Assignment; a pair (rows, cols), as SciPy returns; or a mapping with `rows` and
        `cols`, and perhaps `total`, `u` and `v`, as the command's --json prints.

    For a Plan, or any form of one that `previous` takes, give the settings that plan was given.

    For a QapProblem, the answer is a Placement, a permutation, a mapping with `permutation` and
    perhaps `total`, or the path of a QAPLIB solution. Whether it is the best is not checked.

    For a problem of tsp, the answer is a Tour or a mapping with `tour`; for a TspProblem, also a
    list of cities or the path of a TSPLIB tour. Give `latlon`, `start`, `end` and `fixed_edges` as
    they were given to tsp. Whether it is the shortest is not checked.

    For two graphs (a, b), the answer is a Matching or a mapping with `mapping` and perhaps
    `common_edges`, which the Verdict's total counts. Give `known` as it was given to match.

    A wrong answer gives a false Verdict. Only malformed input raises ValueError.

    >>> verify([[1, 2], [3, 5]], ([0, 1], [0, 1])).finding
    'suboptimal'
    """
    has_mapping = isinstance(answer, Mapping) and "mapping" in answer
    if has_mapping or isinstance(answer, Matching) or isinstance(problem, GraphPair):
        return _verify_matching(problem, answer, **route)
    is_plan = isinstance(answer, Plan) or (isinstance(answer, Mapping) and "shortfalls" in answer)
    if is_plan or route.keys() & (pose_plan.__kwdefaults__ or ()):
        return _verify_plan(problem, answer, time_limit, maximize=maximize, **route)
    has_tour = isinstance(answer, Tour) or (isinstance(answer, Mapping) and "tour" in answer)
    if has_tour or route or isinstance(problem, TspProblem):
        return _verify_tour(problem, answer, **route)
    if isinstance(problem, QapProblem):
        return _verify_placement(problem, answer)
    claim = _read_claim(_fields_of(answer))
    return Verdict(
        *_core.verify_assignment(
            problem, claim, maximize=maximize, cost_limit=cost_limit, time_limit=time_limit
        )
    )


def _verify_plan(problem: Any, answer: Any, time_limit: float | None, **settings: Any) -> Verdict:
    posed = pose_plan(problem, **settings)
    rows, cols, _ = read_pairs(answer, posed.tasks, posed.sensors)
    return Verdict(*_core.plan(*posed.arguments, time_limit, None, (rows, cols, _total_of(answer))))


def _verify_placement(problem: QapProblem, answer: Any) -> Verdict:
    prepared = prepare(problem)
    if isinstance(answer, str | os.PathLike):
        answer = read_qaplib_solution(answer, np.shape(prepared.parts[0])[0])
    permutation = read_permutation(answer, prepared, "the answer")
    return Verdict(*_core.verify_qap(prepared.parts, permutation, _total_of(answer)))


def _verify_matching(graphs: Any, answer: Any, known: Any = None) -> Verdict:
    if not isinstance(graphs, GraphPair) and not (
        isinstance(graphs, tuple | list) and len(graphs) == 2
    ):
        raise ValueError("a matching is checked against its two graphs; give them as (a, b)")
    posed, a_names, b_names = pose_match(graphs[0], graphs[1], known)
    mapping = read_mapping(answer, node_count(posed.a), a_names, b_names, "the answer")
    return Verdict(*_core.verify_match(posed, mapping, _total_of(answer, "common_edges")))


def _verify_tour(problem: Any, answer: Any, latlon: bool = False, **route: Any) -> Verdict:
    posed = pose(problem, "latlon" if latlon else None, **route)
    if isinstance(answer, str | os.PathLike):
        answer = read(answer)
    return Verdict(*_core.verify_tour(posed, read_order(answer, posed), _total_of(answer)))


def _total_of(answer: Any, field: str = "total") -> tuple[float, bool, int, int] | None:
    is_mapping = isinstance(answer, Mapping)
    return _split_total(answer.get(field) if is_mapping else getattr(answer, field, None))


def _fields_of(answer: Any) -> Mapping[str, Any]:
    if isinstance(answer, Mapping):
        return answer
    if isinstance(answer, tuple | list) and len(answer) == 2:
        return {"rows": answer[0], "cols": answer[1]}
    return {field: getattr(answer, field, None) for field in _Claim._fields}


def _read_claim(fields: Mapping[str, Any]) -> _Claim:
    rows, cols = _read_indices(fields, "rows"), _read_indices(fields, "cols")
    if len(rows) != len(cols):
        raise ValueError(f"the answer has {len(rows)} rows but {len(cols)} cols")
    u, v = (
        None if fields.get(side) is None else np.array(fields[side], np.float64).ravel()
        for side in "uv"
    )
    return _Claim(rows, cols, _split_total(fields.get("total")), u, v)


def _read_indices(fields: Mapping[str, Any], name: str) -> NDArray[np.int64]:
    if fields.get(name) is None:
        raise ValueError(f"the answer has no {name}; give an Assignment or a pair (rows, cols)")
    indices = np.asarray(fields[name])
    if indices.ndim != 1 or (indices.size > 0 and indices.dtype.kind not in "iu"):
        raise ValueError(f"the answer's {name} must be a flat list of whole numbers")
    return indices.astype(np.int64)


def _split_total(total: Any) -> tuple[float, bool, int, int] | None:
    if total is None:
        return None
    if isinstance(total, Integral) and int(total).bit_length() < 128:
        high, low = divmod(int(total), 2**64)
        return float(total), True, high, low
    try:
        return float(total), False, 0, 0
    except (TypeError, ValueError, OverflowError):
        raise ValueError("the answer's total must be a number that fits a float") from None
