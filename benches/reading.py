"""Time `wk.read` beside pandas on a shuffled CSV, and measure its peak memory.

Run ``python -m benches.reading [rows]``. The targets are twice the speed of pandas, and on ten
million rows a peak under four times the size of the finished collection.
"""

import argparse
import multiprocessing
import resource
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import waykin as wk

from benches.timing import in_turns

FIXES_PER_TRIP = 50


def write_shuffled(file: Path, rows: int) -> None:
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(
        f"""COPY (
            SELECT 'trip' || i // {FIXES_PER_TRIP} AS id,
                TIMESTAMP '2024-01-01' + to_seconds(
                    hash(i // {FIXES_PER_TRIP}) % 2592000 + i % {FIXES_PER_TRIP} * 15) AS time,
                round(-8.7 + hash(i, 1) % 200000 / 1e6, 6) AS lon,
                round(41.1 + hash(i, 2) % 200000 / 1e6, 6) AS lat
            FROM range({rows}) AS t(i) ORDER BY hash(i, 3)
        ) TO ?""",
        [str(file)],
    )


def with_pandas(file: Path) -> Any:
    import pandas as pd

    return pd.read_csv(file, parse_dates=["time"]).sort_values(["id", "time"])


def peak_and_size(file: Path) -> tuple[int, int]:
    """The bytes that this whole process peaks at in reading the file, and those that it keeps."""
    trips = wk.read(file)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    per_fix = trips[0].points[0].nbytes + trips[0].times[0].nbytes
    return peak * (1 if sys.platform == "darwin" else 1024), per_fix * int(trips.lengths.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=10_000_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        file = Path(folder, "shuffled.csv")
        # A child starts from its parent's peak, so this process stays small until both are done.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            pool.apply(write_shuffled, (file, arguments.rows))
            peak, size = pool.apply(peak_and_size, (file,))
        ours, theirs = in_turns(partial(wk.read, file), partial(with_pandas, file), budget=30)
    trips, frame = ours.result, theirs.result
    in_order = trips[np.argsort(trips.ids)].to_frame()
    np.testing.assert_allclose(in_order[["lon", "lat"]], frame[["lon", "lat"]], rtol=1e-14)
    print(f"{arguments.rows:,} shuffled rows")
    print(f"waykin {ours.seconds:.2f} s, pandas {theirs.seconds:.2f} s")
    print(f"{theirs.seconds / ours.seconds:.1f} times as fast")
    print(f"peak {peak / 1e6:.0f} MB, collection {size / 1e6:.0f} MB: {peak / size:.1f} times")


if __name__ == "__main__":
    main()
