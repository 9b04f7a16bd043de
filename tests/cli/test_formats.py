"""Files as people and programs save them, read through the command."""

import gzip
import io
import math
import random
import struct
from decimal import Decimal, localcontext

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from scipy.optimize import linear_sum_assignment

CLEAN = "4 1.5 3\n2 inf 5\n3 2 1200\n"


def cells_of(command, source, *options):
    """Every allowed cell of a small matrix, found by ranking all its matchings."""
    table = command.run(
        "assign", source, "--k-best", 10**6, "--cost-limit", 1e30, "--output", "-", *options
    )
    lines = (line.split(",") for line in table.splitlines()[1:])
    return {(int(row), int(col)): Decimal(cost) for _, row, col, cost in lines}


def cells_in(matrix):
    return {at: Decimal(str(cost)) for at, cost in np.ndenumerate(matrix) if cost != math.inf}


def diagonal_costs(command, numerals):
    """What each numeral reads as. A problem of one pair per row leaves the solver no choice."""
    lines = "".join(f"{k} {k} {text}\n" for k, text in enumerate(numerals, 1))
    table = command.run(
        "assign", "-", "--format=orlib-sparse", "--output=-", stdin=f"{len(numerals)}\n{lines}"
    )
    return [line.split(",")[2] for line in table.splitlines()[1:]]


@pytest.mark.parametrize(
    "text",
    [
        "4,1.5,3\n2,,5\n3,2,1200",
        "\ufeff4;1,5;3\r\n2;-;5\r\n3;2;1.200\r\n",
        "4\t1.5\t3\r2\tN/A\t5\r3\t2\t1,200\r",
        "4 1,5 3\n2 x 5\n3 2 1200\n",
        "  4 \t1.5   3  \n\n2\t∞ 5\n3 2 1.2E+03\n\n\n",
        "4, 1.5, 3,\n2, +Infinity, 5\n3, 2, +1200,,\n",
        '"4","1,5","3"\n"2","#N/A","5"\n"3","2","1 200"\n',
        "Costs, week 12,,\n,,,\n,4,1.5,3\n,2,\u2013,5\n,,,\n,3,2,1200\n",
        "Costs for 2026\nleft middle right\n4 1.5 3\n2 INF 5\n3 2 1200\n",
        "# minutes\n4 1.5 3  # first\n% second\n2 inf 5\n3 2 1200\n",
        "sep=;\n4;1.5;3\n2;;5\n3;2;1'200\n",
        " 3\n 4 1.5 3 2\n inf 5 3 2\n 1200\n",
        "3\n4,1.5,3\n2,inf,5\n3,2,1200\n",
        "3\n3 3 1200\n1 1 4\n1 2 1.5\n1 3 3\n2 1 2\n2 3 5\n3 1 3\n3 2 2\n",
        gzip.compress(CLEAN.encode()),
    ],
)
def test_variants_read_as_the_clean_file(command, text):
    assert cells_of(command, command.write("f", text)) == cells_in(np.loadtxt(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n\n3\n", "line 3: this row has 1 cell, but line 1 has 2"),
        ("1,2\n3,4,5\n", "line 2: this row has 3 cells, but line 1 has 2"),
        ("1 2\n3 4o\n", 'line 2, cell 2: "4o" is not a number'),
        ("l 2 3\n4 5 6\n", 'line 1, cell 1: "l" is not a number'),
        ("1,2\n#DIV/0!,4\n", 'line 2, cell 1: "#DIV/0!" is not a number'),
        ("1 2\n3 \x1b[2J\n", '"?[2J" is not a number'),
        ("1 NaN\n3 4\n", 'line 1, cell 2: "NaN" is not a cost'),
        ("1 2\n-inf 4\n", "line 2, cell 1: -inf is not allowed when minimising"),
        ("1 1e999\n", "past the range of a double"),
        ("-1 18446744073709551615\n", "line 1, cell 2: with this number the integers fit neither"),
        ("1.234;5\n6;7\n", 'line 1, cell 1: "1.234" may have decimals or thousands'),
        ("1,234\t5\n6\t7\n", '"1,234" may have decimals or thousands'),
        ("1,5;2\n3;4.5\n", 'line 2, cell 2: "4.5" has another decimal mark'),
        (",0,1\n0,5,6\n1,7,9\n", "the first row and column count upwards like labels"),
        ("0,1,2\n5,6,7\n8,9,3\n4,4,4\n", "the first row counts upwards like labels"),
        ("id,a,b\n1,5,6\n2,7,9\n", "the first column counts upwards like labels"),
        ("from,to,cost\n0,1,5\n0,0,6\n", "the heading suggests a list of pairs"),
        ("a,b\n-,-\n1,2\n", "line 2: this row has no numbers, and may belong to the heading"),
        ("1\t\t2\n3\t\t4\n", "line 1, cell 2: this column is empty throughout"),
        ("3,,\n5,6,7\n8,9,3\n4,4,4\n", "line 1: this row holds only the number of rows"),
        ("a 1 2 3\n4 5 6\n", 'line 1, cell 1: "a" is not a number'),
        ("no numbers here\n", "has no row of numbers"),
        ("3\n1 2 3\n2 1 5\n3 3 4\n", "set the format to orlib or orlib-sparse"),
        ("1\n7\n", "set the format to orlib or plain"),
        ("2\n1 2 3 4 5\n", "line 1: the header promises 2 x 2 costs, but the file holds 5"),
        ("90000000\n1 2 3\n", "the header promises 90000000 x 90000000 costs"),
        ("2\n1 1 5\n2 3 4\n", 'line 3, cell 2: "3" is not a column from 1 to 2'),
        ("2\n1 1 5\n2 2 4\n1 1 6\n", "line 4: row 1, column 1 already has a cost, from line 2"),
        ("%%MatrixMarket matrix array real general\n9999 9999\n1\n", "promises 99980001 entries"),
        ("%%MatrixMarket matrix coordinate real general\n90000000 2 0\n", "the header promises"),
        ("%%MatrixMarket matrix coordinate complex general\n1 1 0\n", '"complex" in place of'),
        (CLEAN.encode("utf-16"), "the text is UTF-16"),
        (gzip.compress(CLEAN.encode())[:-6], "damaged or cut short"),
    ],
)
def test_bad_files_are_explained(command, text, message):
    assert message in command.refuse("assign", "-", stdin=text)


def test_options_settle_ambiguous_files(command):
    both = "3\n1 2 3\n2 1 5\n3 3 4\n"
    assert command.solve("-", "--format", "orlib", stdin=both)["total"] == 6
    assert command.solve("-", "--format", "orlib-sparse", stdin=both)["total"] == 12
    assert command.solve("-", "--decimal", "comma", stdin="1.234;2.000\n")["total"] == 1234
    assert command.solve("-", "--decimal", "point", stdin="1.234;2.000\n")["total"] == 1.234


@pytest.mark.parametrize(
    ("text", "cols"), [("", []), ("# nothing\n", []), ("7", [0]), ("7\n3\n5\n", [0]), ("7 3", [1])]
)
def test_smallest_shapes(command, text, cols):
    assert command.solve("-", stdin=text)["cols"] == cols


@pytest.mark.parametrize("text", ["5,,1\n1,,5\n", "a,b,c\n,5,1\n,1,5\n"])
def test_empty_columns_keep_their_place_unless_they_are_margins(command, text):
    assert command.solve("-", stdin=text)["cols"][0] == 2


def test_distances_along_a_line_are_not_taken_for_labels(command):
    assert command.solve("-", stdin="inf,1,2\n1,inf,1\n2,1,inf\n")["total"] == 4


def test_floats_round_correctly(command):
    rng = random.Random(1)
    numerals = ["4.9e-324", "2.4e-324", "2.2250738585072011e-308", "1.7976931348623157e308"]
    numerals += ["9007199254740993.0", ".5", "5.", "-0.0", "1e-9999", "0." + "0" * 400 + "1e400"]
    with localcontext(prec=800):
        for _ in range(3000):
            (number,) = struct.unpack("d", struct.pack("Q", rng.randrange(1, 0x7FE << 52)))
            halfway = (Decimal(number) + Decimal(math.nextafter(number, math.inf))) / 2
            numerals += [repr(number), f"{-number:.18e}", f"{rng.random():.{rng.randint(1, 25)}f}"]
            numerals += [f"{halfway:e}", f"{halfway:.{rng.randint(15, 22)}e}"]
    assert list(map(float, diagonal_costs(command, numerals))) == list(map(float, numerals))


@pytest.mark.parametrize("limits", [(-(2**63), 2**63 - 1), (0, 2**64 - 1)])
def test_integers_are_exact(command, limits):
    numerals = [str(limit // 10**k) for k in range(21, -1, -1) for limit in limits]
    assert diagonal_costs(command, numerals) == numerals


def test_integers_stay_exact_beside_forbidden_cells(command):
    big = 2**64 - 1
    text = f"{big} {big - 1} inf\n{big - 2} {big - 2} -\nN/A inf {big}\n"
    assert command.solve("-", stdin=text)["total"] == 3 * big - 3


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", "<f4", ">f4", "<f2", "<i8", ">i4", ">i2", "i1", ">u8", "<u4", "u1", "?"]
)
def test_npy_types_and_orders(command, dtype, order):
    stack = (np.arange(12).reshape(2, 2, 3) * 37 % 23 - 7 * ("u" not in dtype)).astype(dtype)
    matrix = np.asarray(stack[1], order=order)
    assert cells_of(command, command.write("m.npy", matrix)) == cells_in(matrix.astype(int))
    answers = command.solve(command.write("s.npy", np.asarray(stack, order=order)))
    for answer, cost in zip(answers, stack.astype(int), strict=True):
        assert answer["total"] == cost[linear_sum_assignment(cost)].sum()


def test_bad_npy_files_are_explained(command):
    whole = (command.folder / command.write("m.npy", np.ones((4, 4)))).read_bytes()
    assert "promises 128 bytes" in command.refuse("assign", "-", stdin=whole[:-8])
    assert "ends inside" in command.refuse("assign", "-", stdin=whole[:40])
    assert "1-D" in command.refuse("assign", command.write("m.npy", np.ones(4)))
    assert "c16" in command.refuse("assign", command.write("m.npy", np.ones((2, 2), complex)))
    assert "promises" in command.refuse("assign", command.write("m.npy", np.ones((0, 10**8))))


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_array])
@pytest.mark.parametrize(
    ("symmetry", "rows"),
    [
        ("general", [[4, 0, 3], [2, -6, 5]]),
        ("symmetric", [[4, 1, 0], [1, 7, 5], [0, 5, 2]]),
        ("skew-symmetric", [[0, 1, -3], [-1, 0, 5], [3, -5, 0]]),
    ],
)
def test_matrix_market(command, dtype, layout, symmetry, rows):
    matrix = np.array(rows, dtype)
    scipy.io.mmwrite(command.folder / "m.mtx", layout(matrix), symmetry=symmetry)
    stored = matrix if layout is np.asarray else np.where(matrix == 0, np.inf, matrix)
    assert cells_of(command, "m.mtx") == cells_in(stored)


def test_patterns_cost_one_and_stored_zeros_are_pairs(command):
    banner = "%%MatrixMarket matrix coordinate {} general\n2 2 2\n"
    assert command.solve("-", stdin=banner.format("pattern") + "1 2\n2 1\n")["total"] == 2
    assert command.solve("-", stdin=banner.format("real") + "1 2 0\n2 1 0\n")["cols"] == [1, 0]


def test_large_files_are_read_whole(command):
    cost = np.random.default_rng(2).random((400, 400))
    np.savetxt(command.folder / "m.txt", cost)
    np.savetxt(command.folder / "m.txt.gz", cost[:60])
    answers = command.solve("m.txt", command.write("m.npy", cost), "m.txt.gz")
    expected = [linear_sum_assignment(part)[1].tolist() for part in (cost, cost, cost[:60])]
    assert [answer["cols"] for answer in answers] == expected
