import json
from xml.etree import ElementTree

import numpy as np
import pytest

FLOW = "0 5 1\n5 0 0\n1 0 0\n"
DISTANCE = "0 2 4\n2 0 1\n4 1 0\n"
QAPLIB = f"3\n\n{FLOW}\n{DISTANCE}"
NAMED_DISTANCE = ",North,Mid,South\nNorth,-,2,4\nMid,2,-,1\nSouth,4,1,-\n"
NAMED_FLOW = ",Saw,Paint,Store\nSaw,,5,1\nPaint,5,,\nStore,1,,\n"


def solve(command, *arguments, **keywords):
    return json.loads(command.run("qap", *arguments, "--json", **keywords))


@pytest.mark.parametrize(
    "text",
    [
        QAPLIB,
        QAPLIB.replace("\n", "\r\n") + "14\r\n",
        QAPLIB.replace("3", "3 14", 1),
        "3 " + " ".join((FLOW + DISTANCE).split()[:7]) + "\n0 0\n" + DISTANCE,
    ],
    ids=["clean", "optimum_at_end", "optimum_in_header", "wrapped"],
)
def test_qaplib_layouts(command, text):
    options = ["--format", "qaplib"] if text.startswith("3 0") else []
    answer = solve(command, "-", *options, stdin=text)
    assert answer == {
        "status": "optimal",
        "total": 14,
        "bound": 14,
        "gap": 0,
        "permutation": [1, 2, 0],
    }


def test_two_matrices_with_every_option(command):
    flow = command.write("flow.npy", np.loadtxt(FLOW.splitlines(), int))
    files = [flow, command.write("distance.txt", DISTANCE)]
    files += ["--linear", command.write("linear.csv", "0,0,0\n0,0,0\n0,100,0\n")]
    files += ["--fixed", command.write("fixed.csv", "Location;Facility\n0;0\n")]
    for method in "auto", "faq", "sdp", "exact", "2opt":
        answer = solve(command, *files, "--maximize", "--method", method, "--seed", 3)
        assert (answer["total"], answer["permutation"]) == (144, [0, 2, 1])
    assert "accepted" in command.run("verify", *files, "-", stdin=json.dumps(answer))
    assert "144" in command.run("verify", *files[:2], "-", stdin=json.dumps(answer), status=1)


@pytest.mark.parametrize(
    "flow",
    [
        NAMED_FLOW,
        ",store,Saw,Paint\nSaw,1,0,5\nPaint,0,5,0\nStore,0,1,0\n",
        "from,to,cost\nSaw,Paint,10\nSaw,Store,2\n",
    ],
    ids=["blanks", "reordered", "list"],
)
def test_names(command, flow):
    files = [command.write("flow.csv", flow), command.write("distance.csv", NAMED_DISTANCE)]
    answer = solve(command, *files, "--output", "layout.csv")
    assert answer["total"] == 14
    assert answer["pairs"] == [["Saw", "Mid"], ["Paint", "South"], ["Store", "North"]]
    assert "total is 14" in command.run("verify", *files, "layout.csv")
    assert "accepted" in command.run("verify", *files, "-", stdin=json.dumps(answer))
    fixed = command.write("fixed.csv", "facility,location\nsaw,north\n")
    assert solve(command, *files, "--fixed", fixed)["total"] == 28
    command.write(fixed, "facility,location\nSaw,North\nPaint,North\n")
    assert 'location 0 ("Paint", "North")' in command.refuse("qap", *files, "--fixed", fixed)


@pytest.mark.parametrize(
    ("solution", "status", "words"),
    [
        ("3 14\n2 3 1\n", 0, "total is 14"),
        ("14\n1,2,\n0\n", 0, "total is 14"),
        ("2 3 1", 0, "total is 14"),
        ("3 14\n3 1 2\n", 1, "inverse"),
        ("3 15\n2 3 1\n", 1, "states the total 15, but its permutation gives 14"),
        ("3 14\n2 3\n", 1, "lists 2 locations"),
        ("3 14\n2 2 1\n", 1, "both at location 1"),
        ("3 14\n2 x 1\n", 2, 'line 2, cell 2: "x"'),
    ],
)
def test_qaplib_solutions(command, solution, status, words):
    files = [command.write("p.dat", QAPLIB), command.write("p.sln", solution)]
    assert words in command.run("verify", *files, status=status)


def test_a_timed_search_with_a_start_and_a_plot(command, rng):
    stack = command.write("a<b.npy", rng.integers(0, 99, (2, 30, 30)))
    first = solve(command, stack, "--method", "faq", "--output", "first.json")
    second = solve(command, stack, "--start", "first.json", "--time-limit", 0.1, "--plot", "p.svg")
    assert second["status"] == "feasible"
    assert second["bound"] < second["total"] <= first["total"]
    text = "".join(ElementTree.parse(command.folder / "p.svg").getroot().itertext())
    assert stack in text
    assert str(second["total"]) in text
    assert solve(command, stack, "--target", 1e9, "--time-limit", 1000)["total"] > first["total"]
    stopped = solve(command, stack, "--method", "exact", "--time-limit", 0.1, status=1)
    assert stopped["status"] == "stopped"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([FLOW], "one QAPLIB file, or a matrix of flows and then one of distances"),
        ([QAPLIB[:-5]], "holds 16, and QAPLIB's two matrices would be 18"),
        ([FLOW, "1 2\n3 4\n"], "only 2 locations"),
        ([FLOW, DISTANCE.replace("4", "inf")], "line 1, cell 3: this is infinite"),
        ([FLOW, DISTANCE.replace("4", "nan")], "line 1, cell 3"),
        ([NAMED_FLOW, NAMED_DISTANCE.replace("Mid,2", "Mid,")], '("Mid", "North")'),
        ([NAMED_FLOW.replace(",Paint", ",Pain"), NAMED_DISTANCE], '"Paint"'),
    ],
)
def test_bad_files(command, files, words):
    names = [command.write(f"{k}.txt", text) for k, text in enumerate(files)]
    assert words in command.refuse("qap", *names)


def test_assign_points_to_qap(command):
    assert "bijex qap" in command.refuse("assign", "-", stdin=QAPLIB)
