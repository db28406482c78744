"""Simulate a city, compute its time-window Fréchet matrix, and gather its trips into groups."""

import time

import numpy as np
import waykin as wk

trips, true_groups = wk.datasets.commuters(3000, seed=1, return_groups=True)
trips = trips.retime("day")
measure = wk.Frechet(window="15min")
print(trips)

start = time.perf_counter()
matrix = wk.pdist(trips, measure)
seconds = time.perf_counter() - start
print(f"\n{measure}: {matrix.size:,} distances in {seconds:.1f} s, on {wk.simd_level()}")

i, j = np.triu_indices(len(trips), 1)
alike = true_groups[i] == true_groups[j]
print(f"Median between commuters of one simulated group: {np.median(matrix[alike]):,.0f} m")
print(f"Median between all others: {np.median(matrix[~alike]):,.0f} m")

groups = wk.k_gather(matrix, k=10)
with_their_own = true_groups == true_groups[groups.centers[groups.labels]]
print(f"\n{groups}")
print(f"{with_their_own.mean():.1%} of the trips have a centre from their own simulated group")
