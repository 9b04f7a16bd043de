from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "report.txt"


@pytest.mark.parametrize("method", ["hungarian", "resnet"])
def test_the_example(command, method):
    assert command.solve(EXAMPLE, "--method", method)["total"] == 25
    assert command.solve(EXAMPLE, "--method", method, "--maximize")["total"] == 41


def test_the_trace(command):
    text = command.run("assign", EXAMPLE, "--method", "hungarian", "--trace")
    assert "u = (6 6 6 5)\n  v = (3 -2 1 0)\n" in text
    assert text.endswith("total 25 (optimal, 4 pairs)\n")


def test_the_network_reports(command):
    answer = command.solve(EXAMPLE, "--method", "resnet", "--maximize", "--sigma", 1.5)
    assert (answer["passes"], answer["decided"]) == (2, 0.5)
    assert answer["gap"] < 1


def test_not_converging_is_a_failure(command, rng):
    costs = command.write("costs.npy", rng.integers(1, 101, (40, 40)))
    text = command.run("assign", costs, "--method", "resnet", "--template", "unstable", status=1)
    assert "has not converged" in text


@pytest.mark.parametrize(
    ("figure", "shape"),
    [("graph", "circle"), ("rate", "polyline"), ("outputs", "polyline"), ("templates", "polyline")],
)
def test_figures(command, figure, shape):
    text = command.run("assign", EXAMPLE, "--method", "resnet", "--figure", figure, "--plot", "-")
    assert ElementTree.fromstring(text).findall(f".//{{*}}{shape}")


def test_a_refused_figure_leaves_no_file(command):
    costs = command.write("costs.npy", np.eye(9))
    words = "--method", "resnet", "--figure", "outputs", "--plot", "out.svg"
    assert "at most 8 rows" in command.refuse("assign", costs, *words)
    assert [file.name for file in command.folder.iterdir()] == [costs]
