"""The gnn methods of match and tsp, and model files."""

import pickle

import numpy as np
import pytest
import safetensors.numpy

import bijex
import gnn_oracle

ALL_OPERATORS = "identity,degree,mean,adjacency,power2,power4,power8,triangles,squares,pentagons"


def dense(graph):
    return graph.to_scipy().toarray()


def tensors_of(model):
    return safetensors.numpy.load(bytes(model))


def loss_on(model, example):
    """One step reports the loss of the weights that it began with."""
    return bijex.train(model.task, [example], model=model, steps=1, batch=1).curve[0].loss


@pytest.fixture(scope="module")
def small():
    shape = {"operators": ALL_OPERATORS, "layers": 3, "width": 10, "rounds": 2}
    return bijex.train("match", **shape, nodes=20, steps=30, batch=2)


@pytest.mark.parametrize("name", ["match", "poster-random", "small"])
@pytest.mark.parametrize("degree", [3, 12])
def test_embeddings_follow_the_equations(name, degree, small):
    model = small if name == "small" else bijex.Model(name)
    graph = dense(bijex.generate(nodes=33, degree=degree).a)
    weights = np.random.default_rng(0).uniform(0.5, 2, graph.shape)
    for given in graph, graph * (weights + weights.T):
        wanted = gnn_oracle.embed(model, tensors_of(model), gnn_oracle.graph_operators(given))
        assert np.abs(model.embed(given) - wanted).max() < 1e-3 * np.abs(wanted).max()


@pytest.mark.parametrize("name", ["poster-random", "small"])
def test_the_matching_loss_follows_the_equations(name, small):
    model = small if name == "small" else bijex.Model(name)
    a, b, truth = bijex.generate(nodes=30, degree=6, noise=0.05)
    rounds = gnn_oracle.pair_chances(model, tensors_of(model), dense(a), dense(b))
    wanted = np.mean([-np.log(chances[range(30), truth]) for chances in rounds])
    assert loss_on(model, (a, b, truth)) == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("name", ["tsp", "poster-tsp"])
def test_the_tour_loss_follows_the_equations(name):
    model, points = bijex.Model(name), np.random.default_rng(1).random((30, 2)) * 50 + 7
    tour = bijex.tsp(points=points).tour
    used = np.zeros((30, 30), bool)
    used[tour, np.roll(tour, 1)] = used[np.roll(tour, 1), tour] = True
    if model.preset == "poster":
        wanted = [gnn_oracle.poster_tour_loss(model, tensors_of(model), points, used)]
    else:
        wanted = list(gnn_oracle.tour_losses(model, tensors_of(model), points, used))
    # Each lesson draws how many rounds it has.
    for seed in range(6):
        step = bijex.train("tsp", [(points, tour)], model=model, steps=1, batch=1, seed=seed)
        assert np.isclose(step.curve[0].loss, wanted, rtol=1e-4).any()


@pytest.mark.parametrize(
    ("kind", "model", "least"),
    [
        ("random", None, 0.95),
        ("regular", None, 0.9),
        ("random", "poster-random", 0.5),
        ("regular", "poster-regular", 0.4),
    ],
)
def test_built_in_models_recover_noisy_pairs(kind, model, least):
    pairs = [bijex.generate(kind, 50, degree=10, noise=0.05, seed=seed) for seed in range(10)]
    found = [bijex.match(x, method="gnn", model=model).accuracy(x.truth) for x in pairs]
    assert np.mean(found) >= least


def test_match_takes_unequal_directed_and_partly_known_graphs():
    a, b, truth = bijex.generate(nodes=40, degree=8, noise=0)
    part, whole = dense(a)[:37, :37], dense(b)
    assert bijex.match(part, whole, method="gnn").accuracy(truth[:37]) > 0.9
    assert (bijex.match(whole, part, method="gnn").mapping == -1).sum() == 3
    directed = np.triu(dense(a))
    assert bijex.match(directed, directed[::-1, ::-1], method="gnn").common_edges == len(a.edges)

    a, b, truth = bijex.generate("regular", 60, degree=6, noise=0.3, seed=1)
    known = list(enumerate(truth[:25]))
    assert bijex.match(a, b, method="gnn").accuracy(truth) < 0.3
    assert bijex.match(a, b, method="gnn", known=known).accuracy(truth) > 0.8
    similarity = np.eye(60)[truth] * 3
    assert bijex.match(a, b, method="gnn", similarity=similarity).accuracy(truth) > 0.8


@pytest.mark.parametrize("nodes", [0, 1, 2, 7])
def test_graphs_without_edges_are_matched(nodes):
    empty = np.zeros((nodes, nodes))
    assert sorted(bijex.match(empty, empty, method="gnn").mapping) == list(range(nodes))


def test_large_graphs_are_matched_by_their_embeddings():
    pair = bijex.generate(nodes=2100, degree=6, noise=0)
    assert bijex.match(pair, method="gnn").accuracy(pair.truth) > 0.95
    with pytest.raises(ValueError, match="limit is 2048 for a model with dense operators"):
        bijex.match(pair, method="gnn", model="poster-random")


@pytest.mark.parametrize(("model", "most"), [(None, 1.005), ("poster-tsp", 1.027)])
def test_built_in_models_find_short_tours(model, most):
    ratios = [
        bijex.tsp(points=x, method="gnn", model=model).total / bijex.tsp(points=x).total
        for x in np.random.default_rng(2).random((20, 20, 2))
    ]
    assert 1 - 1e-12 <= np.mean(ratios) <= most


@pytest.mark.parametrize("model", [None, "poster-tsp"])
def test_tours_are_complete_whatever_the_cities(model):
    rng = np.random.default_rng(3)
    far_apart = rng.random((60, 2)) + np.repeat(rng.random((3, 2)) * 1e6, 20, axis=0)
    few = [rng.random((n, 2)) for n in range(5)]
    for points in *few, np.ones((30, 2)), rng.integers(3, size=(70, 2)), far_apart:
        start = len(points) // 2
        answer = bijex.tsp(points=points, method="gnn", model=model, beam=8, start=start)
        assert sorted(answer.tour) == list(range(len(points)))
        assert answer.tour[:1].tolist() in ([start], [])


def test_a_tour_depends_only_on_ratios_of_distances():
    points = np.random.default_rng(4).random((50, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    tour = bijex.tsp(points=points, method="gnn", beam=5).tour.tolist()
    assert bijex.tsp(points=points * 1e9 - 3e9, method="gnn", beam=5).tour.tolist() == tour
    assert bijex.tsp(distances=distances * 1e-7, method="gnn", beam=5).tour.tolist() == tour


def test_local_search_runs_only_when_asked():
    points = np.random.default_rng(5).random((150, 2))
    greedy = bijex.tsp(points=points, method="gnn", beam=1)
    assert (greedy.status, greedy.bound) == ("feasible", None)
    assert bijex.tsp(points=points, method="gnn", beam=1, polish=True).total < 0.99 * greedy.total


def test_a_time_limit_leaves_complete_answers():
    tour = bijex.tsp(points=np.random.default_rng(6).random((500, 2)), method="gnn", time_limit=0)
    assert (tour.status, sorted(tour.tour)) == ("stopped", list(range(500)))
    found = bijex.match(bijex.generate(nodes=300), method="gnn", time_limit=0)
    assert (found.status, sorted(found.mapping)) == ("stopped", list(range(300)))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "match"}, "trained for match; give one trained for tsp"),
        ({"model": "poster"}, "no built-in model has that name"),
        ({"model": "poster-tsp"}, "needs points in the plane"),
        ({"end": 2}, "gnn cannot take a path"),
        ({"beam": 10**6}, "beam is 1000000"),
        ({"method": "auto", "beam": 3}, "are for the gnn method"),
    ],
)
def test_what_gnn_cannot_do_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        bijex.tsp(distances=np.ones((5, 5)), **{"method": "gnn", **options})


def test_models_survive_files_pickles_and_other_writers(small, tmp_path):
    path = tmp_path / "small.safetensors"
    small.save(path)
    assert bijex.Model(path) == bijex.read(path) == pickle.loads(pickle.dumps(small)) == small
    with safetensors.safe_open(path, "numpy") as file:
        rewritten = bijex.Model(safetensors.numpy.save(tensors_of(small), file.metadata()))
    graph = bijex.generate().a
    assert (rewritten.embed(graph) == small.embed(graph)).all()
    assert small.plot("<&>").count("<polyline") == 2


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda x: b"", "not a safetensors file"),
        (lambda x: x[:100], "cut short within its header"),
        (lambda x: x[:-4], "cut short"),
        (lambda x: x + b"\n", "too long"),
        (lambda x: x[:-400] + bytes([x[-400] ^ 1]) + x[-399:], "do not match its checksum"),
        (lambda x: x[:-4] + b"\xff" * 4, "not finite"),
        (lambda x: x.replace(b'"shape":', b'"shape";', 1), "header is damaged"),
        (lambda x: x.replace(b'"version":"1"', b'"version":"2"'), "format version '2'"),
        (lambda x: x.replace(b'"width":"10"', b'"width":"12"'), "theta must be 70 x 12"),
        (lambda x: x.replace(b'"rounds":"2"', b'"rounds":"0"'), "its metadata calls for"),
        (lambda x: x.replace(b"layers.1.norm", b"layers.1.nors"), "lacks the tensor layers.1.norm"),
        (lambda x: safetensors.numpy.save({"x": np.ones(3)}), "not a bijex model"),
    ],
)
def test_a_damaged_model_is_refused(small, tmp_path, damage, words):
    path = tmp_path / "damaged.safetensors"
    path.write_bytes(damage(bytes(small)))
    with pytest.raises(ValueError, match=f"damaged.safetensors: .*{words}"):
        bijex.Model(path)
