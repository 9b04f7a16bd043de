import gzip

import numpy as np
import pytest
from scipy import io, sparse

import bijex

ORLIB_OPTIMA = {
    **{"assign100": 305, "assign200": 475, "assign300": 626, "assign400": 804},
    **{"assign500": 991, "assign600": 1176, "assign700": 1362, "assign800": 1552},
    **{"assignp800": 2239, "assignp1500": 5839, "assignp3000": 18696, "assignp5000": 48533},
}


@pytest.fixture
def read_text(tmp_path):
    def read(text, **options):
        (tmp_path / "costs.txt").write_text(text)
        return bijex.read(tmp_path / "costs.txt", **options)

    return read


@pytest.mark.parametrize("name", ORLIB_OPTIMA)
def test_orlib(data_dir, name):
    problem = bijex.read(data_dir / "orlib" / f"{name}.txt")
    answer = bijex.assign(problem)
    assert answer.total == ORLIB_OPTIMA[name]
    assert bijex.verify(problem, answer)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4", "u8", ">i2", "f2"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 4), (0, 4)])
def test_npy(tmp_path, rng, dtype, order, shape):
    saved = rng.integers(0, 99, shape).astype(dtype, order=order)
    np.save(tmp_path / "costs.npy", saved)
    loaded = bijex.read(str(tmp_path / "costs.npy"))
    assert np.array_equal(loaded, saved)
    assert loaded.flags.writeable


def test_matrix_market(tmp_path, rng):
    dense = rng.integers(0, 3, (4, 6))
    io.mmwrite(tmp_path / "dense.mtx", dense)
    io.mmwrite(tmp_path / "sparse.mtx", sparse.coo_array(dense))
    io.mmwrite(tmp_path / "empty.mtx", sparse.coo_array((2, 3)))
    assert np.array_equal(bijex.read(tmp_path / "dense.mtx"), dense)
    assert np.array_equal(bijex.read(tmp_path / "sparse.mtx").toarray(), dense)
    assert bijex.read(tmp_path / "empty.mtx").shape == (2, 3)


def test_options(read_text):
    assert read_text("1,500;2\n3;4\n", decimal=",").tolist() == [[1.5, 2], [3, 4]]
    assert read_text("1\n7\n", format="orlib").tolist() == [[7]]
    with pytest.raises(ValueError, match="'npy', 'table'"):
        read_text("1 2\n", format="xlsx")


def test_integers_beside_infinities_stay_exact_and_keep_their_sign(read_text):
    problem = read_text(f"{2**60 + 1} inf\n3 1\n")
    assert bijex.assign(problem).total == 2**60 + 2
    with pytest.raises(ValueError, match="row 0, column 1"):
        bijex.assign(problem, maximize=True)
    assert bijex.assign(read_text("1 -inf\n3 1\n"), maximize=True).total == 2
    with pytest.raises(ValueError, match="line 2"):
        read_text("1 inf\n-inf 1\n")


def test_blank_and_dashed_cells_are_forbidden_in_either_direction(read_text):
    problem = read_text("1,,9\n-,2,3\n")
    assert problem.mask.tolist() == [[False, True, False], [True, False, False]]
    assert (bijex.assign(problem).total, bijex.assign(problem, maximize=True).total) == (3, 11)


def test_sparse_zeros_are_edges_and_infinities_are_not(read_text):
    problem = read_text("2\n1 1 inf\n1 2 0\n2 1 0\n2 2 5\n", format="orlib-sparse")
    assert problem.nnz == 3
    assert bijex.assign(problem).pairs == [(0, 1), (1, 0)]


def test_gzip(tmp_path):
    packed = gzip.compress(b"1 2 3\n4 5 6\n")
    (tmp_path / "costs.gz").write_bytes(packed)
    assert bijex.read(tmp_path / "costs.gz").tolist() == [[1, 2, 3], [4, 5, 6]]
    (tmp_path / "costs.gz").write_bytes(packed[:-9])
    with pytest.raises(ValueError, match=r"costs\.gz: the gzip data is damaged"):
        bijex.read(tmp_path / "costs.gz")


def test_errors_name_the_file_and_line(read_text, tmp_path):
    with pytest.raises(ValueError, match=r"costs\.txt: .*line 2"):
        read_text("1 2 3\n4 five 6\n7 8 9\n")
    with pytest.raises(FileNotFoundError):
        bijex.read(tmp_path / "absent.txt")


@pytest.mark.parametrize(
    "text", ["task;Köln;North\nWind;4,5;1\nRain;2;\n", "Wind,Köln,5\nWind,North,1\nRain,Köln,2\n"]
)
def test_tables_keep_their_names(tmp_path, text):
    path = tmp_path / "costs.csv"
    path.write_text(text, encoding="cp1252")
    problem = bijex.read(path, encoding="cp1252")
    assert bijex.assign(problem).pairs == [("Wind", "North"), ("Rain", "Köln")]
