"""`bijex verify` accepts what `bijex assign` writes, and explains altered answers."""

import json

import pytest

BIG = 2**64 - 1


@pytest.mark.parametrize("answer", ["a.json", "a.csv"])
@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        ("0.1 0.7\n0.3 0.2\n0.9 1e-9\n", [], 0),
        (f"{BIG} {BIG - 1}\n{BIG} {BIG}\n", [], 0),
        ("1 9\n4 -inf\n", ["--maximize"], 0),
        ("1 4\n4 9\n", ["--cost-limit", 5], 0),
        ("1 4\n4 9\n", ["--cost-limit", 0], 0),
        ("1 inf\n2 inf\n", [], 1),
        ("", [], 0),
    ],
)
def test_own_answers_are_accepted(command, text, options, status, answer):
    command.run("assign", command.write("m", text), *options, "--output", answer, status=status)
    assert command.run("verify", "m", answer, *options).startswith("accepted")


@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        ('{"rows": [0, 1], "cols": [0, 1], "total": 5}', "wrong_total"),
        ('{"rows": [0, 1], "cols": [1, 0], "total": 6}', "suboptimal"),
        ('{"rows": [0, 1], "cols": [0, 0]}', "bad_pair"),
        ('{"rows": [0, 1], "cols": [0, 2]}', "bad_pair"),
        ('{"rows": [0], "cols": [0]}', "incomplete"),
        ("row,col,cost\n0,0,2\n1,1,2\n", "wrong_total"),
        ("row;col\r\n0;1\r\n1;0\r\n", "suboptimal"),
    ],
)
def test_altered_answers_are_rejected(command, answer, finding):
    problem = command.write("m", "1 2\n4 3\n")
    verdict = json.loads(command.run("verify", problem, "-", "--json", stdin=answer, status=1))
    assert (verdict["accepted"], verdict["finding"]) == (False, finding)


def test_a_total_past_int64_is_checked_to_its_last_digit(command):
    answer = command.solve(command.write("m", f"{BIG} inf\ninf {BIG}\n"))
    answer["total"] += 1
    assert str(2 * BIG) in command.run("verify", "m", "-", stdin=json.dumps(answer), status=1)


def test_the_objective_comes_from_the_options_alone(command):
    answer = command.run("assign", command.write("m", "1 2\n4 3\n"), "--maximize", "--json")
    assert "made with --maximize" in command.run("verify", "m", "-", stdin=answer, status=1)


def test_batches(command):
    files = [command.write("a", "1 2\n4 3\n"), command.write("b", "5 1\n")]
    answers = command.solve(*files)
    answers[1]["cols"] = [0]
    first, second = command.run(
        "verify", *files, "-", stdin=json.dumps(answers), status=1
    ).splitlines()
    assert first.startswith("a: accepted")
    assert second.startswith("b: rejected")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ('{"rows": [0],\n"cols": [', "line 2"),
        ('{"rows": [0]}', 'no list "cols"'),
        ('{"rows": [0.5], "cols": [0]}', 'item 0 of "rows" is not an index'),
        ('{"rows": [0], "cols": []}', '"rows" has 1 items, but "cols" has 0'),
        ("[]", "one answer for each problem"),
        ("1,2,3,4\n", "the columns row, col and cost"),
    ],
)
def test_unreadable_answers_are_bad_input(command, answer, message):
    assert message in command.refuse("verify", command.write("m", "1 2\n"), "-", stdin=answer)
