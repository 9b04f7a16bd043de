"""Tables with names, as people save them."""

import gzip
import json

import pytest

CLEAN = "task,Köln,North\nWind #1,4.5,1\nRain,2,\n"
PAIRS = [["Wind #1", "North"], ["Rain", "Köln"]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("task", ""),
        CLEAN.replace("task", "Reading"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Costs, June\nsep=;\n;Köln;North\nWind #1;4,5;1\nRain;2;n/a\n",
        "Plan,,\nVersion,3,\n,,\n" + CLEAN + "# checked\n",
        "Costs, week 3, north\n" + CLEAN,
        ",Costs,,\n,,Köln,North\n,Wind #1,4.5,1\n,Rain,2,-\n",
        'task," Köln ",,North\n"Wind\r\n#1","4.5",,1\n\u00a0Rain ,2,,N/A\n',
        'task Köln North\n"Wind #1"  4.5  1\nRain  2  -\n',
        "task,sensor,cost\nWind #1,Köln,4.5\nwind #1,North,1\nRain,KÖLN,2\nRain,North,\n",
        "Wind #1,Köln,4.5\nWind #1,North,1\nRain,Köln,2\n",
        "Note;Cost (h);Sensor;Task\n;4,5;Köln;Wind #1\nnew;1;North;Wind #1\n;2;Köln;Rain\n",
        "what,where,hours\nWind #1,Köln,4.5\nWind #1,North,1\nRain,Köln,2\n",
        "Köln,Task,North\n4.5,Wind #1,1\n2,Rain,\n",
        "#,task,Köln,North,Notes\n1,Wind #1,4.5,1,checked\n2,Rain,2,,\n",
        "Wind #1,Köln,4.5\nWind\u00a0#1,North,1\nRain,Ko\u0308ln,2\n",
        gzip.compress(CLEAN.encode()),
    ],
)
def test_variants_give_the_same_pairs(command, text):
    answer = command.solve("-", stdin=text)
    assert (answer["pairs"], answer["total"]) == (PAIRS, 3)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_read_when_named(command, encoding):
    assert "encoding" in command.refuse("assign", "-", stdin=CLEAN.encode(encoding))
    answer = command.solve("-", "--encoding", encoding, stdin=CLEAN.encode(encoding))
    assert answer["pairs"] == PAIRS


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("task,101,102\n7,5,1\n8,1,5\n", []),
        ("task,sensor,cost\n7,102,1\n8,101,1\n", []),
        ("id,101,102\n7,5,1\n8,1,5\n", ["--format", "table"]),
    ],
)
def test_numbers_may_be_names(command, text, options):
    assert command.solve("-", *options, stdin=text)["pairs"] == [["7", "102"], ["8", "101"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + " RAIN,1,2\n", 'line 4, cell 1: an earlier row is named "RAIN" too'),
        ("task,A,a\nt,1,2\n", 'line 1, cell 3: an earlier column is named "a" too'),
        (CLEAN + "Snow,1\n", "line 4: this row has 2 cells, but line 1 has 3"),
        ("task,A,B\nt,1,2,3\nu,1,2\n", "line 2: this row has 4 cells, but line 1 has 3"),
        (CLEAN + "Total,6.5,1\n", "line 4: the last row seems to hold totals"),
        (CLEAN + ",1,2\n", "line 4, cell 1: the name of the row is missing"),
        ("site,A,B\nt,one,2\nu,1,2\nv,3,4\n", 'line 2, cell 2: "one" is not a number'),
        ("task,A,,B\nt,1,2,3\n", 'line 2, cell 3: "2" is in a column that has no name'),
        ("task;A;B\nt;1.234;2\n", 'line 2, cell 2: "1.234" may have decimals or thousands'),
        ("task,sensor,cost\nt,A,1\nu,A,1\nT,a,2\n", 'line 4: "t" with "A" already has a cost'),
    ],
)
def test_bad_tables_are_explained(command, text, message):
    assert message in command.refuse("assign", "-", stdin=text)


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.json"])
def test_answers_are_verified_by_name(command, name):
    costs = 'task,"=A,1","12"" Kö"\nt,5,1\nu,1,5\n'
    command.run("assign", "-", "--output", name, stdin=costs)
    reordered = 'task,"12"" Kö","=A,1"\nt,1,5\nu,5,1\n'
    assert json.loads(command.run("verify", "-", name, "--json", stdin=reordered))["accepted"]


def test_columns_line_up_under_wide_and_combining_characters(command):
    lines = command.run("assign", "-", stdin="task,A,B\n東京,1,5\nKo\u0308ln,5,1\n").splitlines()
    assert [line.split("  ")[:2] for line in lines[1:3]] == [["東京", "A"], ["Ko\u0308ln", "B"]]
