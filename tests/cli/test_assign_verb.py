"""`bijex assign`: its answers, the forms they take, and its manners as a process."""

import csv
import itertools
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

OPTIMA = {f"assign{100 * k}": total for k, total in enumerate([305, 475, 626, 804], 1)}
OPTIMA |= {f"assign{100 * k}": total for k, total in enumerate([991, 1176, 1362, 1552], 5)}
OPTIMA |= {"assignp800": 2239, "assignp1500": 5839, "assignp3000": 18696, "assignp5000": 48533}


def slow_problem(command):
    """Arguments that keep the solver busy for many seconds."""
    rng = np.random.default_rng(0)
    x, y = (command.write(f"{k}.npy", rng.random((100_000, 3)) + k) for k in range(2))
    return [x, y, "--metric", "euclidean"]


@pytest.mark.parametrize(("name", "total"), OPTIMA.items())
def test_orlib_optima_are_found_and_verified(command, orlib, name, total):
    problem = orlib / f"{name}.txt"
    assert command.solve(problem, "--output", "a.json")["total"] == total
    assert "accepted" in command.run("verify", problem, "a.json")


def test_table(command):
    assert command.run("assign", "-", stdin="4 1 3\n2 0.5 5\n").splitlines() == [
        "row  col  cost",
        "  0    1     1",
        "  1    0     2",
        "unmatched columns: 2",
        "total 3 (optimal, 2 pairs)",
    ]


def test_json_carries_duals_that_prove_the_optimum(command, example):
    answer, cost = command.solve(example), np.loadtxt(example)
    assert (answer["status"], answer["total"]) == ("optimal", 60)
    assert (np.add.outer(answer["u"], answer["v"]) <= cost).all()
    assert sum(answer["u"]) + sum(answer["v"]) == 60


def test_maximize_and_cost_limit(command):
    assert command.solve("-", "--maximize", stdin="1 9\n4 -inf\n")["total"] == 13
    assert "line 2, cell 2" in command.refuse("assign", "-", "--maximize", stdin="1 9\n4 inf\n")
    answer = command.solve("-", "--cost-limit", 5, stdin="1 4\n4 9\n")
    assert (answer["rows"], answer["unmatched_rows"], answer["unmatched_cols"]) == ([0], [1], [1])


def test_infeasible_problems_name_the_rows_and_give_the_best_part(command):
    text = "1 - -\n2 - -\n1 2 3\n"
    assert "rows 0, 1" in command.run("assign", "-", stdin=text, status=1)
    answer = command.solve("-", stdin=text, status=1)
    assert (answer["competing_rows"], answer["competing_cols"]) == ([0, 1], [0])
    assert (answer["status"], answer["rows"], answer["total"]) == ("infeasible", [0, 2], 3)


def test_totals_past_int64_print_exactly(command):
    text = f"{-(2**63)} 0\n0 {1 - 2**63}\n"
    assert command.solve("-", stdin=text)["total"] == 1 - 2**64
    assert f"total {1 - 2**64} " in command.run("assign", "-", stdin=text)


def test_a_float_total_that_overflows_is_null(command):
    assert command.solve("-", stdin="1e308 inf\ninf 1e308\n")["total"] is None


def test_batches_name_each_problem(command):
    command.write("=a.txt", "1 2\n4 3\n")
    command.write("s.npy", np.array([[[5, 1]], [[2, 7]]]))
    answers = command.solve("=a.txt", "s.npy", "--output", "out.csv")
    assert [(answer["problem"], answer["total"]) for answer in answers] == [
        ("=a.txt", 4),
        ("s.npy[0]", 1),
        ("s.npy[1]", 2),
    ]
    rows = list(csv.reader((command.folder / "out.csv").read_text().splitlines()))
    assert rows[:2] == [["problem", "row", "col", "cost"], ["'=a.txt", "0", "0", "1"]]
    command.write("s.npy", np.array([[[5, 1]], [[2, np.nan]]]))
    assert "s.npy[1]: " in command.refuse("assign", "s.npy")
    assert command.solve(command.write("s.npy", np.ones((0, 2, 2)))) == []


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "manhattan", "cosine"])
def test_points(command, metric):
    rng = np.random.default_rng(3)
    x, y = rng.random((30, 3)), rng.random((20, 3))
    np.savetxt(command.folder / "x.csv", x, delimiter=",", header="x,y,z", comments="")
    table = command.run(
        "assign", "x.csv", command.write("y.npy", y), "--metric", metric, "--output", "-"
    )
    cost = cdist(x, y, metric.replace("manhattan", "cityblock"))
    rows, cols = linear_sum_assignment(cost)
    expected = np.column_stack([rows, cols, cost[rows, cols]])
    assert np.loadtxt(table.splitlines()[1:], delimiter=",") == pytest.approx(expected)


def test_k_best_ranks_all_there_are(command):
    cost = np.random.default_rng(4).integers(0, 50, (4, 4))
    totals = sorted(cost[range(4), order].sum() for order in itertools.permutations(range(4)))
    answers = command.solve(command.write("m.npy", cost), "--k-best", 99)
    assert [answer["total"] for answer in answers] == totals
    (partial,) = command.solve("-", "--k-best", 3, stdin="1 inf\n2 inf\n", status=1)
    assert partial["status"] == "infeasible"


def test_warm_starts_never_change_the_optimum(command):
    rng = np.random.default_rng(5)
    command.run("assign", command.write("m.npy", rng.random((300, 300))), "--output", "old.json")
    wrong = {"rows": [0, 0, -4, 10**9], "cols": [7, 10**9, 1, 1], "u": [1e300, None], "v": [3]}
    for start in ["old.json", command.write("wrong.json", json.dumps(wrong))]:
        cost = rng.random((300, 310))
        answer = command.solve(command.write("m.npy", cost), "--warm-start", start)
        assert answer["cols"] == linear_sum_assignment(cost)[1].tolist()


@pytest.mark.parametrize("size", [0, 6, 50, 200])
def test_plots_mark_each_pair_and_escape_the_title(command, size):
    name = command.write("<a>&\x01.npy", np.random.default_rng(6).random((size, size + 2)))
    picture = ElementTree.fromstring(command.run("assign", name, "--plot", "-"))
    assert picture.findtext("{*}title") == "<a>&\ufffd.npy"
    chosen = picture.find(".//{*}g[@font-weight='bold']")
    assert len([mark for mark in chosen if not mark.tag.endswith("text")]) == size


@pytest.mark.parametrize("width", [1, 2, 5])
def test_plots_of_points_join_each_pair(command, width):
    points = command.write("p.npy", np.random.default_rng(7).random((9, width)))
    picture = command.run("assign", points, points, "--metric=euclidean", "--plot=-")
    assert (picture.count("<line"), picture.count("<circle")) == (9, 18)


def test_files_are_replaced_whole_or_not_at_all(command, example):
    target = command.folder / command.write("old.csv", "precious")
    target.chmod(0o600)
    (command.folder / "link.csv").symlink_to(target)
    command.refuse("assign", "-", "--output", "link.csv", stdin="1 nan")
    assert "is an input" in command.refuse("assign", "old.csv", "--output", "link.csv")
    assert target.read_text() == "precious"
    command.run("assign", example, "--output", "link.csv")
    assert target.read_text().startswith("row,col,cost\n0,5,12\n")
    assert target.stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(command.folder)) == ["link.csv", "old.csv"]


def test_a_time_limit_gives_a_partial_answer(command):
    answer = command.solve(*slow_problem(command), "--time-limit", 0.05, status=1)
    assert answer["status"] == "stopped"


def catches_interrupts(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGINT - 1) & 1


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_ctrl_c_prints_the_pairs_so_far_and_writes_no_file(command):
    with subprocess.Popen(
        [command.path, "assign", *slow_problem(command), "--json", "--output", "out.csv"],
        cwd=command.folder,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not catches_interrupts(process):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=60)[0])["status"] == "stopped"
    assert process.returncode == -signal.SIGINT
    assert not (command.folder / "out.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve m", '"solve" is not a verb'),
        ("assign", "needs a file"),
        ("assign absent", "absent: No such file"),
        ("assign .", "Is a directory"),
        ("assign - -", "only one file"),
        ("assign m --fast", "--fast is not an option of assign"),
        ("assign m --threads", "--threads needs a value"),
        ("assign m --threads 0", '--threads is "0"'),
        ("assign m --time-limit soon", '--time-limit is "soon"'),
        ("assign m --cost-limit nan", '--cost-limit is "nan"'),
        ("assign m --metric cosine", "takes two files"),
        ("assign m m --k-best 2", "not a batch"),
        ("assign m m --plot p.svg", "not a batch"),
        ("assign m --plot p.png", "writes SVG"),
        ("assign m --output absent/a.csv", "cannot write absent/a.csv"),
        ("assign m --warm-start m", "needs the duals"),
    ],
)
def test_usage_errors(command, arguments, message):
    command.write("m", "1 2\n3 4\n")
    assert message in command.refuse(*arguments.split())


def test_every_verb_has_help_with_examples(command):
    assert command.run("--version").startswith("bijex ")
    verbs = command.run("--help").split("Verbs:\n")[1].split("\n\n")[0]
    for verb in (line.split()[0] for line in verbs.splitlines()):
        assert f"Examples:\n  bijex {verb} " in command.run(verb, "--help")
