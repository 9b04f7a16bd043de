"""Quadratic assignment: the gap to the best known totals, by time limit."""

import csv
import re
import statistics
import sys
from typing import NamedTuple

import bijex
from report import MissingInputError, Row, Settings, table

PACKAGES: list[str] = []
TWELVE = "nug30|tho40|lipa50a|tai50[ab]|sko64|tai80[ab]|sko100a|wil100|tai100a|tai150b"


class Case(NamedTuple):
    title: str
    folder: str
    pattern: str
    seconds: float
    seeds: int
    target: float | None


CASES = [
    Case("Twelve of QAPLIB", "qaplib", TWELVE, 0.1, 5, 0.5),
    Case("Twelve of QAPLIB", "qaplib", TWELVE, 1, 5, 0.2),
    Case("All of QAPLIB", "qaplib", ".*", 2, 5, 0.06),
    Case("tai75e", "qap-hard", "tai75e.*", 1, 5, 1),
    Case("tai125e", "qap-hard", "tai125e.*", 1, 5, None),
    Case("Palubeckis", "qap-hard", "Inst.*", 1, 5, None),
    Case("dre15 to dre56", "qap-hard", "dre[1-5].", 1, 5, None),
]


def gap_of(problem: bijex.QapProblem, best: int, seconds: float, seed: int) -> float:
    answer = bijex.qap(problem, target=best, time_limit=seconds, seed=seed, threads=1)
    if not bijex.verify(problem, answer) or answer.bound > best:
        raise RuntimeError(f"a wrong answer or bound: {answer}")
    return 100 * (answer.total - best) / max(best, 1)


def measure(case: Case, settings: Settings) -> Row:
    if settings.data is None or not (folder := settings.data / case.folder).is_dir():
        raise MissingInputError(f"BIJEX_DATA has no folder {case.folder}")
    with (folder / "best_known.tsv").open() as listing:
        known = {row["name"]: int(row["value"]) for row in csv.DictReader(listing, delimiter="\t")}
    seconds, seeds = (case.seconds / 100, 1) if settings.quick else (case.seconds, case.seeds)
    gaps = []
    for name in (name for name in known if re.fullmatch(case.pattern, name)):
        problem = bijex.read(folder / f"{name}.dat")
        gaps.append(statistics.mean(gap_of(problem, known[name], seconds, k) for k in range(seeds)))
        print(f"  {name} at {seconds:g} s: {gaps[-1]:.3f}%", file=sys.stderr, flush=True)
    mean = statistics.mean(gaps)
    goal = f"{case.target:g}%{'' if mean <= case.target else ', missed'}" if case.target else ""
    return [f"{case.title} ({len(gaps)})", f"{seconds:g} s", str(seeds), f"{mean:.3f}%", goal]


def run(settings: Settings) -> str:
    heading = ["Instances", "Time limit", "Seeds", "Mean gap", "Target"]
    return table([heading, *(measure(case, settings) for case in CASES)])
