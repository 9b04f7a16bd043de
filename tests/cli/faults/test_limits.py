"""The limits of docs/limits.md, under caps on memory and on processor time."""

import os
import resource
import subprocess

import numpy as np
import pytest

MIB = 2**20
MTX = "%%MatrixMarket matrix coordinate real general\n"
TSPLIB = "TYPE: TSP\nEDGE_WEIGHT_TYPE: EUC_2D\nDIMENSION: {}\nNODE_COORD_SECTION\n1 0 0\n"


def zeros(*shape):
    """A .npy file that is all one hole, and so takes no time to write."""
    return lambda path: np.lib.format.open_memmap(path, "w+", np.int32, shape).flush()


def scattered(*shape):
    def write(path):
        with path.open("wb") as file:
            np.save(file, np.random.default_rng(0).integers(1, 10**6, shape, np.int32))

    return write


def text(content):
    return lambda path: path.write_text(content)


def path_graph(nodes):
    return lambda path: path.write_text("".join(f"n{k} n{k + 1}\n" for k in range(nodes - 1)))


def run_capped(command, line, write, *, spare_mib, seconds):
    """The cap on memory is the file's size, which is mapped, and `spare_mib`."""
    path = command.folder / "FILE"
    write(path)
    most = path.stat().st_size * line.count("FILE") + spare_mib * MIB

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    done = subprocess.run(
        [command.path, *line.split(), *([] if line.startswith("generate") else ["--threads=1"])],
        cwd=command.folder,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=cap,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    path.unlink()
    return done.returncode, done.stderr


PAST = {
    "side": ("assign FILE", zeros(1, 100_000_001), "100000000"),
    "plan": ("plan FILE", zeros(100_000_001, 1), "100000000"),
    "hungarian": ("assign FILE --method hungarian", zeros(8193, 8192), str(2**26)),
    "trace": ("assign FILE --method hungarian --trace", zeros(101, 100), "10000"),
    "resnet": ("assign FILE --method resnet --template baseline", zeros(4097, 8192), str(2**25)),
    "qap": ("qap FILE", zeros(2, 10_001, 10_001), "10000"),
    "sdp": ("qap FILE --method sdp", scattered(2, 301, 301), "300"),
    "exact": ("qap FILE --method exact", scattered(2, 257, 257), "256"),
    "tsp": ("tsp FILE", zeros(2_000_001, 2), "2000000"),
    "listed cities": ("tsp FILE", text(MTX + "10001 10001 1\n1 2 1\n"), "10000"),
    "christofides": ("tsp FILE --method christofides", scattered(30_001, 2), "30000"),
    "nodes": ("generate random --nodes 10000001 --output pair", text(""), "10000000"),
    "edges": ("generate random --nodes 1000000 --degree 500 --output pair", text(""), "200000000"),
    "lowrank": ("match FILE FILE --method lowrank", path_graph(5001), "5000"),
    "match by faq": ("match FILE FILE --method faq", path_graph(10_001), "10000"),
    "match by sdp": ("match FILE FILE --method sdp", path_graph(301), "300"),
    "gnn": ("tsp FILE --method gnn", scattered(10_001, 2), "10000"),
    "dense model": ("match FILE FILE --method gnn --model poster-random", path_graph(2049), "2048"),
    "train": ("train match --nodes 2049", text(""), "2048"),
    "layers": ("train match --layers 65", text(""), "64"),
    "sweep": ("sweep --degree 1:40:1 --noise 0:1:0.01", text(""), "10000"),
    "trials": ("sweep --trials 10001", text(""), "10000"),
    "name": ("plan FILE", text(f"task,A\n{'n' * 4001},1\n"), "4000"),
    "number": ("assign FILE", text(f"1 2\n3 0.{'1' * 1200}\n"), "1200"),
    "empty rows": ("assign FILE", text(MTX + "2000100 2000100 1\n1 1 1\n"), "2000100"),
    "promised entries": ("assign FILE", text(MTX + "9 9 4000000000\n1 1 1\n"), "4000000000"),
    "promised costs": ("assign FILE --format orlib", text("90000\n1 2 3\n"), "90000"),
    "promised cities": ("tsp FILE", text(TSPLIB.format(2_000_000)), "2000000"),
}


@pytest.mark.parametrize(("line", "write", "figure"), PAST.values(), ids=PAST)
def test_input_past_a_limit_is_refused(command, line, write, figure):
    status, message = run_capped(command, line, write, spare_mib=64, seconds=2)
    assert (status, figure in message.replace(",", "")) == (2, True), message


AT = {
    "side": ("assign FILE", scattered(1, 100_000_000), 8000, 60),
    "plan": ("plan FILE", scattered(10_000_000, 2), 8000, 60),
    "empty rows": (
        "assign FILE --cost-limit 9",
        text(MTX + "2000000 2000000 1\n1 1 1\n"),
        1000,
        10,
    ),
    "hungarian": ("assign FILE --method hungarian", scattered(2048, 32768), 1000, 60),
    "qap": ("qap FILE --time-limit 10", scattered(2, 10_000, 10_000), 11_000, 60),
    "sdp": ("qap FILE --method sdp --time-limit 5", scattered(2, 300, 300), 1000, 20),
    "exact": ("qap FILE --method exact --time-limit 2", scattered(2, 256, 256), 1000, 20),
    "tsp": ("tsp FILE --time-limit 20", scattered(2_000_000, 2), 2000, 60),
    "christofides": ("tsp FILE --method christofides", scattered(30_000, 2), 1000, 60),
    "gnn": ("tsp FILE --method gnn", scattered(10_000, 2), 1000, 60),
    "train": ("train match --nodes 2048 --steps 1 --batch 1 --time-limit 20", text(""), 4000, 60),
    "match": ("match FILE FILE --time-limit 40", path_graph(10_000_000), 11_000, 60),
}


@pytest.mark.skipif("BIJEX_AT_LIMITS" not in os.environ, reason="`make test-limits` runs it")
@pytest.mark.parametrize(("line", "write", "spare_mib", "seconds"), AT.values(), ids=AT)
def test_input_at_a_limit_is_answered(command, line, write, spare_mib, seconds):
    status, message = run_capped(command, line, write, spare_mib=spare_mib, seconds=seconds)
    may_stop = "--time-limit" in line
    assert (status, message) in [(0, ""), (int(may_stop), "")]
