"""Print how useful `anonymize` is, as a Markdown table.

Run ``python -m benches.privacy``. It compares the side of the boxes at the ends of the trips, as a
geometric mean, with that of the finest uniform grid on which nine tenths of the trips share their
origin and destination cells with k trips. The target is a ratio of 0.35 on average, and never over
0.5. A box's side is the root of its area. Each trip counts as a person on both sides.

The grid's side is 250 m times a power of two. The last column is a stricter comparison, with a grid
whose side may be any in steps of 9%.
"""

import numpy as np
import waykin as wk
from numpy.typing import NDArray

from benches import data
from benches.tracks import METRES_PER_DEGREE, Track

SETS = {"taxis": data._taxis, "harbour": data._ships, "flights": data._flights}
CELL, KEPT = 250, 0.9


def as_trips(tracks: list[Track]) -> wk.Trajectories:
    points, times = [track.lonlat for track in tracks], [track.seconds for track in tracks]
    return wk.Trajectories.from_arrays(points, times, persons=range(len(tracks)), lonlat=True)


def mean_sides(release: wk.Release) -> tuple[float, float]:
    """The geometric mean side of the boxes at the ends, and of each trip's largest box."""
    boxes = release.boxes
    band = np.sin(np.radians(boxes.ymax)) - np.sin(np.radians(boxes.ymin))
    logs = np.log(np.sqrt((boxes.xmax - boxes.xmin) * np.degrees(band)) * METRES_PER_DEGREE)
    groups, trips = logs.groupby(boxes.group), boxes.trips.groupby(boxes.group).first()
    ends, largest = (groups.first() + groups.last()) / 2, groups.max()
    return np.exp(np.average(ends, weights=trips)), np.exp(np.average(largest, weights=trips))


def finest_grid(ends: NDArray[np.float64], k: int, steps_per_doubling: int) -> float:
    """`ends` has shape (trips, 2, 2), in degrees."""
    metres = ends * METRES_PER_DEGREE * (np.cos(np.radians(ends[..., 1].mean())), 1)
    for side in CELL * 2 ** np.arange(0, 20, 1 / steps_per_doubling):
        sizes = np.unique((metres // side).reshape(-1, 4), axis=0, return_counts=True)[1]
        if sizes[sizes >= k].sum() >= KEPT * len(ends):
            return float(side)
    raise ValueError("no grid keeps enough trips")


def print_usefulness() -> None:
    print("| Set | k | End boxes, km | Largest box, km | Grid, km | Ratio | To any side of grid |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for name, source in SETS.items():
        tracks = [track for track in source() if len(track) > 1]
        trips, ends = as_trips(tracks), np.array([track.lonlat[[0, -1]] for track in tracks])
        for k in 5, 10:
            side, largest = mean_sides(wk.anonymize(trips, wk.Frechet(), k=k, progress=False))
            grid = finest_grid(ends, k, 1)
            ratios.append((side / grid, side / finest_grid(ends, k, 8)))
            print(
                f"| {name} ({len(trips):,}) | {k} | {side / 1000:.2f} | {largest / 1000:.2f} "
                f"| {grid / 1000:g} | {ratios[-1][0]:.2f} | {ratios[-1][1]:.2f} |",
                flush=True,
            )
    print("| mean | | | | | {:.2f} | {:.2f} |".format(*np.mean(ratios, axis=0)))


if __name__ == "__main__":
    print_usefulness()
