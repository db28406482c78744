"""Print how useful `anonymize` is or, with ``--trips N``, how long it takes beside `k_gather`.

Run ``python -m benches.privacy``. It compares the side of the boxes at the ends of the trips with
that of two kinds of grid, both of 250 m times a power of two, on which k trips must share their
origin and destination cells. A box's side is the root of its area, and each trip is a person.

The uniform grid is the finest that keeps nine tenths of the trips. The target is a ratio to it of
0.35 on average, and never over 0.5. A few remote trips can make that grid vast, so the adaptive one
is the harder test: from fine to coarse, each takes the trips that it can of those that are left.
Sides are geometric means over trips, and for grids also over random origins.

The target for time is twice that of `k_gather`, at 100,000 trips.
"""

import argparse
from functools import partial
from timeit import timeit

import numpy as np
import waykin as wk
from numpy.typing import NDArray
from scipy.stats import gmean

from benches import data
from benches.tracks import METRES_PER_DEGREE, Track

SETS = {"taxis": data._taxis, "harbour": data._ships, "flights": data._flights}
SIDES, KEPT, ORIGINS = 250 * 2.0 ** np.arange(18), 0.9, 32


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


def is_shared(metres: NDArray[np.float64], side: float, k: int) -> NDArray[np.bool_]:
    """Whether each trip has the cells of k trips. `metres` has shape (trips, 2, 2)."""
    cells = (metres // side).reshape(-1, 4)
    _, pairs, sizes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    return sizes[pairs.ravel()] >= k


def uniform_side(metres: NDArray[np.float64], k: int) -> float:
    return next(side for side in SIDES if is_shared(metres, side, k).mean() >= KEPT)


def adaptive_side(metres: NDArray[np.float64], k: int) -> float:
    """The last few trips, which no grid takes, cost it nothing."""
    sides = []
    for side in SIDES:
        taken = is_shared(metres, side, k)
        sides += [side] * taken.sum()
        metres = metres[~taken]
    return gmean(sides)


def print_usefulness() -> None:
    print("| Set | k | End boxes, km | Largest box, km | Uniform, km | Adaptive, km | Ratios |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    origins, ratios = np.random.default_rng(0).uniform(0, SIDES[-1], (ORIGINS, 2)), []
    for name, source in SETS.items():
        tracks = [track for track in source() if len(track) > 1]
        trips, ends = as_trips(tracks), np.array([track.lonlat[[0, -1]] for track in tracks])
        metres = ends * METRES_PER_DEGREE * (np.cos(np.radians(ends[..., 1].mean())), 1)
        for k in 5, 10:
            side, largest = mean_sides(wk.anonymize(trips, wk.Frechet(), k=k, progress=False))
            grids = [
                gmean([grid(metres - origin, k) for origin in origins])
                for grid in (uniform_side, adaptive_side)
            ]
            ratios.append(side / np.array(grids))
            lengths = " | ".join(f"{length / 1000:,.2f}" for length in (side, largest, *grids))
            shares = "{:.2f}, {:.2f}".format(*ratios[-1])
            print(f"| {name} ({len(trips):,}) | {k} | {lengths} | {shares} |", flush=True)
    print("| mean | | | | | | {:.2f}, {:.2f} |".format(*np.mean(ratios, axis=0)))


def print_times(count: int, threads: int | None) -> None:
    print(f"{count:,} lon/lat commuters, Frechet(), k=10, {threads or 'all'} threads, one run each")
    seconds = []
    for verb in wk.k_gather, partial(wk.anonymize, ids_are_persons=True):
        trips = wk.datasets.commuters(count, lonlat=True)
        call = partial(verb, trips, wk.Frechet(), k=10, threads=threads, progress=False)
        seconds.append(timeit(call, number=1))
    gathering, anonymizing = seconds
    print(f"k_gather {gathering:.2f} s, anonymize {anonymizing:.2f} s")
    print(f"ratio {anonymizing / gathering:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benches.privacy", description=__doc__)
    parser.add_argument("--trips", type=int, metavar="N", help="time it on this many trips")
    parser.add_argument("--threads", type=int, metavar="N", help="by default, every core")
    options = parser.parse_args()
    if options.trips:
        print_times(options.trips, options.threads)
    else:
        print_usefulness()
