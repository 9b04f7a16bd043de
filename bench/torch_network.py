"""bijex's networks in PyTorch, batched, as a peer for training speed."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

import bijex

Weights = dict[str, Any]


def load(model: bijex.Model) -> Weights:
    contents = bytes(model)
    start = 8 + int.from_bytes(contents[:8], "little")
    return {
        name: torch.frombuffer(
            bytearray(
                contents[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
            ),
            dtype=torch.float32,
        )
        .reshape(entry["shape"])
        .requires_grad_()
        for name, entry in json.loads(contents[8:start]).items()
        if name.startswith(("layers", "rounds"))
    }


def unit_rows(matrices: Any) -> Any:
    return matrices / matrices.square().sum(2, keepdim=True).mean(1, keepdim=True).sqrt()


class Batch:
    """The operators and inputs of some graphs. The identity and the mean need no matrix."""

    def __init__(self, model: bijex.Model, a: Any, *coordinates: Any) -> None:
        limit = unit_rows if coordinates else lambda x: x.clamp(max=1)
        degrees, twice = a.sum(2, keepdim=True), a @ a
        found = {
            "adjacency": a,
            "power2": limit(twice),
            "power4": limit(limit(twice) @ limit(twice)),
        }
        for name, walks in ("triangles", twice), ("squares", twice @ a - degrees - degrees.mT):
            mean = (walks * a).sum((1, 2), keepdim=True) / a.sum((1, 2), keepdim=True)
            found[name] = (walks - mean) * a
        self.matrices = [unit_rows(found[name]) for name in model.operators if name in found]
        self.degrees = unit_rows(degrees) if "degree" in model.operators else None
        inputs = torch.cat([*(m.sum(2, keepdim=True) for m in self.matrices), *coordinates], 2)
        variance, mean = torch.var_mean(inputs, 1, correction=0, keepdim=True)
        self.inputs = (inputs - mean) / (1 + variance).sqrt()

    def embed(self, model: bijex.Model, weights: Weights) -> Any:
        x = self.inputs
        floor = torch.where(torch.arange(model.width) < model.width // 2, 0, -torch.inf)
        for layer in range(model.layers):
            parts = [x, *(m @ x for m in self.matrices)]
            if self.degrees is not None:
                parts[1:1] = [self.degrees * x, x.mean(1, keepdim=True).expand_as(x)]
            mixed = torch.cat(parts, 2) @ weights[f"layers.{layer}.theta"]
            if layer < model.layers - 1:
                bias, gain, shift = weights[f"layers.{layer}.norm"]
                mixed = (mixed + bias).clamp(min=floor)
                mixed = functional.group_norm(mixed.mT, model.width, gain, shift).mT
                x = x + mixed if layer and model.preset == "default" else mixed
        return mixed


def matching_loss(model: bijex.Model, weights: Weights, a: Batch, b: Batch, truth: Any) -> Any:
    def balance(scores: Any) -> Any:
        for axis in (2,) if model.preset == "poster" else (2, 1, 2, 1, 2, 1, 2):
            scores = scores.log_softmax(axis)
        return scores

    degrees = [(x.matrices[0] > 0).sum(2).float().mean(1)[:, None, None] for x in (a, b)]
    unit = 4 * (degrees[0] * degrees[1]).sqrt()
    scores = first = a.embed(model, weights) @ b.embed(model, weights).mT
    rounds = [balance(scores)]
    for of_first, of_last, *others in weights.get("rounds", []):
        chances = rounds[-1].clamp(min=-30).exp()
        terms = zip(others, a.matrices, b.matrices, strict=True)
        scores = (
            of_first * first
            + of_last * scores
            + unit * sum(w * (x @ chances @ y) for w, x, y in terms)
        )
        rounds.append(balance(scores))
    return -torch.stack([x.gather(2, truth[..., None]).mean() for x in rounds]).mean()


def graphs_problem(model: bijex.Model, count: int, nodes: int) -> tuple[Any, Any]:
    pairs = [bijex.generate(nodes=nodes, seed=seed) for seed in range(count)]
    arrays = [(x.a.to_scipy().toarray(), x.b.to_scipy().toarray(), x.truth) for x in pairs]
    a, b, truth = (torch.tensor(np.array(part)) for part in zip(*arrays, strict=True))
    sides = Batch(model, a.float()), Batch(model, b.float())
    return pairs, lambda weights: matching_loss(model, weights, *sides, truth)


def cities_problem(model: bijex.Model, count: int, nodes: int) -> tuple[Any, Any]:
    given = np.random.default_rng(0).random((count, nodes, 2))
    given -= given.min(1, keepdims=True)
    given /= given.max((1, 2), keepdims=True)
    solved = [(x, bijex.tsp(points=x).tour) for x in given]
    used = torch.zeros(count, nodes, nodes)
    for k, (_, tour) in enumerate(solved):
        used[k, tour, np.roll(tour, 1)] = used[k, np.roll(tour, 1), tour] = 0.5
    points, eye = torch.tensor(given).float(), torch.eye(nodes)
    cities = Batch(model, (2**0.5 - torch.cdist(points, points)) * (1 - eye), points)

    def loss(weights: Weights) -> Any:
        unit = functional.normalize(cities.embed(model, weights), dim=2)
        return -((unit @ unit.mT - 1000 * eye).log_softmax(2) * used).sum(2).mean()

    return solved, loss


def make_step(model: bijex.Model, batch: int, nodes: int) -> Callable[[], None]:
    """One step of training on a fixed batch, after a check that both networks have one loss."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    problem = graphs_problem if model.task == "match" else cities_problem
    weights = load(model)
    examples, loss = problem(model, 1, nodes)
    ours = bijex.train(model.task, examples, model=model, steps=1, batch=1).curve[0].loss
    if not np.isclose(ours, theirs := loss(weights).item(), rtol=0.01):
        raise RuntimeError(f"the loss is {ours} in bijex, and {theirs} in PyTorch")
    _, loss = problem(model, batch, nodes)
    optimiser = torch.optim.Adamax(weights.values(), 1e-3, foreach=True)

    def step() -> None:
        optimiser.zero_grad()
        loss(weights).backward()
        torch.nn.utils.clip_grad_norm_(list(weights.values()), 40)
        optimiser.step()

    return step
