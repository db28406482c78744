"""Preparing data, and whole commands beside the same work in Python: python -m benches.steps"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import waykin as wk

from benches.job import Call
from benches.timing import cpu_name, in_turns

BOX = -2000, -2000, 2000, 2000


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def preparing() -> None:
    sizes = [wk.datasets.commuters(count, seed=1, lonlat=True) for count in (1000, 100_000)]
    row("Step, in ns per fix", *(f"{len(trips):,} trips" for trips in sizes))
    row(*["---"] * 3)
    for step, argument in [
        ("split", "1h"),
        ("retime", "day"),
        ("resample", "10min"),
        ("simplify", 50),
        ("drop_jumps", 60),
        ("to_cells", 200),
    ]:
        timings = in_turns(*(partial(getattr(trips, step), argument) for trips in sizes), budget=0)
        costs = (
            t.seconds / trips.lengths.sum() * 1e9 for t, trips in zip(timings, sizes, strict=True)
        )
        row(f"`{step}({argument!r})`", *(f"{cost:,.0f}" for cost in costs))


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
    print(f"{cpu_name()}, {wk.simd_level()}\n")
    preparing()
    print()
    with TemporaryDirectory() as temporary:
        commands(Path(temporary))
