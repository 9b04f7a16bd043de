"""`bijex tsp`, its readers, and `bijex verify` on its answers."""

import json
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

CAPITALS = Path(__file__).parents[2] / "examples" / "capitals.csv"
PLANE = "NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
WEIGHTS = "TYPE : TSP\nDIMENSION : {}\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {}\n"


def solve(command, *arguments, **keywords):
    return json.loads(command.run("tsp", *arguments, "--json", **keywords))


@pytest.mark.parametrize("name", ["answer.csv", "answer.json", "answer.tour"])
@pytest.mark.parametrize("route", [(), ("--start", "lisbon", "--end", "Helsinki")])
def test_each_form_of_answer_verifies(command, name, route):
    printed = command.run("tsp", CAPITALS, *route, "--output", name)
    assert " km (optimal, 24 cities)" in printed
    verdict = json.loads(command.run("verify", CAPITALS, name, *route, "--json"))
    assert verdict["total"] == solve(command, CAPITALS, *route)["total"]
    assert "must start" in command.run("verify", CAPITALS, name, "--end", "Rome", status=1)


def test_a_path_has_its_ends_and_names(command):
    answer = solve(command, CAPITALS, "--start", "Lisbon", "--end", "Helsinki")
    assert (answer["pairs"][0], answer["cities"][-1]) == (["Lisbon", "Madrid"], "Helsinki")
    assert len(answer["pairs"]) == 23
    assert "Lisbon" in command.refuse("tsp", CAPITALS, "--start", "Lisbn")


def test_a_changed_answer_is_rejected(command):
    cities = command.write("c.txt", "0 0\n3 4\n3 0\n0 4\n")
    for answer, words in [
        ("stop,city,leg\n0,0,3\n1,2,4\n2,1,3\n3,3,1\n", "stop 3 a leg of 1"),
        ('{"tour": [0, 2, 1, 3], "total": 13}', "its total is 14"),
        ("TOUR_SECTION\n1 2 3\n-1\n", "lacks city 3"),
    ]:
        assert words in command.run("verify", cities, "-", stdin=answer, status=1)


@pytest.mark.parametrize(
    ("kind", "second", "leg"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("EUC_3D", "2 3 6.4", 7),
        ("CEIL_2D", "3 4.1", 6),
        ("ATT", "30 40", 16),
        ("MAN_2D", "1.3 -2.3", 4),
        ("MAN_3D", "1 2 3", 6),
        ("MAX_2D", "1 -2.6", 3),
        ("MAX_3D", "1 2 9", 9),
        ("GEO", "0 1.30", 167),
        ("XRAY1", "350 2 3", 1000),
        ("XRAY2", "350 15 3", 1000),
    ],
)
def test_weight_types(command, kind, second, leg):
    origin = " 0" * len(second.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n2 {second}\n1{origin}\n"
    assert solve(command, "-", stdin=text)["total"] == 2 * leg


@pytest.mark.parametrize("order", ["ROW", "COL"])
@pytest.mark.parametrize("part", ["UPPER", "LOWER", "UPPER_DIAG", "LOWER_DIAG"])
def test_weight_formats(command, part, order):
    matrix = np.triu(2 ** np.arange(25).reshape(5, 5), 1)
    matrix += matrix.T
    kept = np.tri(5, k=0 if "DIAG" in part else -1, dtype=bool)
    kept = kept.T if part.startswith("UPPER") != (order == "COL") else kept
    answers = [
        solve(command, "-", stdin=WEIGHTS.format(5, name) + f"EDGE_WEIGHT_SECTION\n{numbers}\nEOF")
        for name, numbers in [
            (f"{part}_{order}", " ".join(map(str, matrix[kept]))),
            ("FULL_MATRIX", "\n".join(map(str, matrix.ravel()))),
        ]
    ]
    assert answers[0] == answers[1]


def test_fixed_edges_are_kept(command):
    text = PLANE.replace("3", "4") + "1 0 0\n2 3 4\n3 3 0\n4 0 4\nFIXED_EDGES_SECTION\n1 2\n-1\n"
    assert solve(command, "-", stdin=text)["total"] == 16


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nA,0,0\nB,3,4\nC,3,0\nD,0,4\n",
        "\ufeffTrip\r\n\r\nY (m);Note;X;PLACE\r\n0;far;0;A\r\n4,0;;3;B\r\n;;;\r\n0;;3;C\r\n4;;0;D",
        "shop\tx\ty\nA\t0\t0\nB\t3\t4\nC\t3\t0\nD\t0\t4\n",
        ",D,C,B,A\nA,4,3,5,0\nB,3,4,0,5\nC,5,0,4,3\nD,0,5,3,4\n",
        ",A,B,C,D\nA,0,,,\nB,5,0,,\nC,3,4,0,\nD,4,3,5,0\n",
        "from,to,distance\nA,B,5\nA,C,3\nA,D,4\nB,C,4\nB,D,3\nC,D,5\n",
    ],
)
def test_tables_as_people_save_them(command, text):
    answer = solve(command, "-", stdin=text)
    assert (answer["cities"], answer["total"]) == (["A", "C", "B", "D"], 14)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLANE + "1 0 0\n2 1 1\nEOF\n", "cut short: it has 2 of the 3 cities"),
        (PLANE + "1 0 0\n2 1 1\n3 4", "line 8: the line is cut short"),
        (PLANE + "1 0 0\n2 nan 1\n3 4 4\n", 'line 7, cell 2: "nan" is not a finite'),
        (PLANE + "1 0 0\n1 1 1\n3 4 4\n", "city 1 is listed twice"),
        (PLANE + "1 0 0\n2 1 1\n3 4 4\n4 5 5\n", "more than the section holds"),
        (PLANE.replace("TSP", "CVRP"), "TYPE CVRP is not supported"),
        (PLANE.replace("EUC_2D", "SPECIAL"), "SPECIAL is not supported"),
        (PLANE.replace("3", "3000000000"), "the limit is 2000000"),
        (PLANE.replace("NODE_COORD_SECTION\n", ""), "no NODE_COORD_SECTION"),
        (WEIGHTS.format(10**6, "UPPER_ROW") + "EDGE_WEIGHT_SECTION\n1 2", "it has 2 of the"),
        ("city,lat,lon\nA,1,2\nB,,3\n", "line 3, cell 2: the coordinate is missing"),
        ("city,lat,lon\nA,1,2\nB,100,3\n", "latitude is outside"),
        ("city,lat,lon\nA,1,2\na,2,3\n", "line 2 is named"),
        ("1 2\n3 4\n", "points or distances"),
    ],
)
def test_bad_files_are_explained(command, text, words):
    assert words in command.refuse("tsp", "-", stdin=text)


@pytest.mark.parametrize("count", range(4))
def test_few_cities(command, count):
    text = "x,y\n" + "1,1\n" * count
    assert solve(command, "-", "--plot", "p.svg", stdin=text)["tour"] == list(range(count))


def test_no_tour_writes_no_file(command):
    text = "0 1 inf\n1 0 1\ninf 1 0\n"
    assert "every tour" in command.run("tsp", "-", "--output", "a.csv", stdin=text, status=1)
    assert not (command.folder / "a.csv").exists()
    assert solve(command, "-", "--end", 2, stdin=text)["total"] == 2


def test_names_stay_text(command):
    text = "name,x,y\n<b>&,0,0\n=1+1,3,4\nC,3,0\n"
    command.run("tsp", command.write("c.csv", text), "--plot", "p.svg", "--output", "a.csv")
    picture = ET.parse(command.folder / "p.svg")
    assert "<b>&" in [element.text for element in picture.iter()]
    assert len(picture.find(".//{*}polyline").get("points").split()) == 4
    assert "'=1+1" in (command.folder / "a.csv").read_text()
    assert "accepted" in command.run("verify", "c.csv", "a.csv")


def test_a_search_repeats_on_any_number_of_threads(command):
    points = command.write("p.npy", np.random.default_rng(0).random((400, 2)))
    answers = [solve(command, points, "--seed", 7, "--threads", count) for count in (1, 3)]
    assert answers[0] == answers[1]
    assert 0 < answers[0]["gap"] < 0.015
