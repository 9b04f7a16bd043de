"""bijex plan: its tables, its outputs and --follow."""

import csv
import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "telescopes"
COSTS = EXAMPLE / "costs.csv"
TABLES = ["--tasks", EXAMPLE / "tasks.csv", "--sensors"]


def plan(command, *arguments, **keywords):
    return json.loads(command.run("plan", *arguments, "--json", **keywords))


def follow(command, events, *arguments, **keywords):
    lines = "".join(
        f"{event if isinstance(event, str) else json.dumps(event)}\n" for event in events
    )
    output = command.run("plan", *arguments, "--follow", stdin=lines, **keywords)
    return [json.loads(line) for line in output.splitlines()]


def test_the_example_is_planned_and_explained(command):
    text = command.run("plan", COSTS, *TABLES, EXAMPLE / "sensors.csv")
    assert "it waits for Nova spectrum" in text
    assert "serving it costs more than skipping it" in text
    assert text.endswith("total 72 (optimal, 7 pairs, 2 tasks unserved)\n")


@pytest.mark.parametrize("saved", ["plan.csv", "plan.json"])
def test_losing_a_sensor_lists_and_draws_what_moved(command, saved):
    command.run("plan", COSTS, *TABLES, EXAMPLE / "sensors.csv", "--output", saved)
    again = [COSTS, *TABLES, EXAMPLE / "sensors-storm.csv", "--previous", saved, "--output", saved]
    changes = plan(command, *again, "--change-penalty", 100, "--plot", "plan.svg")["changes"]
    assert [change["from"] for change in changes].count("Ridge") == 3
    assert {"task": "Lunar survey", "from": "Côte", "to": None} in changes
    texts = list(ElementTree.parse(command.folder / "plan.svg").getroot().itertext())
    assert "unavailable" in texts
    assert any(text.startswith("Comet track ← Ridge") for text in texts)
    assert plan(command, *again)["changes"] == []


@pytest.mark.parametrize("saved", ["plan.csv", "plan.json"])
def test_a_saved_plan_is_verified(command, saved):
    calm, storm = [*TABLES, EXAMPLE / "sensors.csv"], [*TABLES, EXAMPLE / "sensors-storm.csv"]
    command.run("plan", COSTS, *storm, "--output", saved)
    assert command.run("verify", COSTS, saved, *storm) == "accepted: the plan is optimal\n"
    assert "serves more or costs less" in command.run("verify", COSTS, saved, *calm, status=1)
    assert command.run("verify", COSTS, saved, status=1).startswith("rejected: task")


def test_the_csv_is_safe_in_a_spreadsheet_and_reads_back(command):
    costs = command.write("costs.csv", 'task,@Kö,"B,<2>"\n=1+1,1,1\nb,1,1\nc,,\n')
    command.run("plan", costs, "--output", "plan.csv", "--plot", "plan.svg")
    text = (command.folder / "plan.csv").read_text(encoding="utf-8")
    rows = list(csv.reader(text.splitlines()))
    assert [row[0] for row in rows] == ["\ufefftask", "'=1+1", "b", "c"]
    assert rows[3][1:] == ["", "", "", "1", "no further sensor can do it"]
    assert plan(command, costs, "--previous", "plan.csv")["changes"] == []
    assert "B,<2>" in ElementTree.parse(command.folder / "plan.svg").getroot().itertext()


def test_the_previous_plan_may_name_what_is_gone(command):
    previous = command.write("old.csv", "Sensor;Task\nGone;a\nB;finished\n")
    answer = plan(command, "-", "--previous", previous, "--plot", "p.svg", stdin="task,B\na,1\n")
    assert answer["changes"] == [{"task": "a", "from": "Gone", "to": "B"}]


def test_a_plain_matrix_goes_by_index(command):
    sensors = command.write("sensors.csv", "sensor,capacity\n1,2\n")
    assert plan(command, "-", "--sensors", sensors, stdin="5 1\n6 1\n")["pairs"] == [[0, 1], [1, 1]]


def test_competing_required_tasks_are_named(command):
    tasks = command.write("tasks.csv", "Task,Required?\na,x\nb,TRUE\nc,yes\n")
    costs = "task,S,T\na,1,\nb,2,\nc,,1\n"
    text = command.run("plan", "-", "--tasks", tasks, stdin=costs, status=1)
    assert text.endswith("required tasks: a, b\ncompete for: S\n")


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        (
            "--sensors",
            "sensor,capacity\nRigde,2\n",
            'line 2: there is no sensor "Rigde"; the nearest is "Ridge"',
        ),
        ("--sensors", "sensor,capcity,available\nRidge,2,1\n", 'the nearest is "capacity"'),
        ("--sensors", "sensor,height\nRidge,2\n", "no column is a setting"),
        ("--sensors", "sensor,capacity,slots\nRidge,2,3\n", "two columns give capacity"),
        (
            "--sensors",
            "sensor,capacity\nRidge,2\nridge,3\n",
            'line 3: the sensor "ridge" is on line 2',
        ),
        ("--sensors", "sensor,capacity\nRidge,1.5\n", 'capacity is "1.5"; give a whole number'),
        ("--sensors", "sensor,available\nRidge,x\n", 'line 2: available is "x"; give yes or no'),
        ("--sensors", "sensor,capacity,available\nRidge,2\n", "line 2: this row has 2 cells"),
        ("--tasks", "task;skip_cost\nDeep field;1.500\n", "may have decimals or thousands"),
        ("--tasks", "task,after\nDeep field,Deep field\n", '"Deep field" could never start'),
        ("--previous", "task,sensor\nx1,y1\n", "none of its tasks and sensors is in"),
    ],
)
def test_bad_tables_are_explained(command, option, text, message):
    assert message in command.refuse("plan", COSTS, option, "-", stdin=text)


def test_numbers_under_headings_are_not_guessed_at(command):
    assert "names or costs" in command.refuse("plan", "-", stdin="site,A,B\n17,1,2\n35,2,1\n")


def test_bad_events_change_nothing(command):
    good = (EXAMPLE / "events.jsonl").read_text().splitlines()
    bad = [
        "{not json",
        "[1]",
        {"event": "explode"},
        {"event": "sensor_down", "sensor": "Rigde"},
        {"event": "sensor_down", "sensor": "Côte", "capacity": -1},
        {"event": "task_added", "task": "Comet track", "costs": {}},
        {"event": "task_added", "task": "New", "costs": {"Côte": 1, "Moon": 2}},
        {"event": "task_done", "task": "New"},
        {"event": "value_changed", "task": "Comet track", "costs": {"Côte": 0}, "demmand": 2},
        {"event": "value_changed", "task": "Comet track", "demand": 3, "after": "Comet track"},
    ]
    arguments = [COSTS, *TABLES, EXAMPLE / "sensors.csv"]
    first, *lines = follow(command, bad + good, *arguments, "--output", "plan.json")
    assert [line["line"] for line in lines if "error" in line] == list(range(1, len(bad) + 1))
    for line, clean in zip(
        [first, *lines[len(bad) :]], follow(command, good, *arguments), strict=True
    ):
        assert {**line, "line": 0} == {**clean, "line": 0}
    assert json.loads((command.folder / "plan.json").read_text())["total"] == lines[-1]["total"]


class World:
    """Random events, and the files that describe where they have led."""

    def __init__(self, rng, tasks, sensors, capacity):
        self.rng = rng
        self.density = rng.choice([0.3, 1])
        self.sensors = {f"s{k}": [rng.randint(1, capacity), True] for k in range(sensors)}
        self.most_demand = min(capacity, 3)
        self.tasks = {f"t{k}": self.new_task() for k in range(tasks)}
        self.done = []

    def new_task(self):
        rng = self.rng
        return {
            "costs": {s: rng.randrange(99) for s in self.sensors if rng.random() < self.density},
            "demand": rng.randint(1, self.most_demand),
            "skip_cost": rng.choice([None, None, 40]),
        }

    def next_event(self, number):
        rng = self.rng
        task, sensor = rng.choice(list(self.tasks)), rng.choice(list(self.sensors))
        match rng.randrange(5):
            case 0:
                is_up = self.sensors[sensor][1] = not self.sensors[sensor][1]
                return {"event": "sensor_up" if is_up else "sensor_down", "sensor": sensor}
            case 1:
                name = self.done.pop() if self.done and number % 2 else f"n{number}"
                self.tasks[name] = self.new_task()
                return {"event": "task_added", "task": name, **self.tasks[name]}
            case 2:
                del self.tasks[task]
                self.done.append(task)
                return {"event": "task_done", "task": task}
            case 3:
                capacity = self.sensors[sensor][0] = rng.choice([0, 1, 2, 9, 10**9])
                return {"event": "value_changed", "sensor": sensor, "capacity": capacity}
        cost = self.tasks[task]["costs"][sensor] = rng.choice([None, 0, 7, 50, 2**62 + 1])
        return {"event": "value_changed", "task": task, "sensor": sensor, "cost": cost}

    def save(self, command):
        costs = [[name, *map(task["costs"].get, self.sensors)] for name, task in self.tasks.items()]
        tasks = [[name, task["demand"], task["skip_cost"]] for name, task in self.tasks.items()]
        sensors = [[name, *settings] for name, settings in self.sensors.items()]
        for name, rows in {
            "costs": [["task", *self.sensors], *costs],
            "tasks": [["task", "demand", "skip_cost"], *tasks],
            "sensors": [["sensor", "capacity", "available"], *sensors],
        }.items():
            command.write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))
        return ["costs", "--tasks", "tasks", "--sensors", "sensors"]

    def score(self, pairs, previous, penalty):
        """The aims of a plan, most important first."""
        skips = [self.tasks[task]["skip_cost"] for task, _ in pairs]
        spent = sum(self.tasks[task]["costs"][sensor] for task, sensor in pairs)
        kept = len(pairs & previous)
        return (
            skips.count(None),
            spent - sum(filter(None, skips)) - penalty * kept,
            kept,
            len(pairs),
        )


@pytest.mark.parametrize("penalty", [0, 10])
@pytest.mark.parametrize("shape", [(60, 5, 25), (50, 50, 1), (40, 70, 3)])
def test_following_equals_planning_afresh(command, shape, penalty):
    def new_world():
        return World(random.Random(sum(shape) + penalty), *shape)

    world = new_world()
    arguments = [*world.save(command), "--change-penalty", penalty]
    events = [json.dumps(world.next_event(number)) for number in range(30)]
    first, *lines = follow(command, events, *arguments)
    world, pairs = new_world(), set(map(tuple, first["pairs"]))
    for number, line in enumerate(lines):
        world.next_event(number)
        world.save(command)
        previous = pairs
        pairs = pairs - {(change["task"], change["from"]) for change in line["changes"]}
        pairs |= {(change["task"], change["to"]) for change in line["changes"] if change["to"]}
        saved = json.dumps({"pairs": list(previous)})
        fresh = set(map(tuple, plan(command, *arguments, "--previous", "-", stdin=saved)["pairs"]))
        assert world.score(pairs, previous, penalty) == world.score(fresh, previous, penalty)
        assert line["total"] == sum(world.tasks[task]["costs"][sensor] for task, sensor in pairs)
