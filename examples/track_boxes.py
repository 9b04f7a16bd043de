"""Follows boxes from frame to frame, pairing each track with the detection that it overlaps most.

python examples/track_boxes.py            a made-up crowd
python examples/track_boxes.py det.txt    MOT detections: frame,id,left,top,width,height,...
"""

import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import bijex

Boxes = NDArray[np.float64]  # one box a row: left, top, right, bottom

# A track and a detection that overlap less than this are never the same object.
LEAST_OVERLAP = 0.3
# A track outlives a short occlusion. The longer it waits, the likelier it takes a stranger.
MOST_MISSED_FRAMES = 5


def overlaps(first: Boxes, second: Boxes) -> NDArray[np.float64]:
    """The intersection over union of every box in `first` with every box in `second`."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = np.clip(high - low, 0, None).prod(axis=2)
    first_areas, second_areas = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second))
    unions = first_areas[:, None] + second_areas - shared
    ratios: NDArray[np.float64] = shared / np.maximum(unions, 1e-9)
    return ratios


class Tracker:
    def __init__(self) -> None:
        self.boxes: Boxes = np.empty((0, 4))
        self.ids: NDArray[np.int64] = np.empty(0, np.int64)
        self.missed: NDArray[np.int64] = np.empty(0, np.int64)
        self.started = 0

    def update(self, detections: Boxes) -> NDArray[np.int64]:
        """Returns the track number of each detection."""
        match = bijex.assign(
            overlaps(self.boxes, detections), maximize=True, cost_limit=LEAST_OVERLAP
        )

        ids = np.empty(len(detections), np.int64)
        ids[match.cols] = self.ids[match.rows]
        ids[match.unmatched_cols] = self.started + np.arange(len(match.unmatched_cols))
        self.started += len(match.unmatched_cols)

        waiting = match.unmatched_rows[self.missed[match.unmatched_rows] < MOST_MISSED_FRAMES]
        self.boxes = np.concatenate([detections, self.boxes[waiting]])
        self.ids = np.concatenate([ids, self.ids[waiting]])
        self.missed = np.concatenate([np.zeros_like(ids), self.missed[waiting] + 1])
        return ids


def made_up_frames(people: int = 8, frames: int = 100) -> Iterator[Boxes]:
    """People who walk in straight lines, seen in random order by a detector that misses some."""
    rng = np.random.default_rng(0)
    starts, steps = rng.uniform(0, 1000, (people, 2)), rng.uniform(-2, 2, (people, 2))
    for frame in range(frames):
        corners = starts + frame * steps + rng.normal(0, 1, (people, 2))
        boxes = np.hstack([corners, corners + np.array([50, 120])])
        yield rng.permutation(boxes[rng.random(people) > 0.1])


def read_frames(path: str) -> Iterator[Boxes]:
    table = np.loadtxt(path, delimiter=",", ndmin=2)
    frames, corners, sizes = table[:, 0].astype(int), table[:, 2:4], table[:, 4:6]
    boxes = np.hstack([corners, corners + sizes])
    for frame in range(frames.min(), frames.max() + 1):
        yield boxes[frames == frame]


def main() -> None:
    tracker = Tracker()
    frames = read_frames(sys.argv[1]) if len(sys.argv) > 1 else made_up_frames()
    ids = [tracker.update(detections) for detections in frames]
    print(f"{sum(map(len, ids))} detections in {len(ids)} frames form {tracker.started} tracks")


if __name__ == "__main__":
    main()
