"""Detections of consecutive video frames, paired by 1 - IoU under a cost limit."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from families import Problem, box_overlaps
from race import race
from report import COMPARISON, MissingInputError, Settings, comparison, table
from solvers import BIJEX, SCIPY

PACKAGES = ["SciPy"]

# SORT's threshold: boxes match from an IoU of 0.3.
COST_LIMIT = 0.7


def frame_problems(file: Path) -> list[Problem]:
    detections = np.loadtxt(file, delimiter=",")
    frames = [detections[detections[:, 0] == frame, 2:6] for frame in np.unique(detections[:, 0])]
    return [Problem(1 - box_overlaps(*pair), cost_limit=COST_LIMIT) for pair in pairwise(frames)]


def run(settings: Settings) -> str:
    files = sorted(settings.data.glob("mot/*.txt")) if settings.data else []
    if not files:
        raise MissingInputError("set BIJEX_DATA to a folder with MOT15 detections in mot/")
    rows = [COMPARISON]
    for file in files:
        problems = frame_problems(file)
        boxes = np.mean([len(problem.cost) for problem in problems])
        result = race(BIJEX, [SCIPY], [problems] * (1 if settings.quick else 7))
        rows.append(comparison(f"{file.stem}, {boxes:.0f} boxes a frame", result, 2))
    return table(rows)
