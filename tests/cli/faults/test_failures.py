"""When memory, the disk or the process itself gives out, each file is the old one or the new."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

OLD = b"the earlier answer\n"
FILES = "--output out.json --plot out.svg"
PLAN = "telescopes/costs.csv --sensors telescopes/sensors.csv --tasks telescopes/tasks.csv"
WORKSHOP = "workshop_flow.csv workshop_distance.csv"

TINY = "--nodes 6 --degree 2 --threads 1"

WRITING = {
    "assign": f"assign telescopes/costs.csv {FILES}",
    "plan": f"plan {PLAN} --previous plan.json {FILES}",
    "qap": f"qap {WORKSHOP} --fixed fixed.csv --method 2opt --output out.json",
    "tsp": f"tsp coordinates.tsp {FILES}",
    "match": f"match pairs.csv pairs.csv {FILES}",
    "train": f"train match {TINY} --layers 1 --width 2 --steps 1 --output out.safetensors",
}
OTHERS = {
    "batch": "assign stack.npy coordinate.mtx pairs.csv --output out.csv",
    "ranking": "assign costs.txt --k-best 4 --warm-start assignment.json",
    "points": "assign array.mtx array.mtx --metric euclidean --plot out.svg",
    "network": "assign orlib.txt --method resnet --figure outputs --plot out.svg",
    "follow": "plan pairs.csv --follow",
    "places": "tsp places.csv --method christofides --output out.tour",
    "generate": "generate regular --nodes 6 --degree 3 --output pair",
    "model": "tsp places.csv --method gnn --model tsp.safetensors --output out.csv",
    "sweep": f"sweep {TINY} --noise 0 --methods gnn --trials 1 --plot -",
    "verify pairs": "verify telescopes/costs.csv named.json",
    "verify plan": "verify telescopes/costs.csv plan.csv --tasks telescopes/tasks.csv",
    "verify placement": f"verify {WORKSHOP} placement.csv",
    "verify tour": "verify places.csv tour.json",
}


class Job:
    """A command line, run among the examples and seeds, over earlier output files."""

    def __init__(self, command, root, line):
        for samples in "examples", "fuzz/seeds":
            shutil.copytree(root / samples, command.folder, dirs_exist_ok=True)
        self.command, self.words = command, line.split()
        self.events = b'{"event": "task_added", "task": "Burst", "costs": {"North": 5}}\n'
        self.old = {word: OLD for word in self.words if word.startswith("out.")}
        self.expected, self.new = self.run()
        assert (self.expected.returncode, self.expected.stderr) == (0, b"")

    def run(self, stdout=subprocess.PIPE, **options):
        """Returns the finished process, and the output files with any that it left beside them."""
        folder = self.command.folder
        for leftover in folder.glob("out.*"):
            leftover.unlink()
        for name, content in self.old.items():
            (folder / name).write_bytes(content)
        done = subprocess.run(
            [self.command.path, *self.words],
            **{"input": self.events, "stdout": stdout, "stderr": subprocess.PIPE, **options},
            cwd=folder,
            timeout=60,
        )
        return done, {file.name: file.read_bytes() for file in folder.glob("out.*")}

    def fail_each_allocation(self, library, **settings):
        mark = self.command.folder / "has_failed"
        settings |= {
            "LD_PRELOAD": str(library),
            "FAIL_MARK": str(mark),
            "OPENBLAS_NUM_THREADS": "1",
        }
        for index in itertools.count():
            outcome = self.run(env={**os.environ, **settings, "FAIL_AT": str(index)})
            if not mark.exists():
                assert index > 10
                return
            mark.unlink()
            yield outcome

    def are_whole(self, files):
        return all(files[name] in (OLD, new) for name, new in self.new.items())


@pytest.fixture
def job(request, command, root):
    return Job(command, root, (WRITING | OTHERS)[request.param])


@pytest.fixture(scope="session")
def failing_malloc(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "failing_malloc.so"
    source = Path(__file__).with_name("failing_malloc.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


@pytest.mark.parametrize("job", WRITING | OTHERS, indirect=True)
def test_each_failed_allocation_is_reported_or_overcome(job, failing_malloc):
    for done, files in job.fail_each_allocation(failing_malloc):
        if b'"error": "out of memory"' in done.stdout:
            assert "--follow" in job.words
        elif done.returncode == 0:
            assert (done.stdout.split(), files) == (job.expected.stdout.split(), job.new)
        else:
            assert (done.returncode, b"memory" in done.stderr) == (2, True), done.stderr
            assert files.keys() == job.new.keys()
            assert job.are_whole(files)


@pytest.mark.parametrize("job", ["assign", "tsp"], indirect=True)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_a_kill_at_each_allocation(job, failing_malloc, number):
    for done, files in job.fail_each_allocation(failing_malloc, FAIL_SIGNAL=str(int(number))):
        assert done.returncode == -number
        assert job.are_whole(files)
        assert number == signal.SIGKILL or files.keys() == job.new.keys()


@pytest.mark.parametrize("job", WRITING, indirect=True)
def test_a_disk_that_fills_part_way(job):
    done, files = job.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)))
    assert (done.returncode, files) == (2, job.old)
    assert b"cannot write" in done.stderr


@pytest.mark.parametrize("job", WRITING | OTHERS, indirect=True)
def test_full_standard_output(job):
    with open("/dev/full", "wb") as full:
        done, _ = job.run(stdout=full)
    assert done.returncode == 2
    assert b"cannot write to standard output: No space left" in done.stderr


@pytest.mark.parametrize("job", WRITING, indirect=True)
def test_a_closed_pipe_ends_it_quietly_with_its_files_written(job):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done, files = job.run(stdout=pipe)
    assert (done.returncode, done.stderr, files) == (-signal.SIGPIPE, b"", job.new)
