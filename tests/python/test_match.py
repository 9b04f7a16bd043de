"""match and generate."""

import itertools
import pickle
import xml.etree.ElementTree as ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse

import bijex


def shuffled(matrix, rng):
    """A copy with its nodes in another order, and where each went."""
    order = rng.permutation(len(matrix))
    return matrix[np.ix_(order, order)], np.argsort(order)


def dense(graph):
    return graph.to_scipy().toarray()


def count_common(a, b, mapping):
    paired = np.flatnonzero(mapping >= 0)
    both = (a[np.ix_(paired, paired)] != 0) & (b[np.ix_(mapping[paired], mapping[paired])] != 0)
    is_directed = (a != a.T).any() or (b != b.T).any()
    return int((both if is_directed else np.triu(both)).sum())


@pytest.mark.parametrize("directed", [False, True])
def test_tiny_graphs_of_any_sizes_get_the_most_common_edges(rng, directed):
    for _ in range(40):
        a, b = (rng.random((n, n)) < 0.4 for n in rng.integers(0, 7, 2))
        if not directed:
            a, b = (np.triu(side) | np.triu(side).T for side in (a, b))
        answer = bijex.match(a, b)
        small, large = sorted((a, b), key=len)
        orders = itertools.permutations(range(len(large)), len(small))
        best = max(count_common(small, large, np.array(order, int)) for order in orders)
        assert answer.common_edges == count_common(a, b, answer.mapping) == best
        assert len(answer.pairs) == len(small)
        assert bijex.verify((a, b), answer)


@pytest.mark.parametrize(
    ("model", "nodes", "degree", "noise", "least"),
    [
        ("random", 200, 4, 0.2, 0.85),
        ("random", 200, 40, 0.2, 1),
        ("random", 3000, 6, 0.1, 0.98),
        ("random", 50, 10, 0.15, 1),
        ("regular", 50, 10, 0.1, 1),
        ("regular", 200, 4, 0, 1),
        ("blocks", 120, 10, 0.15, 0.98),
    ],
)
def test_a_noisy_copy_is_recovered(model, nodes, degree, noise, least):
    pair = bijex.generate(model, nodes, degree=degree, noise=noise, seed=1)
    answer = bijex.match(pair)
    assert answer.accuracy(pair.truth) >= least
    assert answer.related
    assert answer.noise == pytest.approx(noise, abs=0.06)
    assert (answer.status == "optimal") == (noise == 0)
    is_sure = answer.confidence > 0.9
    assert is_sure.mean() > 0.6
    assert (answer.mapping == pair.truth)[is_sure].mean() > 0.97


def test_a_clustered_graph_is_recovered():
    pair = bijex.generate(nx.random_geometric_graph(150, 0.15, seed=2), noise=0.05)
    answer = bijex.match(pair)
    assert answer.related
    assert answer.common_edges >= count_common(dense(pair.a), dense(pair.b), pair.truth)
    assert (answer.mapping == pair.truth)[answer.confidence > 0.9].mean() > 0.97


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: bijex.generate("random", 80, degree=4, seed=seed).a,
        lambda seed: bijex.generate("regular", 50, degree=10, seed=seed).a,
        lambda seed: nx.barabasi_albert_graph(80, 3, seed),
        lambda seed: nx.random_geometric_graph(80, 0.2, seed=seed),
    ],
    ids=["sparse", "regular", "hubs", "clusters"],
)
def test_unrelated_graphs_are_reported(draw):
    answer = bijex.match(draw(1), draw(2))
    assert not answer.related
    assert not answer.confidence.any()


@pytest.mark.parametrize("graph", [nx.grid_2d_graph(9, 7), nx.cycle_graph(30), nx.star_graph(9)])
def test_a_symmetry_leaves_little_confidence(graph):
    answer = bijex.match(bijex.generate(graph, noise=0))
    assert (answer.status, answer.common_edges) == ("optimal", graph.number_of_edges())
    assert np.sort(answer.confidence)[-2] <= 0.5


@pytest.mark.parametrize("seed", range(4))
def test_copies_of_cubic_graphs_are_found(seed):
    pair = bijex.generate("regular", 200, degree=3, noise=0, seed=seed)
    assert bijex.match(pair).accuracy(pair.truth) == 1


def test_weights_and_directions_tell_nodes_apart(rng):
    weights = rng.normal(size=(40, 40))
    tournament = np.triu(weights > 0, 1) | np.triu(weights <= 0, 1).T
    for a in weights + weights.T, weights, np.exp(3 * weights), tournament:
        b, truth = shuffled(a * (1 + 0.2 * rng.random()), rng)
        assert bijex.match(a, b).accuracy(truth) == 1


def test_a_loop_agrees_only_with_a_loop():
    assert bijex.match(np.diag([0, 1, 0]), np.diag([0, 0, 1])).mapping[1] == 2


def test_a_part_is_found_in_the_whole():
    a, b, truth = bijex.generate("random", 100, degree=12, noise=0.03)
    part = dense(a)[:80, :80]
    assert bijex.match(part, b).accuracy(truth[:80]) == 1
    answer = bijex.match(b, part)
    assert answer.mapping[truth].tolist() == [*range(80), *[-1] * 20]
    assert not answer.confidence[answer.mapping < 0].any()


@pytest.mark.parametrize("method", ["auto", "lowrank", "sdp", "faq"])
def test_known_pairs_are_kept_even_if_wrong(method):
    a, b, truth = bijex.generate("random", 14, degree=4, noise=0)
    known = [(9, truth[2]), (3, truth[3]), (9, truth[2])]
    answer = bijex.match(a, b, known=known, method=method)
    assert answer.mapping[[9, 3]].tolist() == truth[[2, 3]].tolist()
    assert answer.confidence[[9, 3]].tolist() == [1, 1]
    assert bijex.verify((a, b), answer, known=known)


def test_known_pairs_or_similarities_rescue_a_hard_pair(rng):
    a, b, truth = bijex.generate("random", 100, degree=20, noise=0.45)
    assert bijex.match(a, b).accuracy(truth) < 0.2
    answer = bijex.match(a, b, known=dict(enumerate(truth[:20])))
    assert answer.common_edges >= count_common(dense(a), dense(b), truth)
    assert answer.accuracy(truth) > 0.8
    similarity = 0.5 * rng.normal(size=(100, 100))
    similarity[np.arange(100), truth] += 1
    for given in similarity, scipy.sparse.csc_array(similarity * (similarity > 0.7)):
        assert bijex.match(a, b, similarity=given).accuracy(truth) > 0.95


@pytest.mark.parametrize("method", ["auto", "lowrank", "sdp", "faq"])
def test_similarities_alone_give_the_best_assignment(rng, method):
    similarity = rng.random((9, 6))
    answer = bijex.match(np.zeros((9, 9)), np.zeros((6, 6)), similarity=similarity, method=method)
    assert answer.pairs == bijex.assign(similarity, maximize=True).pairs


def test_every_form_of_a_graph_gives_the_same_pairs():
    a, b, truth = bijex.generate("random", 30, degree=6, noise=0.05)
    names = [f"n{k}" for k in range(30)]
    for form in dense, bijex.Graph.to_scipy, lambda graph: dense(graph).astype(bool).tolist():
        assert bijex.match(form(a), form(b)).mapping.tolist() == truth.tolist()
    wanted = dict(zip(names, truth.tolist(), strict=True))
    named = nx.relabel_nodes(nx.from_numpy_array(dense(a)), dict(enumerate(names)))
    for graph in named, pd.DataFrame(dense(a), names, names):
        answer = bijex.match(graph, b, known={"n4": truth[4]})
        assert dict(answer.pairs) == wanted
        assert answer.accuracy(wanted) == 1


def test_named_similarities_are_lined_up():
    a, b = nx.empty_graph("xyz"), nx.empty_graph("pqr")
    similarity = pd.DataFrame([[0, 2], [3, 0]], ["z", "x"], ["r", "p"])
    assert bijex.match(a, b, similarity=similarity).pairs == [("x", "r"), ("y", "q"), ("z", "p")]


def test_faq_agrees_with_scipy(rng):
    a, b = rng.random((2, 25, 25))
    theirs = scipy.optimize.quadratic_assignment(a, b, options={"maximize": True, "rng": rng})
    assert bijex.match(a, b, method="faq").mapping.tolist() == theirs.col_ind.tolist()


def test_lowrank_follows_its_definition():
    a, b = map(dense, bijex.generate("random", 40, degree=8, noise=0.03)[:2])
    (left_values, left), (right_values, right) = np.linalg.eigh(a), np.linalg.eigh(b)
    weights = np.abs(left_values * right_values)[-4:]
    best = max(
        count_common(a, b, bijex.assign(-left[:, -4:] * weights * signs @ right[:, -4:].T).cols)
        for signs in itertools.product([1, -1], repeat=4)
    )
    assert bijex.match(a, b, method="lowrank").common_edges == best


def test_a_named_method_runs_alone_unless_polished():
    pair = bijex.generate("random", 50, degree=10, noise=0.03, seed=1)
    alone = bijex.match(pair, method="lowrank")
    assert alone.accuracy(pair.truth) < 0.8
    assert bijex.match(pair, method="lowrank", polish=True).accuracy(pair.truth) == 1
    assert bijex.match(pair, start=alone).accuracy(pair.truth) == 1


def test_the_answer_does_not_depend_on_the_threads():
    pairs = [bijex.generate("random", 300, degree=4, noise=0.2)]
    pairs.append(bijex.generate(nx.random_geometric_graph(300, 0.1, seed=1)))
    for pair in pairs:
        one, three = (bijex.match(pair, threads=threads) for threads in (1, 3))
        assert one.mapping.tolist() == three.mapping.tolist()
        assert one.confidence.tolist() == three.confidence.tolist()


@pytest.mark.parametrize("method", ["auto", "lowrank", "sdp", "faq"])
@pytest.mark.parametrize("time_limit", [1e-6, 0.003])
def test_a_stopped_search_still_pairs_every_node(method, time_limit):
    pair = bijex.generate("random", 250, degree=5, noise=0.4)
    answer = bijex.match(pair, known=[(7, 3)], method=method, time_limit=time_limit)
    assert answer.status == "stopped"
    assert bijex.verify(pair, answer, known=[(7, 3)])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"a": np.ones((3, 4))}, "a: the adjacency matrix is 3 x 4"),
        ({"b": [[0, np.nan], [1, 0]]}, "b: row 0, column 1 is nan"),
        ({"a": bijex.Graph(2, np.array([[0, 2]]))}, "edge 0 has node 2"),
        ({"known": [(0, 3)]}, "known pair 0 has node 3 of b"),
        ({"known": [(0, 1), (2, 1)]}, "node 1 of b a second partner"),
        ({"a": nx.path_graph("xyz"), "known": [("x", 0), ("w", 1)]}, "entry 1 of known has 'w'"),
        ({"similarity": np.ones((2, 3))}, "similarity is 2 x 3"),
        ({"similarity": np.full((3, 3), np.inf)}, "similarity is inf at row 0"),
        ({"start": [0, 0, 1]}, "both have node 0"),
        ({"method": "magic"}, "method"),
    ],
)
def test_bad_input_is_named(change, words):
    with pytest.raises(ValueError, match=words):
        bijex.match(**{"a": np.eye(3), "b": np.eye(3), **change})


def test_verify_finds_what_is_wrong():
    pair = bijex.generate("regular", 6, degree=3, noise=0)
    right = pair.truth.tolist()
    assert bijex.verify(pair, {"mapping": right, "common_edges": 9}).total == 9
    assert bijex.verify(pair, {"mapping": right, "common_edges": 8}).finding == "wrong_total"
    assert bijex.verify(pair, {"mapping": [right[1], *right[1:]]}).finding == "bad_pair"
    assert bijex.verify(pair, {"mapping": [-1, *right[1:]]}).finding == "incomplete"
    assert bijex.verify(pair, {"mapping": right}, known={0: right[1]}).finding == "bad_pair"


@pytest.mark.parametrize(
    "line",
    ["{} {}", "n{},n{}", "{}\t{}\t2.5", "n{},n{},7", "{} {} {{}}"],
    ids=["numbers", "names", "weights", "named weights", "networkx"],
)
def test_match_takes_what_read_gives(tmp_path, line):
    a, b, truth = bijex.generate("random", 30, degree=6, noise=0)
    for name, graph in ("a", a), ("b", b):
        (tmp_path / name).write_text("\n".join(line.format(*edge) for edge in graph.edges))
    graphs = [pickle.loads(pickle.dumps(bijex.read(tmp_path / name))) for name in "ab"]
    label = "n{}".format if line.startswith("n") else int
    assert dict(bijex.match(*graphs).pairs) == {label(i): label(j) for i, j in enumerate(truth)}
    assert bijex.read(tmp_path / "a", directed=True).directed


def test_a_copy_keeps_names_weights_and_direction():
    graph = nx.DiGraph([("x", "y", {"weight": 2}), ("y", "z", {"weight": 5})])
    a, b, truth = bijex.generate(graph, noise=0, seed=5)
    assert (a.names, b.directed) == (["x", "y", "z"], True)
    assert (dense(b)[np.ix_(truth, truth)] == nx.to_numpy_array(graph)).all()


def test_answers_pickle_and_draw():
    pair = pickle.loads(pickle.dumps(bijex.generate(nx.path_graph(["<a>", "b&", "c", "d"]))))
    answer = bijex.match(pair)
    assert pickle.loads(pickle.dumps(answer)).pairs == answer.pairs
    picture = ElementTree.fromstring(answer.to_svg(pair.a, pair.b))
    assert {"<a>", "b&"} <= set(picture.itertext())


def test_yeast_keeps_every_edge(data_dir):
    a, b = (bijex.read(data_dir / f"graphs/yeast/yeast{k}_Y2H1.txt") for k in (0, 25))
    _, b, truth = bijex.generate(b, noise=0)
    answer = bijex.match(a, b)
    assert (answer.common_edges, answer.status) == (8323, "optimal")
    assert answer.accuracy(truth) > 0.72
