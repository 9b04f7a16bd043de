"""`bijex train`, `bijex sweep`, and the gnn method of `match` and `tsp`."""

import json
import shlex
import subprocess
import time
from xml.etree import ElementTree

import numpy as np

SMALL = ["--layers", "2", "--width", "8", "--batch", "2"]


def test_a_models_command_makes_it_again(command):
    words = ["train", "tsp", *SMALL, "--nodes=8:12", "--steps=20", "--plot=curve.svg", "--json"]
    report = json.loads(command.run(*words))
    assert (report["status"], report["curve"][-1]["step"]) == ("finished", 20)
    ElementTree.parse(command.folder / "curve.svg")
    command.run(*shlex.split(report["command"])[1:], "--output=again")
    model = (command.folder / "tsp.safetensors").read_bytes()
    assert (command.folder / "again").read_bytes() == model

    cities = command.write("cities.npy", np.random.default_rng(0).random((12, 2)))
    answer = json.loads(command.run("tsp", cities, "--method=gnn", "--model=again", "--json"))
    assert sorted(answer["tour"]) == list(range(12))
    command.write("cut", model[:-9])
    assert "cut: the model file is cut short" in command.refuse("tsp", cities, "--model=cut")


def test_training_survives_a_stop_and_a_kill(command):
    words = ["train", "match", *SMALL, "--rounds=1", "--nodes=16", "--steps=1200", "--output"]
    assert "goes on from m.checkpoint" in command.run(*words, "m", "--time-limit=1e-9", status=1)
    assert not (command.folder / "m").exists()
    assert "a run with other options" in command.refuse(*words, "m", "--seed=1")
    first = command.folder / "first"
    first.hardlink_to(command.folder / "m.checkpoint")
    with subprocess.Popen([command.path, *words, "m"], cwd=command.folder) as process:
        while process.poll() is None and first.stat().st_nlink == 2:
            time.sleep(0.001)
        process.kill()
    command.run(*words, "m")
    command.run(*words, "whole")
    assert (command.folder / "m").read_bytes() == (command.folder / "whole").read_bytes()
    assert not (command.folder / "m.checkpoint").exists()


def test_training_takes_solved_files(command):
    command.run("generate", "random", "--nodes=30", "--degree=6", "--noise=0.02", "--output=pair")
    files = ["pair/a.csv", "pair/b.csv", "pair/truth.csv"]
    command.run("train", "match", *files, "--model=match", "--steps=2", "--batch=1", "--output=m")
    words = ["match", *files[:2], "--truth", files[2], "--method=gnn", "--model=m", "--json"]
    assert json.loads(command.run(*words))["accuracy"] > 0.9
    assert "three files" in command.refuse("train", "match", *files[:2])

    cities = command.write("cities.npy", np.random.default_rng(0).random((12, 2)))
    command.run("tsp", cities, "--output=best.tour")
    assert "saved as" in command.run("train", "tsp", cities, "best.tour", *SMALL, "--steps=2")
    assert "is not a tour" in command.refuse("train", "tsp", cities, cities)


def test_a_sweep_measures_only_what_its_file_lacks(command):
    words = ["sweep", "--nodes=20", "--degree=5", "--methods=gnn", "--trials=2", "--output=s.csv"]
    command.run(*words, "--noise=0.1")
    heading, saved = (command.folder / "s.csv").read_text().splitlines()
    assert "stopped" in command.run(*words, "--noise=0,0.1", "--time-limit=1e-9", status=1)
    report = json.loads(command.run(*words, "--noise=0:0.3:0.1", "--plot=s.svg", "--json"))
    assert [row["noise"] for row in report["rows"]] == [0, 0.1, 0.2, 0.3]
    assert (command.folder / "s.csv").read_text().splitlines()[:3:2] == [heading, saved]
    ElementTree.parse(command.folder / "s.svg")

    assert "other settings" in command.refuse(*words, "--noise=0.1")
    command.write("s.csv", "my,notes\n1,2\n")
    assert "not a saved sweep" in command.refuse(*words)
    assert "a run such as" in command.refuse("sweep", "--noise=0:1:0")
