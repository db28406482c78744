"""The steps of a collection beside 0.2.0, or whole commands beside the same work in Python.

Steps use every core that they may, so for one thread: taskset -c 0 python -m benches.steps
"""

import subprocess
import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import waykin as wk

from benches.job import Absent, Call
from benches.released import ReleasedCall
from benches.timing import cpu_name, in_turns

BOX = -2000, -2000, 2000, 2000
CENTER = -74.0, 40.7
MIDNIGHT = np.datetime64("2024-07-01T00:00", "us")

NEW_STEPS = [
    "marked.summary()",
    "marked.speeds()",
    "marked.split(by='state')",
    "marked.clip(box)",
    "marked.at(hour)",
]
RELEASED_STEPS = [
    "trips.resample('2s')",
    "trips.resample('10s')",
    "trips.resample('1min')",
    "trips.split('10min')",
    "trips.simplify(50)",
    "trips.drop_jumps(60)",
    "trips.to_cells(200)",
]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def long_log(tracks: int, length: int = 1000) -> dict[str, Any]:
    """Arrays of lon/lat and instants: a fix about every 10 s, and a gap in every thousand."""
    rng = np.random.default_rng(0)
    points = rng.normal(0, 1e-3, (tracks, length, 2)).cumsum(axis=1) + CENTER
    pauses = np.where(
        rng.random((tracks, length)) < 1e-3, 900, rng.integers(5, 16, (tracks, length))
    )
    return {"points": points, "times": MIDNIGHT + pauses.cumsum(axis=1).astype("m8[s]")}


def steps(tracks: int) -> None:
    arrays = long_log(tracks)
    build = 'wk.Trajectories.from_arrays(points, times, lonlat=True, tz="UTC")'
    trips = eval(build, {"wk": wk, **arrays})
    count = int(trips.lengths.sum())
    marked = trips.assign(state=np.arange(count) // 50 % 3, kind="ferry")
    lon, lat = CENTER
    names = {"trips": trips, "marked": marked, "hour": MIDNIGHT + np.timedelta64(1, "h")}
    names["box"] = lon - 0.03, lat - 0.03, lon + 0.03, lat + 0.03

    row(f"{count:,} fixes", "ns per fix", "0.2.0", "Times as fast")
    row(*["---"] * 4)
    for call in NEW_STEPS + RELEASED_STEPS:
        calls: list[Call] = [partial(eval, f"len({call})", names)]
        if call in RELEASED_STEPS:
            with suppress(Absent):
                calls.append(ReleasedCall(f"len({call})", f"trips = {build}", **arrays))
        ours, *old = (timing.seconds / count * 1e9 for timing in in_turns(*calls, budget=0.5))
        beside = (f"{old[0]:,.0f}", f"{old[0] / ours:.1f}") if old else ("", "")
        row(f"`{call}`", f"{ours:,.0f}", *beside)


def commands(folder: Path) -> None:
    trips, measure = wk.datasets.commuters(2000, seed=1).split("1h")[:2000], wk.Frechet("15min")
    trips.to_frame().to_csv(folder / "trips.csv", index=False)
    daily = trips.retime("day")
    compare = "--retime day --day-tz Europe/Berlin --window 15min"
    now = trips[0].times[-1]
    jobs: dict[str, Call] = {
        f"pdist {compare} -o d.npy": partial(wk.pdist, daily, measure),
        f"knn {compare} -k 10 -o out.csv": partial(wk.knn, daily, measure, 10),
        f"within {compare} --radius 500 -o out.csv": partial(wk.within, daily, measure, 500),
        f"gather {compare} -k 10 -o out.csv": partial(wk.k_gather, daily, measure, k=10),
        f"anonymize {compare} -k 5 -o out.csv": partial(wk.anonymize, daily, measure, k=5),
        f"count --now {now}Z --box {','.join(map(str, BOX))} --in 5min": lambda: wk.forecast.fit(
            trips, now=f"{now}Z"
        ).count(BOX, "5min"),
    }
    row("2,000 trips, all cores", "Python, in memory", "Command, from CSV")
    row(*["---"] * 3)
    for line, call in jobs.items():
        verb, *options = line.split()
        words = [sys.executable, "-m", "waykin", verb, "trips.csv", *options]
        command = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        row(f"`{verb}`", *(f"{t.seconds:.2f} s" for t in in_turns(call, command, budget=0)))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["steps", "commands"], default="steps")
    parser.add_argument("--tracks", type=int, default=1000, help="of a thousand fixes each")
    arguments = parser.parse_args()
    print(f"{cpu_name()}, {wk.simd_level()}\n")
    if arguments.part == "steps":
        steps(arguments.tracks)
    else:
        with TemporaryDirectory() as temporary:
            commands(Path(temporary))
