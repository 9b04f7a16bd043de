import numpy as np
import pytest
from scipy.optimize import minimize

import bijex

SHAPES = [(1, 1), (5, 5), (4, 7), (7, 4)]


@pytest.mark.parametrize("shape", SHAPES)
def test_weights_solve_the_quadratic_program(rng, shape):
    cost = rng.random(shape)
    short_axis = int(shape[0] <= shape[1])
    reference = minimize(
        lambda x: cost.ravel() @ x + 0.25 * x @ x,
        np.zeros(cost.size),
        bounds=[(0, None)] * cost.size,
        constraints=[
            {"type": "eq", "fun": lambda x: x.reshape(shape).sum(short_axis) - 1},
            {"type": "ineq", "fun": lambda x: 1 + 1e-12 - x.reshape(shape).sum(1 - short_axis)},
        ],
        tol=1e-14,
    )
    assert bijex.soft_assign(cost, smoothing=0.5).ravel() == pytest.approx(reference.x, abs=1e-5)


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_gradient_matches_finite_differences(rng, shape, maximize):
    cost, upstream = rng.random((2, *shape))
    if min(shape) > 1:
        cost[0, 1] = -np.inf if maximize else np.inf
    options = {"smoothing": 0.6, "maximize": maximize}
    gradient = bijex.soft_assign_vjp(bijex.soft_assign(cost, **options), upstream, **options)
    for cell in np.ndindex(shape):
        step = np.zeros(shape)
        step[cell] = 1e-5
        change = bijex.soft_assign(cost + step, **options) - bijex.soft_assign(
            cost - step, **options
        )
        assert gradient[cell] == pytest.approx((change * upstream).sum() / 2e-5, abs=1e-4)
    assert min(shape) == 1 or np.abs(gradient).max() > 0.01


def test_little_smoothing_gives_the_assignment(rng):
    cost = rng.random((30, 30))
    weights = bijex.soft_assign(np.asfortranarray(cost), smoothing=1e-5)
    assert weights == pytest.approx(np.eye(30)[bijex.assign(cost).cols], abs=1e-7)


def test_bad_input():
    with pytest.raises(ValueError, match="smoothing is 0"):
        bijex.soft_assign([[1]], smoothing=0)
    with pytest.raises(ValueError, match="row 0, column 1 is NaN"):
        bijex.soft_assign([[1, np.nan]])
    with pytest.raises(bijex.InfeasibleError):
        bijex.soft_assign([[1, np.inf], [2, np.inf]])
    with pytest.raises(ValueError, match="one shape"):
        bijex.soft_assign_vjp(np.eye(2), np.eye(3))
