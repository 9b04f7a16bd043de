"""bijex match and bijex generate, and verify on their answers."""

import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

# The smallest tree without a symmetry, and the same under other names.
EDGES = [tuple(edge) for edge in ("ab", "bc", "cd", "de", "ef", "cg")]
NUMBERS = {"a": 4, "b": 0, "c": 6, "d": 2, "e": 5, "f": 1, "g": 3}
PAIRS = [[name, str(number)] for name, number in NUMBERS.items()]


def lines(form, edges=EDGES):
    return "".join(form.format(*edge) for edge in edges)


@pytest.fixture
def graphs(command):
    numbered = [(NUMBERS[u], NUMBERS[v]) for u, v in EDGES]
    return command.write("a.txt", lines("{} {}\n")), command.write(
        "b.txt", lines("{} {}\n", numbered)
    )


def match(command, *arguments):
    return json.loads(command.run("match", *arguments, "--json"))


@pytest.mark.parametrize(
    "text",
    [
        lines("{}\t{}\r\n"),
        "\ufeffSource,Target\n" + lines("{},{}\n"),
        "Roads, 2024\n\nfrom;to;\n" + lines("{};{};\n") + ";;\n",
        "# a, b\n%c\n#d e\n" + lines("{}  {} # f g\n"),
        "id,target,kind,source\n" + lines('7,"{}",road,"{}"\n'),
        "```text\n" + lines("{} {}\n") + "```\n",
        "node1 node2\n" + lines("{} {}\n"),
        "x,y,length\n" + lines("{},{},2\n"),
        lines("{} {} {{'colour': 'red', 'weight': 1.0}}\n"),
        lines("{0} {1}\n{1} {0}\n{0} {1}\n"),
        lines("{} {} 1 1700000000\n"),
    ],
)
def test_every_layout_of_a_list_gives_the_same_pairs(command, graphs, text):
    answer = match(command, command.write("other.txt", text), graphs[1])
    assert (answer["pairs"], answer["common_edges"]) == (PAIRS, 6)


def test_matrices_are_graphs(command, graphs):
    matrix = np.zeros((7, 7), int)
    for u, v in EDGES:
        matrix[NUMBERS[u], NUMBERS[v]] = matrix[NUMBERS[v], NUMBERS[u]] = 1
    entries = lines("{} {}\n", np.argwhere(np.tril(matrix)) + 1)
    rows = [",".join(map(str, row)) for row in matrix]
    forms = {
        "b.mtx": "%%MatrixMarket matrix coordinate pattern symmetric\n7 7 6\n" + entries,
        "b.npy": matrix,
        "b.csv": "\n".join(rows),
        "named.csv": ",p,q,r,s,t,u,v\n" + lines("{},{}\n", zip("pqrstuv", rows, strict=True)),
    }
    for name, content in forms.items():
        answer = match(command, graphs[0], command.write(name, content))
        assert answer["mapping"] == list(NUMBERS.values())


def test_lone_nodes_loops_and_gaps(command):
    a = command.write("a.txt", "x y\ny y\nlone\nspare\n")
    answer = match(command, a, command.write("b.txt", "0 2\n0 0\n"))
    assert answer["pairs"][1:] == [["x", "2"], ["y", "0"]]
    assert (answer["pairs"][0][1], answer["common_edges"]) == ("1", 2)
    assert "unpaired: " in command.run("match", a, "b.txt")


def test_direction_and_weight_break_a_tie(command):
    a = command.write("a.txt", "p q 1\nq r 9\n")
    assert match(command, a, command.write("b.txt", "x y 9\ny z 1\n"))["mapping"] == [2, 1, 0]
    a, b = command.write("a.txt", "p q\nq r\n"), command.write("b.txt", "z y\ny x\n")
    assert match(command, a, b, "--directed")["mapping"] == [2, 1, 0]


def test_known_pairs_and_similarities_overrule_the_edges(command, graphs):
    known = command.write("known.csv", "a,b\nG,4\n\nb,1\n")
    pairs = dict(match(command, *graphs, "--known", known)["pairs"])
    assert (pairs["g"], pairs["b"]) == ("4", "1")
    for text in ",4,0\ng,9,0\nf,,9\n", "row,column,cost\ng,4,9\nf,0,9\n":
        pairs = dict(match(command, *graphs, "--similarity", command.write("s.csv", text))["pairs"])
        assert (pairs["g"], pairs["f"]) == ("4", "0")


@pytest.mark.parametrize(
    ("option", "text", "words"),
    [
        ("--known", "a 4\n\nzebra 1\n", 'line 3: there is no node of the first graph "zebra"'),
        ("--known", "a 9\n", 'line 1: there is no node of the second graph "9"'),
        ("--known", "a 4\nb 4\n", 'line 2: the node of the second graph "4" already has'),
        ("--truth", "p q\n", "no line pairs"),
        ("--similarity", "1 2\n3 4\n", "the similarities need them too"),
        (None, "a b\nNew York Boston\n", 'line 2, cell 3: "Boston" is not a weight'),
        (None, "a b 1\nb c nan\n", 'line 2, cell 3: "nan" is not a weight'),
        (None, "1 2\n2 3 4 5 6\n", "line 2: this line has 5 cells"),
        (None, "a,b\n,c\n", "line 2, cell 1: a node is missing"),
        (None, "# nothing\n", "no edges"),
    ],
)
def test_bad_input_gives_its_line(command, graphs, option, text, words):
    bad = command.write("bad.txt", text)
    assert words in command.refuse(
        "match", *([*graphs, option, bad] if option else [bad, graphs[1]])
    )


@pytest.mark.parametrize("source", [["blocks", "--nodes", 60, "--degree", 8], ["mine.txt"]])
def test_generated_pairs_are_matched_scored_and_verified(command, source):
    command.run("generate", "regular", "--nodes", 30, "--degree", 6, "--output", "first")
    edges = [line.split(",") for line in (command.folder / "first/a.csv").read_text().split()[1:]]
    command.write("mine.txt", lines("=n{0} =n{1} 1{0}.5\n", edges) + "lone\n")
    command.run("generate", *source, "--noise", 0.03, "--output", "pair")
    files = "pair/a.csv", "pair/b.csv"
    table = command.run("match", *files, "--truth", "pair/truth.csv", "--output", "pairs.csv")
    assert "accuracy 1.000" in table
    assert "are related" in table
    assert "accepted" in command.run("verify", *files, "pairs.csv")
    answer = match(command, *files, "--start", "pairs.csv")
    assert "accepted" in command.run("verify", *files, "-", stdin=json.dumps(answer))
    answer["common_edges"] += 1
    assert "claims" in command.run("verify", *files, "-", stdin=json.dumps(answer), status=1)


def test_unrelated_graphs_get_a_warning(command):
    for seed in 1, 2:
        command.run(
            "generate", "random", "--nodes", 30, "--degree", 6, "--seed", seed, "--output", seed
        )
    assert "no better than unrelated" in command.run("match", "1/a.csv", "2/a.csv")


def test_generate_refuses_to_replace_its_input(command, graphs):
    command.run("generate", graphs[0], "--output", "pair")
    assert "pair/a.csv" in command.refuse("generate", "pair/a.csv", "--output", "pair")
    assert "noise is 2" in command.refuse("generate", "random", "--noise", 2, "--output", "pair")


def test_the_picture_has_each_edge_once(command, graphs):
    a = command.write("more.txt", lines("{} {}\n") + "a <&>\n")
    picture = ElementTree.fromstring(command.run("match", a, graphs[1], "--plot", "-"))
    assert len(picture.findall(".//{*}line")) == 7
    assert "<&>" in picture.itertext()
