"""Each command from a CSV file, beside its verb in Python: python -m benches.commands [TRIPS]"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import waykin as wk

from benches.job import Call
from benches.timing import cpu_name, in_turns

BOX = 9.97, 51.98, 10.03, 52.02
NOW = "2024-03-07T08:00+01:00"
LARGEST_MATRIX = 10_000


def jobs(log: wk.Trajectories) -> dict[str, Call]:
    daily, measure = log.retime("day"), wk.Frechet("15min")
    compare = "--retime day --day-tz Europe/Berlin --window 15min"
    near = {"radius": 50, "min_duration": "2min", "min_speed": 1}
    together = "--radius 50 --min-duration 2min --min-speed 1"
    return {
        "trips --stops 100 10min -o out.parquet": lambda: log.split(stops=log.stops(100, "10min")),
        "stops --radius 100 --min-duration 10min -o out.csv": partial(log.stops, 100, "10min"),
        f"pdist {compare} -o d.npy": partial(wk.pdist, daily, measure),
        f"knn {compare} -k 10 -o out.csv": partial(wk.knn, daily, measure, 10),
        f"within {compare} --radius 500 -o out.csv": partial(wk.within, daily, measure, 500),
        "routes --radius 300 -o out.gpkg": partial(wk.routes, log, wk.Frechet(), 300),
        "gather -k 10 -o out.csv": partial(wk.k_gather, log, wk.Frechet(), k=10),
        f"anonymize {compare} -k 5 -o out.csv": partial(wk.anonymize, daily, measure, k=5),
        f"encounters {together} -o out.csv": partial(wk.encounters, log, **near),
        f"convoys {together} -o out.csv": partial(wk.convoys, log, **near),
        "find --route route.csv --radius 100 -o out.csv": partial(
            wk.find, log[0], log, wk.Frechet(), 100
        ),
        f"count --now {NOW} --box {','.join(map(str, BOX))} --in 5min": lambda: wk.forecast.fit(
            log, now=NOW
        ).count(BOX, "5min"),
    }


def main(folder: Path, count: int) -> None:
    log = wk.datasets.commuters(count // 2, seed=7, lonlat=True).split("1h")
    log.write(folder / "log.csv")
    log[:1].write(folder / "route.csv")
    print(f"{cpu_name()}, {wk.simd_level()}, all cores\n")
    print(f"| {len(log):,} drives | Python, in memory | Command, from CSV |\n|---|--:|--:|")
    for line, call in jobs(log).items():
        verb, *options = line.split()
        if verb == "pdist" and len(log) > LARGEST_MATRIX:
            continue
        words = [sys.executable, "-m", "waykin", verb, "log.csv", *options]
        command = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        cells = (f"{timing.seconds:.3f} s" for timing in in_turns(call, command, budget=0))
        print(f"| `{verb}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 2000)
