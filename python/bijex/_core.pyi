from collections.abc import Hashable, Sequence
from typing import Any, Literal, Self, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._results import NetworkReport

__version__: str

@final
class Assignment:
    @property
    def rows(self) -> NDArray[np.int64]: ...
    @property
    def cols(self) -> NDArray[np.int64]: ...
    @property
    def u(self) -> NDArray[np.float64]: ...
    @property
    def v(self) -> NDArray[np.float64]: ...
    @property
    def unmatched_rows(self) -> NDArray[np.int64]: ...
    @property
    def unmatched_cols(self) -> NDArray[np.int64]: ...
    @property
    def competing_rows(self) -> NDArray[np.int64]: ...
    @property
    def competing_cols(self) -> NDArray[np.int64]: ...
    @property
    def total(self) -> int | float: ...
    @property
    def status(self) -> Literal["optimal", "feasible", "stopped", "unconverged", "infeasible"]: ...
    @property
    def network(self) -> NetworkReport | None: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def pairs(self) -> list[tuple[Any, Any]]: ...
    @property
    def row_names(self) -> Sequence[Hashable] | None: ...
    @property
    def col_names(self) -> Sequence[Hashable] | None: ...
    @classmethod
    def _restore(cls, *state: Any) -> Self: ...

def simd_name() -> Literal["avx512", "avx2", "baseline"]: ...
def assign(
    cost: Any,
    *,
    maximize: bool = False,
    cost_limit: float | None = None,
    method: str = "auto",
    warm_start: Assignment | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    template: str = "fast",
    sigma: float | None = None,
    trace: bool = False,
) -> Assignment: ...
def plot_network(
    cost: Any,
    figure: str = "rate",
    *,
    title: str = "",
    maximize: bool = False,
    cost_limit: float | None = None,
    template: str = "fast",
    sigma: float | None = None,
    time_limit: float | None = None,
) -> str: ...
def soft_assign(
    cost: Any, smoothing: float, maximize: bool, time_limit: float | None
) -> tuple[NDArray[np.float64], str]: ...
def soft_assign_vjp(
    weights: NDArray[np.float64], upstream: NDArray[np.float64], smoothing: float, maximize: bool, /
) -> tuple[NDArray[np.float64], str]: ...
def assign_points(
    x: Any,
    y: Any,
    *,
    metric: str = "sqeuclidean",
    maximize: bool = False,
    cost_limit: float | None = None,
    method: str = "auto",
    warm_start: Assignment | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Assignment: ...
def assign_k_best(
    cost: Any,
    k: int,
    *,
    maximize: bool = False,
    cost_limit: float | None = None,
    method: str = "auto",
    warm_start: Assignment | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[Assignment]: ...
def assign_batch(
    costs: tuple[Any, ...],
    warm_starts: tuple[Assignment | None, ...] | None,
    first_index: int,
    **options: Any,
) -> list[Assignment]: ...
def plan(
    cost: Any,
    task_names: list[str] | None,
    sensor_names: list[str] | None,
    settings: tuple[NDArray[Any] | None, ...],
    change_penalty: float,
    maximize: bool,
    time_limit: float | None,
    threads: int | None,
    claim: tuple[Any, ...] = ...,
    /,
) -> tuple[Any, ...]: ...
def find_names(known: list[str], wanted: list[str], kind: str | None, /) -> NDArray[np.int64]: ...
def reason_name(reason: int, /) -> str: ...
def read_matrix(
    contents: NDArray[np.uint8], format: str, decimal: str | None, /
) -> tuple[Any, ...]: ...
def verify_assignment(
    cost: Any, claim: tuple[Any, ...], **options: Any
) -> tuple[bool, str, int | float, str]: ...
def qap(
    parts: tuple[Any, ...],
    maximize: bool,
    method: str,
    start: NDArray[np.int64] | None,
    seed: int,
    time_limit: float | None,
    threads: int | None,
    faq: tuple[Any, int, float] | None = None,
    target: float | None = None,
    /,
) -> tuple[NDArray[np.int64], int | float, int | float, float, Any, int]: ...
def verify_qap(
    parts: tuple[Any, ...], permutation: NDArray[np.int64], total: tuple[Any, ...] | None, /
) -> tuple[bool, str, int | float, str]: ...
def match(
    posed: tuple[Any, ...],
    method: str,
    model: bytes | None,
    polish: bool,
    start: NDArray[np.int64] | None,
    seed: int,
    time_limit: float | None,
    threads: int | None,
    /,
) -> tuple[NDArray[np.int64], int, NDArray[np.float64], Any, bool, float, str]: ...
def verify_match(
    posed: tuple[Any, ...], mapping: NDArray[np.int64], common_edges: tuple[Any, ...] | None, /
) -> tuple[bool, str, int, str]: ...
def plot_match(
    posed: tuple[Any, ...],
    mapping: NDArray[np.int64],
    confidence: NDArray[np.float64],
    labels: list[str] | None,
    title: str,
    /,
) -> str: ...
def generate_graph(
    model: str, nodes: int, degree: float, blocks: int, mixing: float, seed: int, /
) -> tuple[Any, ...]: ...
def noisy_copy(packed: tuple[Any, ...], noise: float, seed: int, /) -> tuple[Any, ...]: ...
def plain_graph(packed: tuple[Any, ...], /) -> tuple[Any, ...]: ...
def read_graph(
    contents: NDArray[np.uint8], decimal: str | None, directed: bool, /
) -> tuple[Any, ...]: ...
def edge_likeness_of(contents: NDArray[np.uint8], /) -> str | None: ...
def tsp(
    posed: tuple[Any, ...],
    how: tuple[Any, ...],
    seed: int,
    time_limit: float | None,
    threads: int | None,
    /,
) -> tuple[Any, ...]: ...
def builtin_model(name: str, /) -> bytes: ...
def describe_model(contents: bytes, /) -> tuple[Any, ...]: ...
def plot_learning(contents: bytes, title: str, /) -> str: ...
def embed(contents: bytes, graph: tuple[Any, ...], /) -> NDArray[np.float32]: ...
def open_sweep(*packed: Any) -> tuple[bytes, int]: ...
def resume_sweep(csv: bytes, table: tuple[bytes, int], /) -> tuple[bytes, int]: ...
def measure_point(
    model: bytes | None, time_limit: float | None, threads: int | None, point: tuple[bytes, int], /
) -> tuple[bytes, int]: ...
def write_sweep(title: str | None, table: tuple[bytes, int], /) -> str: ...
def train(*packed: Any) -> bytes: ...
def verify_tour(
    posed: tuple[Any, ...], tour: NDArray[np.int64], total: tuple[Any, ...] | None, /
) -> tuple[bool, str, int | float, str]: ...
def tsp_contents_of(contents: NDArray[np.uint8], /) -> str | None: ...
def read_tsp(contents: NDArray[np.uint8], decimal: str | None, /) -> tuple[Any, ...]: ...
def read_tour(contents: NDArray[np.uint8], /) -> NDArray[np.int64]: ...
def write_tour(tour: NDArray[np.int64], /) -> str: ...
def coordinate_of(heading: str, /) -> str | None: ...
def read_qaplib_solution(
    contents: NDArray[np.uint8], facilities: int, /
) -> tuple[NDArray[np.int64], int | float | None]: ...
def linear_sum_assignment(
    cost_matrix: ArrayLike, maximize: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
@overload
def lapjv(
    cost: ArrayLike,
    extend_cost: bool = False,
    cost_limit: float = ...,
    return_cost: Literal[True] = True,
) -> tuple[float, NDArray[np.int32], NDArray[np.int32]]: ...
@overload
def lapjv(
    cost: ArrayLike, extend_cost: bool = False, cost_limit: float = ..., return_cost: bool = ...
) -> tuple[Any, ...]: ...
