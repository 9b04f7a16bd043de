"""Table 1 and the figures of the task-to-sensor report, and the templates' layers and times."""

import subprocess
import time
from functools import partial
from pathlib import Path

import bijex
from families import Problem
from race import Solver, race
from report import COMPARISON, MissingInputError, Settings, comparison, duration, table
from solvers import SCIPY, score_answer

PACKAGES = ["SciPy"]
PAGE = "task-to-sensor.md"

# n: the optimum, and the cost that the report's network gave.
TABLE_1 = {
    100: (305, "305.0249"),
    200: (475, "474.9969"),
    300: (626, "625.9997"),
    400: (804, "804.0000"),
    500: (991, "991.0000"),
    600: (1176, "1176.0000"),
    700: (1362, "1362.0000"),
    800: (1552, "1552.0000"),
}
TEMPLATES = ["baseline", "pruned", "fast"]
EXAMPLE = Path(__file__).parents[2] / "examples" / "report.txt"

NETWORK = Solver(
    "bijex",
    lambda problem: partial(bijex.assign, problem.cost.copy(), method="resnet"),
    score_answer,
)


def draw_figures(command: Path, orlib: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    figures: dict[str, tuple[Path, str]] = {
        "outputs-minimum": (EXAMPLE, "outputs --template=baseline"),
        "outputs-maximum": (EXAMPLE, "outputs --template=baseline --maximize"),
        "graph-minimum": (EXAMPLE, "graph"),
        "graph-maximum": (EXAMPLE, "graph --maximize"),
        "graph-100": (orlib / "assign100.txt", "graph"),
        "graph-400": (orlib / "assign400.txt", "graph"),
        "graph-800": (orlib / "assign800.txt", "graph"),
        "rate-100": (orlib / "assign100.txt", "rate --template=baseline"),
        "templates": (EXAMPLE, "templates"),
    }
    for name, (file, figure) in figures.items():
        words = ["assign", file.name, "--method=resnet", *f"--figure={figure}".split()]
        # Run beside the file, so that the title is its bare name.
        subprocess.run(
            [command.resolve(), *words, "--plot", folder.resolve() / f"{name}.svg"],
            cwd=file.parent,
            stdout=subprocess.DEVNULL,
            check=True,
        )


def run(settings: Settings) -> str:
    if not (settings.data and settings.command):
        raise MissingInputError("set BIJEX_DATA to a folder with assign100..800.txt in orlib/")
    orlib = settings.data / "orlib"
    results = [["n", "Optimum", "The report's network", "Ours: soft cost", "Total", "Decided"]]
    efforts = [["n", *TEMPLATES]]
    layers = dict.fromkeys(TEMPLATES, 0)
    for n in list(TABLE_1)[: 1 if settings.quick else None]:
        optimum, theirs = TABLE_1[n]
        cost = bijex.read(orlib / f"assign{n}.txt")
        efforts.append([str(n)])
        for template in TEMPLATES:
            start = time.perf_counter()
            answer = bijex.assign(cost, method="resnet", template=template)
            seconds, network = time.perf_counter() - start, answer.network
            if network is None or (answer.status, answer.total) != ("optimal", optimum):
                raise RuntimeError(f"{template} gives {answer} on assign{n}")
            layers[template] += network.layers
            efforts[-1].append(
                f"{network.layers} + {network.second_pass_layers}, {duration(seconds)}"
            )
        assert network is not None
        soft_cost, decided = f"{network.soft_cost:.4f}", f"{network.decided:.0%}"
        results.append([str(n), str(optimum), theirs, soft_cost, str(answer.total), decided])
    ratios = {name: layers["baseline"] / count for name, count in layers.items()}
    efforts.append(["First-pass layers", *(f"{layers[t]} ({ratios[t]:.0f}x)" for t in TEMPLATES)])
    against_scipy = race(NETWORK, [SCIPY], [[Problem(cost)]] * 15)
    if settings.docs:
        draw_figures(settings.command, orlib, settings.docs / "figures")
    return "\n\n".join(
        [
            table(results),
            "Layers of the first and second passes, and the time:",
            table(efforts),
            table([COMPARISON, comparison(f"fast, assign{n}", against_scipy, 2)]),
        ]
    )
