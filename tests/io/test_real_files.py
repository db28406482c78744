import numpy as np
import pandas as pd
import pytest
import waykin as wk

pytestmark = pytest.mark.filterwarnings("ignore:left out")


@pytest.mark.parametrize(
    ("name", "columns", "trajectories", "fixes", "dropped"),
    [
        ("marinecadastre.csv", None, 246, 600, {}),
        ("movebank.csv", None, 1, 24, {"no position": 276}),
        ("porto.csv", None, 40, 1257, {}),
        ("hike.gpx", None, 2, 513, {"no time": 358}),
        ("gowalla.tsv", ["id", "time", "lat", "lon", "place"], 217, 300, {}),
        ("geolife_layout.plt", None, 1, 40, {}),
        ("tdrive_layout.txt", ["id", "time", "lon", "lat"], 2, 32, {}),
        ("danish_ais_layout.csv", None, 2, 23, {"off the globe": 1}),
    ],
)
def test_raw_files(shared, name, columns, trajectories, fixes, dropped):
    trips = wk.read(shared / "data/raw" / name, columns=columns)
    assert (len(trips), trips.lengths.sum(), trips.dropped) == (trajectories, fixes, dropped)


@pytest.mark.parametrize("name", ["ibtracs_storms", "movebank_fishers", "marc_gowalla"])
def test_parquet_files_against_pandas(shared, name):
    file = shared / "data" / f"{name}.parquet"
    frame = pd.read_parquet(file).dropna(subset=["lon", "lat"])
    expected = frame.assign(k=pd.factorize(frame["id"])[0]).sort_values(
        ["k", "time"], kind="stable"
    )
    found = wk.read(file).to_frame()
    for column in ("id", "time", "lon", "lat"):
        assert found[column].tolist() == expected[column].tolist()


def test_porto_lines_match_the_long_table(shared):
    long = wk.read(shared / "data/porto_trips.parquet")
    rows = {id: row for row, id in enumerate(long.ids)}
    for trip in wk.read(shared / "data/raw/porto.csv"):
        np.testing.assert_array_equal(trip.points, long[rows[trip.id]].points)
        np.testing.assert_array_equal(trip.times, long[rows[trip.id]].times)
