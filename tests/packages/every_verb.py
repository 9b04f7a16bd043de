"""Runs each verb of the installed package once, among copies of the examples."""

from typing import assert_type

import bijex
from bijex.scipy import linear_sum_assignment

cost = bijex.read("costs.txt")
answer = assert_type(bijex.assign(cost), bijex.Assignment)
assert answer.total == 60
assert bijex.verify(cost, answer)
assert linear_sum_assignment([[4, 1], [2, 3]])[1].tolist() == [1, 0]
assert bijex.assign_batch([cost])[0].total == bijex.assign_k_best(cost, 2)[0].total == 60
assert bijex.assign_points([[0, 0], [5, 5]], [[5, 4], [1, 0]]).total == 2

assert bijex.plan(bijex.read("telescopes/costs.csv"), capacity=2).status == "optimal"

flow, distance = bijex.read("workshop_flow.csv"), bijex.read("workshop_distance.csv")
assert bijex.qap(flow, distance, method="faq").total >= bijex.qap(flow, distance).total == 2630

assert len(bijex.tsp(bijex.read("capitals.csv")).tour) == 24

a, b, truth = bijex.generate("random", 50, noise=0)
assert bijex.match(a, b).mapping.tolist() == truth.tolist()
assert bijex.match(a, b, method="gnn").common_edges == bijex.match(a, b).common_edges

model = bijex.train("match", nodes=20, degree=4, steps=2)
assert bijex.sweep(nodes=20, degree=4, noise=0, trials=1, model=model).rows[0].regime == "easy"
