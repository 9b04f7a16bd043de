"""The equations of docs/gnn.md in plain NumPy, on dense matrices of doubles."""

import numpy as np
from scipy.special import expit, logsumexp, softmax

ON_EDGES = "adjacency triangles squares pentagons kernel rank detour tree belief".split()  # noqa: SIM905


def unit_rows(matrix):
    squares = np.sum(matrix**2)
    return matrix * np.sqrt(len(matrix) / squares) if squares else matrix


def basic_operators(adjacency, limit):
    n = len(adjacency)
    found = {"identity": np.eye(n), "degree": np.diag(adjacency.sum(1)), "adjacency": adjacency}
    found["mean"] = np.full((n, n), 1 / n)
    power = adjacency
    for name in "power2", "power4", "power8":
        power = found[name] = limit(power @ power)
    return found


def graph_operators(weights):
    edges = weights != 0
    found = basic_operators(weights / np.abs(weights[edges]).mean(), lambda x: x.clip(-1, 1))
    links, degrees = edges * 1.0, np.diag(edges.sum(1))
    before, walks = links, links @ links - degrees
    for name in "triangles", "squares", "pentagons":
        found[name] = (walks - walks[edges].mean()) * edges
        before, walks = walks, walks @ links - before @ (degrees - np.eye(len(links)))
    return found


def embed(model, tensors, operators, coordinates=()):
    family = {x: operators[x] if x == "mean" else unit_rows(operators[x]) for x in model.operators}
    sums = [m.sum(1) for x, m in family.items() if x not in ("identity", "degree", "mean")]
    signal = np.column_stack([*sums, *coordinates])
    signal = (signal - signal.mean(0)) / np.sqrt(1 + signal.var(0))
    for layer in range(model.layers):
        mixed = np.hstack([m @ signal for m in family.values()]) @ tensors[f"layers.{layer}.theta"]
        if layer == model.layers - 1:
            break
        bias, gain, shift = tensors[f"layers.{layer}.norm"]
        mixed += bias
        mixed[:, : model.width // 2] = np.maximum(mixed[:, : model.width // 2], 0)
        mixed = (mixed - mixed.mean(0)) / np.sqrt(mixed.var(0) + 1e-5) * gain + shift
        signal = signal + mixed if layer and model.preset == "default" else mixed
    return mixed


def balance(scores):
    for axis in 1, 0, 1, 0, 1, 0, 1:
        scores = scores - logsumexp(scores, axis, keepdims=True)
    return np.exp(scores)


def pair_chances(model, tensors, a, b):
    """Yields the chance of each pair of nodes, before the first round and after each."""
    of_a, of_b = graph_operators(a), graph_operators(b)
    scores = first = embed(model, tensors, of_a) @ embed(model, tensors, of_b).T
    chances = softmax(scores, axis=1) if model.preset == "poster" else balance(scores)
    yield chances
    unit = 4 * np.sqrt(np.count_nonzero(a) / len(a) * np.count_nonzero(b) / len(b))
    names = [x for x in model.operators if x in ON_EDGES]
    for of_first, of_last, *weights in tensors.get("rounds", []):
        scores = of_first * first + of_last * scores
        for weight, x in zip(weights, names, strict=True):
            scores += weight * unit * unit_rows(of_a[x]) @ chances @ unit_rows(of_b[x])
        chances = balance(scores)
        yield chances


def poster_tour_loss(model, tensors, points, used):
    points = (points - points.min(0)) / np.ptp(points, axis=0).max()
    others = 1 - np.eye(len(points))
    nearness = (np.sqrt(2) - np.linalg.norm(points[:, None] - points, axis=2)) * others
    cities = embed(model, tensors, basic_operators(nearness, unit_rows), points.T)
    cities /= np.linalg.norm(cities, axis=1, keepdims=True)
    return -np.log(softmax(cities @ cities.T - 1000 * (1 - others), axis=1)[used]).mean()


def tour_losses(model, tensors, points, used):
    """Yields the loss of a tour, whose edges are `used`, in each round."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    edges = np.isin(distances.argsort(1).argsort(1), range(1, 11))
    edges |= edges.T
    legs = np.where(edges, distances, np.inf)
    usual = (distances * edges).sum(1) / edges.sum(1)
    unit = (usual[:, None] + usual) / 2
    lengths = np.minimum(distances / unit, 4)
    ranks = 1 / (1 + legs.argsort(1).argsort(1))
    bottleneck = legs
    for k in range(len(points)):
        bottleneck = np.minimum(bottleneck, np.maximum(bottleneck[:, k, None], bottleneck[k]))
    ratings = {
        "kernel": np.exp(-2.5 * lengths),
        "rank": (ranks + ranks.T) / 2,
        "detour": 1 - np.exp(-2 * ((legs[:, :, None] + legs).min(1) - distances) / unit),
        "tree": np.exp(-5 * (distances - bottleneck) / unit),
        "belief": 0,
    }
    *of_features, output = tensors["head"]
    for _ in range(model.rounds + 1):
        operators = basic_operators(edges * 1.0, unit_rows)
        operators |= {name: rating * edges for name, rating in ratings.items()}
        f, g = np.hsplit(embed(model, tensors, operators), 2)
        features = [*(operators[x] for x in model.operators if x in ON_EDGES), lengths, edges]
        hidden = np.dstack(features) @ of_features + f[:, None] + f + g[:, None] * g
        ratings["belief"] = expit(np.maximum(hidden, 0) @ output)
        right = np.where(used, ratings["belief"], 1 - ratings["belief"])
        yield -np.log(right[edges]).sum() / used.sum()
