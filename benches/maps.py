"""The time and size of an interactive map of a million fixes: python -m benches.maps"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import waykin as wk

from benches.timing import cpu_name, in_turns


def walks(count: int, fixes: int) -> wk.Trajectories:
    steps = np.random.default_rng(0).normal(0, 1e-4, (count, fixes, 2))
    times = np.tile(np.arange(fixes), (count, 1))
    return wk.Trajectories.from_arrays(steps.cumsum(axis=1) + 40, times, lonlat=True, tz="UTC")


def main(page: Path) -> None:
    print(f"{cpu_name()}\n\n| Data | Colour | Time | Size |\n|---|---|--:|--:|")
    for trips in wk.datasets.commuters(20_000, lonlat=True), walks(10, 10**5), walks(10**5, 10):
        trips = trips.assign(speed=trips.speeds())
        for color in None, "speed":
            (timing,) = in_turns(
                lambda t=trips, c=color: wk.plot.explore(t, c).save(page), budget=0
            )
            data = f"{len(trips):,} trips, {trips.lengths.sum():,} fixes"
            megabytes = page.stat().st_size / 1e6
            print(f"| {data} | {color} | {timing.seconds:.2f} s | {megabytes:.1f} MB |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder, "map.html"))
