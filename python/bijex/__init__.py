"""Finds the best one-to-one pairing.

>>> import bijex
>>> answer = bijex.assign([[4, 1, 3], [2, 0, 5], [3, 2, 2]])
>>> answer.pairs, answer.total
([(0, 1), (1, 0), (2, 2)], 5)

bijex.scipy and bijex.lap hold replacements for those packages' solvers.
"""

# Left out of __all__, where they would hide the packages that they stand in for.
from . import lap as lap
from . import scipy as scipy
from ._batch import assign_batch
from ._core import (
    Assignment,
    __version__,
    assign,
    assign_k_best,
    assign_points,
    plot_network,
    simd_name,
)
from ._errors import InfeasibleError
from ._graph import Graph, GraphPair, generate
from ._inputs import NamedMatrix
from ._match import Matching, match
from ._model import CurvePoint, Model
from ._plan import Plan, plan
from ._qap import Placement, QapProblem, qap
from ._read import read
from ._results import NetworkReport
from ._soft import soft_assign, soft_assign_vjp
from ._sweep import Sweep, SweepRow, sweep
from ._train import TrainingProgress, train
from ._tsp import Tour, TspProblem, tsp
from ._verify import Verdict, verify

__all__ = [
    "Assignment",
    "CurvePoint",
    "Graph",
    "GraphPair",
    "InfeasibleError",
    "Matching",
    "Model",
    "NamedMatrix",
    "NetworkReport",
    "Placement",
    "Plan",
    "QapProblem",
    "Sweep",
    "SweepRow",
    "Tour",
    "TrainingProgress",
    "TspProblem",
    "Verdict",
    "__version__",
    "assign",
    "assign_batch",
    "assign_k_best",
    "assign_points",
    "generate",
    "match",
    "plan",
    "plot_network",
    "qap",
    "read",
    "simd_name",
    "soft_assign",
    "soft_assign_vjp",
    "sweep",
    "train",
    "tsp",
    "verify",
]
