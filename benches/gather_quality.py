"""Print how tight `k_gather`'s groups are, as Markdown tables.

Run ``python -m benches.gather_quality [words]``, where the words choose among the data sets. The
targets: a radius at most 1.05 times the lower bound and never above the paper's algorithm, a mean
distance at least 10% below MDAV's, and on small sets 1.1 times the optimum on average, 2 at worst.
"""

import sys
import warnings

import numpy as np
import waykin as wk
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from benches.data import SHARED

SETS = [
    ("porto_trips", wk.Frechet()),
    ("porto_trips", wk.DTW()),
    ("ais_nyharbor_week", wk.DiscreteFrechet()),
    ("ibtracs_storms", wk.DiscreteFrechet()),
    ("hangzhou_cells", wk.DiscreteFrechet()),
    ("marc_foursquare_nyc", wk.DiscreteFrechet()),
    ("marc_foursquare_nyc", wk.Edit()),
    ("marc_gowalla", wk.DiscreteFrechet()),
    ("marc_gowalla", wk.Jaccard()),
    ("giscup2017_curves", wk.Frechet()),
    ("berlinmod_brussels_synthetic", wk.DiscreteFrechet()),
]


def mdav(matrix: NDArray[np.float64], k: int) -> NDArray[np.float64]:
    """Each row's distance to the medoid of its group under MDAV, with medoids for means.

    The row farthest from the medoid of those left takes its nearest k - 1, and then so does the row
    farthest from that one. The last k to 2k - 1 rows are one group.
    """
    left, totals = np.arange(len(matrix)), matrix.sum(axis=1)
    distances = np.empty(len(matrix))

    def close(members: NDArray[np.int64]) -> None:
        block = matrix[np.ix_(members, members)]
        distances[members] = block[block.sum(axis=1).argmin()]

    seed = None
    while len(left) >= 2 * k:
        origin = left[totals[left].argmin()] if seed is None else seed
        farthest = left[matrix[origin, left].argmax()]
        members = left[matrix[farthest, left].argsort(kind="stable")[:k]]
        close(members)
        left, totals = np.setdiff1d(left, members), totals - matrix[members].sum(axis=0)
        seed = farthest if seed is None else None
    close(left)
    return distances


def print_real_sets(words: list[str]) -> None:
    print("| Set | Measure | k | Radius / bound | Radius / paper's | Mean against MDAV's |")
    print("|---|---|--:|--:|--:|--:|")
    for name, measure in SETS:
        if not all(word in f"{name} {measure}" for word in words):
            continue
        with warnings.catch_warnings(action="ignore"):
            trips = wk.read(SHARED / f"{name}.parquet")
        matrix = squareform(wk.pdist(trips, measure))
        for k in (5, 10):
            ours, paper = wk.k_gather(matrix, k=k), wk.k_gather(matrix, k=k, refine=False)
            bound, note = ours.lower_bound, ""
            if ours.radius > 1.05 * bound and len(trips) <= 100:
                bound, note = wk.k_gather(matrix, k=k, exact=True).radius, " (optimum)"
            print(
                f"| {name} ({len(trips):,}) | {type(measure).__name__} | {k} "
                f"| {ours.radius / bound:.3f}{note} | {ours.radius / paper.radius:.2f} "
                f"| {ours.distances.mean() / mdav(matrix, k).mean() - 1:+.1%} |",
                flush=True,
            )


def print_small_sets(count: int = 100) -> None:
    rng, ratios = np.random.default_rng(0), []
    for _ in range(count):
        matrix, k = pdist(rng.random((rng.integers(8, 31), 2))), int(rng.integers(2, 7))
        optimum = wk.k_gather(matrix, k=k, exact=True).radius
        ratios.append([wk.k_gather(matrix, k=k, refine=r).radius / optimum for r in (True, False)])
    print(f"\n| {count} sets of 8 to 30 random points | Mean radius / optimum | Worst |")
    print("|---|--:|--:|")
    for name, column in zip(("default", "`refine=False`"), np.transpose(ratios), strict=True):
        print(f"| {name} | {column.mean():.3f} | {column.max():.3f} |")


if __name__ == "__main__":
    print_real_sets(sys.argv[1:])
    if not sys.argv[1:]:
        print_small_sets()
