"""Planning problems that use every option, and their optima from a linear program."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, kron, vstack

import bijex

SPREADS = [2, 10, 1000]


def random_problem(rng, tasks, sensors, *, single=False, blanks=(0, 0.2, 0.8)):
    """Whole costs and a dict of keywords. `single` keeps capacities and demands to 1."""
    spread = rng.choice(SPREADS)
    cost = rng.integers(-spread // 4, spread, (tasks, sensors)) + rng.integers(spread, size=sensors)
    cost = np.where(rng.random(cost.shape) < rng.choice(blanks), np.nan, cost)
    most = 2 if single else rng.choice([3, 3 * tasks // max(sensors, 1) + 2])
    kept = np.flatnonzero(rng.random(cost.size) < 1 / max(sensors, 1))
    options = {
        "capacity": rng.integers(most, size=sensors),
        "available": rng.random(sensors) < 0.85,
        "demand": rng.integers(2 if single else 4, size=tasks),
        "required": rng.random(tasks) < rng.choice([0.05, 0.5]),
        "skip_cost": np.where(rng.random(tasks) < 0.7, rng.integers(spread, size=tasks), np.inf),
        "after": np.where(rng.random(tasks) < 0.1, rng.integers(np.arange(tasks) + 1) - 1, -1),
        "previous": np.divmod(kept, max(sensors, 1)),
        "change_penalty": rng.integers(spread),
        "maximize": True,
    }
    return cost, {name: value for name, value in options.items() if rng.random() < 0.6}


def solve(cost, **options):
    try:
        return bijex.plan(cost, **options)
    except bijex.InfeasibleError as error:
        return error.partial


class Program:
    """The aims of a plan, most important first, each as a cost for every pair."""

    def __init__(self, cost, options):
        tasks, sensors = cost.shape

        def setting(name, default, count):
            return np.broadcast_to(options.get(name, default), count)

        self.capacity = setting("capacity", 1, sensors) * setting("available", True, sensors)
        self.demand = setting("demand", 1, tasks) * (setting("after", -1, tasks) < 0)
        self.required = setting("required", False, tasks)
        self.allowed = np.isfinite(cost)
        skip = np.where(self.required, np.inf, setting("skip_cost", np.inf, tasks))[:, None]
        kept = np.zeros(cost.shape)
        if "previous" in options:
            kept[options["previous"]] = 1
        spent = np.where(self.allowed, -cost if options.get("maximize") else cost, 0)
        spent = spent - options.get("change_penalty", 0) * kept - np.nan_to_num(skip, posinf=0)
        served = -np.ones(cost.shape)
        self.aims = [served * self.required[:, None], served * np.isinf(skip), spent, -kept, served]

    def values(self, rows, cols):
        tasks, sensors = self.allowed.shape
        assert len(set(zip(rows, cols, strict=True))) == len(rows)
        assert self.allowed[rows, cols].all()
        assert (np.bincount(rows, minlength=tasks) <= self.demand).all()
        assert (np.bincount(cols, minlength=sensors) <= self.capacity).all()
        return [aim[rows, cols].sum() for aim in self.aims]

    def optimum(self):
        """Every vertex is whole, so each aim's optimum can be held exactly for the next."""
        tasks, sensors = self.allowed.shape
        if not self.allowed.any():
            return [0] * len(self.aims)
        sums = [
            kron(eye_array(tasks), np.ones((1, sensors))),
            kron(np.ones((1, tasks)), eye_array(sensors)),
        ]
        limits = [*self.demand, *self.capacity]
        used = self.allowed.ravel()
        for aim in self.aims:
            left = vstack(sums).tocsc()[:, used]
            found = linprog(aim.ravel()[used], left, limits, bounds=(0, 1)).fun if aim.any() else 0
            sums.append(csr_array(aim.reshape(1, -1)))
            limits.append(round(found))
        return limits[-len(self.aims) :]
