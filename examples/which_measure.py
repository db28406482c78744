"""Three experiments that compare the measures on real data.

    python examples/which_measure.py DATA_FOLDER

The folder holds porto_trips.parquet and marc_foursquare_nyc.parquet. Prints the figures of
docs/which-measure.md, as Markdown tables. Needs pandas.
"""

import argparse
from pathlib import Path

import numpy as np
import waykin as wk

CELL = 200
"""Metres: the width of a checkpoint, and the tolerance of EDR and LCSS."""
FEWEST_FIXES = 10
GPS_ERROR = 20
"""Metres, the standard deviation along each axis."""
METRES_PER_DEGREE = 111_195
PUNCTUALITY = 300
"""Seconds by which a trip at the same hour may start early or late."""


def untimed_measures(trips):
    """Every measure, with no window. ERP's reference is the middle of the data."""
    middle = trips.to_frame()[["lon", "lat"]].median().tolist()
    measures = [
        wk.MetricEdit(),
        wk.MetricEdit("insert_first"),
        wk.Edit(),
        wk.Edit(normalize=True),
        wk.Jaccard(1),
        wk.Jaccard(),
        wk.Frechet(),
        wk.DiscreteFrechet(),
        wk.DTW(),
        wk.Hausdorff(),
        wk.SSPD(),
        wk.EDR(CELL),
        wk.LCSS(CELL),
    ]
    return {repr(measure): measure for measure in measures} | {"ERP(middle)": wk.ERP(middle)}


def accuracy(distances, is_right):
    """The share of rows whose nearest column is right. A tie earns the share of it that is."""
    nearest = distances == distances.min(axis=1, keepdims=True)
    return ((nearest & is_right).sum(axis=1) / nearest.sum(axis=1)).mean()


def without(frame, missing, rng, *, in_one_run=False):
    """The rows that are left when each trip loses the share `missing` of its fixes."""
    by_trip = frame.assign(draw=rng.random(len(frame))).groupby("id", sort=False)["draw"]
    length = by_trip.transform("size")
    lost = (missing * length).round()
    if in_one_run:
        start = np.floor(by_trip.transform("first") * (length - lost + 1))
        return frame[~(by_trip.cumcount() - start).between(0, lost - 1)]
    return frame[by_trip.rank() > lost]


def driven_again(frame, later, rng):
    """Each trip about `later` seconds on, with half of its fixes and new GPS errors."""
    frame = without(frame, 0.5, rng)
    trip, ids = frame["id"].factorize()
    delay = later + rng.integers(-PUNCTUALITY, PUNCTUALITY + 1, len(ids))
    east, north = rng.normal(0, GPS_ERROR / METRES_PER_DEGREE, (2, len(frame)))
    return wk.Trajectories.from_frame(
        frame.assign(
            time=frame["time"] + delay[trip].astype("m8[s]"),
            lon=frame["lon"] + east / np.cos(np.radians(frame["lat"])),
            lat=frame["lat"] + north,
        )
    )


def print_table(title, columns, rows):
    print(f"\n{title}\n\n| Measure | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, shares in rows.items():
        print(f"| `{name}` | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


def missing_checkpoints(taxis, rng):
    trips = taxis.to_cells(CELL, repeats=False)
    trips = trips[trips.lengths >= FEWEST_FIXES]
    frame = trips.to_frame()
    frames = {f"{share:.0%} missing": without(frame, share, rng) for share in (0.3, 0.5, 0.7)}
    frames["50% in one run"] = without(frame, 0.5, rng, in_one_run=True)
    copies = [wk.Trajectories.from_frame(frame) for frame in frames.values()]
    is_original = np.eye(len(trips), dtype=bool)
    rows = {
        name: [accuracy(wk.cdist(copy, trips, measure), is_original) for copy in copies]
        for name, measure in untimed_measures(trips).items()
    }
    print_table(f"The original is the nearest of {len(trips):,} trips:", frames, rows)


def route_and_hour(taxis, rng):
    trips = taxis[taxis.lengths >= FEWEST_FIXES]
    frame = trips.to_frame()
    delays = {"30 min later": 1800, "1 h later": 3600, "3 h later": 10_800}
    on_time, *late = (driven_again(frame, later, rng) for later in (0, *delays.values()))
    measures = [
        wk.Frechet(),
        wk.DTW(),
        *(wk.Frechet(window) for window in ("1min", "5min", "15min", "1h")),
        wk.Frechet("15min", speed="varying"),
        wk.Frechet("15min", ends="strict"),
        wk.DiscreteFrechet("15min"),
        wk.DTW("15min"),
    ]
    is_on_time = np.eye(len(trips), 2 * len(trips), dtype=bool)
    rows = {}
    for measure in measures:
        same_hour = wk.cdist(trips, on_time, measure)
        rows[repr(measure)] = [
            accuracy(np.hstack([same_hour, wk.cdist(trips, copy, measure)]), is_on_time)
            for copy in late
        ]
    title = f"The copy at the same hour is the nearest of {2 * len(trips):,} copies:"
    print_table(title, delays, rows)


def whose_week(path):
    weeks = wk.read(path, person="label")
    is_test = np.array([week["split"][0] == "test" for week in weeks])
    test, train = weeks[is_test], weeks[~is_test]
    same_user = test.persons[:, None] == train.persons
    rows = {
        name: [accuracy(wk.cdist(test, train, measure), same_user)]
        for name, measure in untimed_measures(train).items()
    }
    title = (
        f"For {len(test):,} weeks of {len(set(test.persons))} users, "
        f"the nearest of {len(train):,} other weeks is by the same user:"
    )
    print_table(title, ["Named rightly"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder that holds the two data sets")
    folder = parser.parse_args().folder
    porto, foursquare = folder / "porto_trips.parquet", folder / "marc_foursquare_nyc.parquet"
    for path in (porto, foursquare):
        if not path.is_file():
            parser.error(f"there is no {path}: docs/which-measure.md describes the data")
    rng = np.random.default_rng(0)
    taxis = wk.read(porto)
    missing_checkpoints(taxis, rng)
    route_and_hour(taxis, rng)
    whose_week(foursquare)


if __name__ == "__main__":
    main()
