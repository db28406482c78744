"""Time `wk.read` beside pandas' `read_csv` and `sort_values` of the same columns.

Run ``python -m benches.reading [job ...] [--scale 0.01]``. The targets are twice the speed of
pandas on shuffled rows, and one and a half times on many files. The job ``large`` also prints
the peak memory.
"""

import argparse
import multiprocessing
import resource
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import waykin as wk

from benches.timing import in_turns

TAXI_COLUMNS = ["lat", "lon", "occupied", "time"]
PLT_PREAMBLE = (
    "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n0,2,255\r\n0\r\n"
)
POSITION = (
    "round(41.1 + hash(i, 1) % 200000 / 1e6, 6) AS lat, "
    "round(-8.7 + hash(i, 2) % 200000 / 1e6, 6) AS lon"
)


def write_shuffled(folder: Path, rows: int) -> None:
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(
        f"""COPY (
            SELECT 'trip' || i // 50 AS id,
                TIMESTAMP '2024-01-01' + to_seconds(hash(i // 50) % 2592000 + i % 50 * 15) AS time,
                {POSITION}
            FROM range({rows}) AS t(i) ORDER BY hash(i, 3)
        ) TO ?""",
        [str(folder / "shuffled.csv")],
    )


def write_taxis(folder: Path, rows: int) -> None:
    """Fifty files with spaces between their columns and no header, newest fix first."""
    import duckdb

    taxi = f"SELECT {POSITION}, i // 20 % 2, 1213084687 - i * 60 FROM range({rows // 50}) t(i)"
    for number in range(50):
        duckdb.execute(
            f"COPY ({taxi}) TO ? (DELIMITER ' ', HEADER false)", [f"{folder}/{number}.txt"]
        )


def write_geolife(folder: Path, rows: int) -> None:
    """Files of 1,400 fixes, which is the mean of GeoLife's."""
    import duckdb

    clock = "(TIME '02:53:04' + to_seconds(i * 5))::VARCHAR"
    fixes = duckdb.execute(f"SELECT {POSITION}, {clock} FROM range(1400) t(i)").fetchall()
    text = "".join(f"{a},{b},0,492,39744.1201851852,2008-10-23,{time}\r\n" for a, b, time in fixes)
    for number in range(rows // 1400):
        (trips := folder / f"{number // 100:03}/Trajectory").mkdir(parents=True, exist_ok=True)
        (trips / f"{number}.plt").write_text(PLT_PREAMBLE + text, newline="")


def shuffled_with_pandas(folder: Path) -> Any:
    import pandas as pd

    return pd.read_csv(folder / "shuffled.csv", parse_dates=["time"]).sort_values(["id", "time"])


def files_with_pandas(folder: Path, **options: Any) -> Any:
    import pandas as pd

    files = sorted(folder.rglob("*.*"))
    frame = pd.concat(pd.read_csv(file, **options).assign(id=k) for k, file in enumerate(files))
    if "date" in frame:
        frame["time"] = pd.to_datetime(frame["date"] + " " + frame["time"])
    return frame.sort_values(["id", "time"])


PLT: dict[str, Any] = {
    "skiprows": 6,
    "names": ["lat", "lon", "altitude", "date", "time"],
    "usecols": [0, 1, 3, 5, 6],
}
JOBS: dict[str, tuple[int, Callable[..., None], dict[str, Any], Callable[[Path], Any]]] = {
    "shuffled": (1_400_000, write_shuffled, {}, shuffled_with_pandas),
    "spaced": (
        1_000_000,
        write_taxis,
        {"columns": TAXI_COLUMNS},
        partial(files_with_pandas, sep=" ", names=TAXI_COLUMNS),
    ),
    "plt": (1_000_000, write_geolife, {}, partial(files_with_pandas, **PLT)),
    "large": (10_000_000, write_shuffled, {"keep": False}, shuffled_with_pandas),
}


def peak_bytes(folder: Path) -> int:
    """What this whole process peaks at in reading the files."""
    wk.read(folder, keep=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    parser.add_argument("--scale", type=float, default=1, help="of the number of rows")
    arguments = parser.parse_args()
    # A child starts from its parent's peak, so the large job comes first.
    for job in sorted(arguments.jobs or JOBS, key=lambda job: job != "large"):
        rows, write, options, with_pandas = JOBS[job]
        with TemporaryDirectory() as name:
            folder = Path(name)
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                pool.apply(write, (folder, int(rows * arguments.scale)))
                if job == "large":
                    print(f"large: peak {pool.apply(peak_bytes, (folder,)) / 1e6:.0f} MB")
            ours, theirs = in_turns(
                partial(wk.read, folder, **options), partial(with_pandas, folder), budget=6
            )
        assert ours.result.lengths.sum() == len(theirs.result)
        print(
            f"{job}: {len(theirs.result):,} rows, waykin {ours.seconds:.2f} s, pandas "
            f"{theirs.seconds:.2f} s: {theirs.seconds / ours.seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
