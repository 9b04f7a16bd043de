"""train and sweep."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import bijex

SMALL = {"layers": 3, "width": 16, "batch": 4}


def test_training_learns_both_tasks():
    graphs = {"graphs": "random", "nodes": 30, "degree": 6, "noise": 0.05, "rounds": 0}
    for task, options in ("match", graphs), ("tsp", {"nodes": 20}):
        first, *_, last = bijex.train(task, **SMALL, **options, steps=400).curve
        assert last.loss < 0.85 * first.loss
        assert last.score > 0.7 if task == "match" else last.score < 1.01


def test_fine_tuning_on_length_shortens_the_tours():
    def greedy_length(model):
        fresh = np.random.default_rng(0).random((40, 20, 2))
        return sum(bijex.tsp(points=x, method="gnn", model=model, beam=1).total for x in fresh)

    start = bijex.train("tsp", **SMALL, nodes=20, steps=1)
    options = {"nodes": 20, "steps": 200, "batch": 4, "learning_rate": 0.005}
    tuned = bijex.train("tsp", model=start, objective="length", **options)
    assert greedy_length(tuned) < 0.9 * greedy_length(start)


def test_training_takes_solved_instances():
    pairs = [bijex.generate(nodes=20, degree=5, seed=seed) for seed in range(30)]
    assert bijex.train("match", pairs, **SMALL, rounds=2, steps=150).curve[-1].score > 0.8
    solved = [(x, bijex.tsp(points=x)) for x in np.random.default_rng(0).random((30, 15, 2))]
    first, *_, last = bijex.train("tsp", solved, **SMALL, steps=100).curve
    assert last.loss < 0.5 * first.loss


@pytest.mark.parametrize("task", ["match", "tsp"])
def test_an_interrupted_run_resumes_to_the_same_model(task, tmp_path):
    options = {**SMALL, "nodes": (10, 30), "steps": 150, "seed": 3}
    path = tmp_path / "saved"
    stopped = bijex.train(task, **options, checkpoint=path, time_limit=0)
    assert stopped.is_checkpoint
    assert bijex.Model(path) == stopped
    with pytest.raises(ValueError, match="a run with other options"):
        bijex.train(task, **{**options, "seed": 4}, checkpoint=path)
    bijex.train(task, **options, checkpoint=path, time_limit=0.01)
    assert bijex.train(task, **options, checkpoint=path, threads=2) == bijex.train(task, **options)
    assert not path.exists()


def test_an_exception_in_progress_stops_training_and_saves_it(tmp_path):
    def interrupt(progress):
        assert 0 < progress.step < progress.steps
        assert progress.seconds_left > 0
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bijex.train("tsp", steps=10**6, checkpoint=tmp_path / "saved", progress=interrupt)
    assert bijex.Model(tmp_path / "saved").is_checkpoint


def test_every_instruction_set_trains_the_same_models():
    code = (
        "import bijex, zlib\n"
        "for task in 'match', 'tsp':\n"
        "    for preset in 'default', 'poster':\n"
        "        model = bijex.train(task, preset=preset, layers=3, nodes=21, steps=3, batch=2)\n"
        "        print(zlib.crc32(bytes(model)))"
    )
    found = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"BIJEX_SIMD": x})
        for x in ("baseline", "avx2", "avx512")
    }
    assert len(found) == 1


@pytest.mark.parametrize(
    ("task", "options", "words"),
    [
        ("qap", {}, "task"),
        ("match", {"operators": "identity,cubes"}, "no operator 'cubes'"),
        ("match", {"operators": ["identity", "mean"]}, "no operator sees the edges"),
        ("match", {"operators": "tree"}, "cannot use tree"),
        ("match", {"noise": (0.3, 0.1)}, "noise is 0.1; give a number from 0.3 to 1"),
        ("match", {"objective": "length"}, "for tsp, not for match"),
        ("match", {"model": "tsp"}, "trained for tsp"),
        ("match", {"model": "match", "layers": 2}, "leave them out"),
        ("match", {"examples": [(np.eye(2), np.eye(2), [1, 1])]}, "example 0: node 1 is mapped"),
        ("tsp", {"width": 1000}, "width is 1000"),
        ("tsp", {"noise": 0.1}, "for match, not for tsp"),
        ("tsp", {"examples": []}, "no examples"),
        ("tsp", {"examples": [(np.ones((5, 2)), [0, 1])]}, "5 cities, but its answer has 2"),
        ("tsp", {"examples": [(np.ones((4, 2)), [0, 1, 2, 2])]}, "example 0: "),
    ],
)
def test_bad_settings_are_refused(task, options, words):
    with pytest.raises(ValueError, match=words):
        bijex.train(task, **options, steps=1)


GRID = {"nodes": 30, "degree": 8, "methods": ["gnn", "lowrank"], "trials": 3}


def without_timings(found):
    return [row._replace(seconds=0) for row in found.rows]


def test_a_sweep_classes_its_points():
    found = bijex.sweep(**GRID, noise=[0.7, 0])
    assert [(x.noise, x.method, x.regime) for x in found.rows] == [
        (0, "gnn", "easy"),
        (0, "lowrank", "easy"),
        (0.7, "gnn", "impossible"),
        (0.7, "lowrank", "impossible"),
    ]
    assert (found.rows[0].accuracy, found.rows[0].error, found.rows[0].edge_ratio) == (1, 0, 1)
    assert found.rows[2].accuracy < 0.2
    assert found.rows[2].error > 0
    assert found.plot().count("<polyline") == 2
    weak = bijex.sweep(nodes=80, degree=12, noise=0.2, methods="lowrank", trials=3)
    assert weak.rows[0].regime == "hard"


def test_a_sweep_resumes_and_runs_on_an_executor(tmp_path):
    path = tmp_path / "sweep.csv"
    first = bijex.sweep(**GRID, noise=0.1, output=path)
    assert bijex.sweep(**GRID, noise=[0, 0.1], output=path, time_limit=0).status == "stopped"
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        wider = bijex.sweep(**GRID, noise=[0, 0.1, 0.2], output=path, executor=executor)
    assert wider.rows[2:4] == first.rows
    assert without_timings(wider) == without_timings(bijex.sweep(**GRID, noise=[0, 0.1, 0.2]))
    assert path.read_text() == wider.to_csv() == pickle.loads(pickle.dumps(wider)).to_csv()
    with pytest.raises(ValueError, match="line 2 is of a sweep with other settings"):
        bijex.sweep(**GRID, noise=[0, 0.1, 0.2], seed=1, output=path)
    assert path.read_text() == wider.to_csv()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"degree": 80}, "degree is 80"),
        ({"graphs": "regular", "nodes": 11, "degree": 3}, "no regular graph"),
        ({"noise": [0, float("nan")]}, "noise is nan"),
        ({"methods": "faq,faq"}, "named twice"),
        ({"methods": "faq", "model": "match"}, "for the gnn method"),
    ],
)
def test_a_bad_sweep_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        bijex.sweep(**options)
