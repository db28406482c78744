"""Every measure by every verb, on the plane and the sphere: python -m benches.grid [DATA ...]

Figures are nanoseconds per cell of the full grids, on one thread, so that a verb which falls behind
the tuned matrix stands out. Searches count the cells of the matrix that they replace.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import waykin as wk

from benches import data
from benches.job import Call
from benches.ours import QUIET_AND_SERIAL
from benches.timing import cpu_name, in_turns

VERBS = "pdist", "cdist, one query", "distance", "match", "knn", "within"
MOST_CELLS = 4e7
"""Longer data is cut to about this many in its matrix, and a tenth of it for the cubic measure."""


def measures(trips: wk.Trajectories) -> Iterator[wk.Measure]:
    for kind in (wk.Frechet, wk.DiscreteFrechet, wk.DTW):
        yield from (kind(), kind("5min"))
    yield from (wk.Frechet("5min", speed="varying"), wk.DTW(band=5))
    yield from (wk.MetricEdit("insert_first"), wk.ERP(trips[0].points[0].round()))
    yield from (wk.EDR(200), wk.LCSS(200), wk.Hausdorff(), wk.SSPD(), wk.Edit(), wk.Jaccard())
    if trips.lengths.max() <= 400:
        yield wk.MetricEdit()


def jobs(trips: wk.Trajectories, measure: wk.Measure) -> Iterator[tuple[Call, float]]:
    """For each of `VERBS`, the call and its cells."""
    lengths, each = trips.lengths.astype(float), list(trips)
    matrix = (lengths.sum() ** 2 - lengths @ lengths) / 2
    radius = np.quantile(wk.pdist(trips, measure), 0.02)

    def on_neighbours(verb: Callable[..., object]) -> tuple[Call, float]:
        return lambda: [verb(a, b, measure) for a, b in pairwise(each)], lengths[1:] @ lengths[:-1]

    yield partial(wk.pdist, trips, measure, **QUIET_AND_SERIAL), matrix
    yield partial(wk.cdist, each[0], trips, measure, **QUIET_AND_SERIAL), lengths[0] * lengths.sum()
    yield from map(on_neighbours, (wk.distance, wk.match))
    yield partial(wk.knn, trips, measure, 3, **QUIET_AND_SERIAL), matrix
    yield partial(wk.within, trips, measure, radius, **QUIET_AND_SERIAL), matrix


def cut(trips: wk.Trajectories, cells: float) -> wk.Trajectories:
    return trips[: max(3, int(np.searchsorted(trips.lengths.cumsum(), np.sqrt(2 * cells))))]


def main(names: list[str]) -> None:
    for name in names:
        source = getattr(data, name.upper())
        tracks = source.draw(np.random.default_rng(1))
        print(f"\n{source.name}; ns per cell, plane / sphere; {cpu_name()}, {wk.simd_level()}\n")
        print("| Measure |", " | ".join(VERBS), "|\n" + "|---" * (len(VERBS) + 1) + "|")
        sides = [tracks.collection(lonlat) for lonlat in (False, True)]
        for pair in zip(*map(measures, sides), strict=True):
            costs = []
            for trips, measure in zip(sides, pair, strict=True):
                trips = cut(trips, MOST_CELLS / (10 if measure == wk.MetricEdit() else 1))
                trips = trips.to_cells(200) if "places" in measure.needs else trips
                calls, cells = zip(*jobs(trips, measure), strict=True)
                costs.append(
                    [t.seconds for t in in_turns(*calls, budget=0)] / np.array(cells) * 1e9
                )
            title = "ERP" if isinstance(pair[0], wk.ERP) else pair[0]
            row = (
                f"{float(f'{plane:.2g}'):g} / {float(f'{sphere:.2g}'):g}"
                for plane, sphere in zip(*costs, strict=True)
            )
            print(f"| `{title}` |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["taxis"])
