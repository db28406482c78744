"""Parquet files that other programs wrote."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import waykin as wk
from waykin.collection.trajectories import zone_of

NOON = np.datetime64("2024-07-01T12:00", "us")


def write(file, options=None, **columns):
    file.parent.mkdir(parents=True, exist_ok=True)
    columns = {"lon": [1.5], "lat": [2.5]} | columns
    pq.write_table(pa.table(columns), file, **(options or {}))
    return file


def test_a_folder_above_the_data_is_no_column(tmp_path):
    for name in "ab":
        write(tmp_path / f"lat=41/trip=9/set/{name}.parquet", id=[name])
    trips = wk.read(tmp_path / "lat=41/trip=9/set")
    assert (trips.ids.tolist(), trips[0].points.tolist()) == (["a", "b"], [[1.5, 2.5]])
    assert wk.read(tmp_path / "lat=41/trip=9", id="id")[0].points.tolist() == [[1.5, 2.5]]


@pytest.mark.parametrize("where", ["", "*/*.parquet"])
def test_a_partitioned_set_of_one_file_has_its_id(tmp_path, where):
    write(tmp_path / "id=a%2F7/part-0.parquet")
    assert wk.read(tmp_path / where).ids.tolist() == ["a/7"]


@pytest.mark.parametrize(("unit", "scale"), [("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)])
def test_durations_keep_their_unit(tmp_path, unit, scale):
    elapsed = pa.array([int(600 * scale)], pa.duration(unit))
    trips = wk.read(write(tmp_path / "a.parquet", time=elapsed, wait=elapsed))
    assert (trips[0].times[0], trips["wait"][0]) == (600, np.timedelta64(600, "s"))


@pytest.mark.parametrize("zone", ["Singapore", "America/New_York"])
def test_a_named_zone_is_kept(tmp_path, zone):
    times = pa.array([NOON]).cast(pa.timestamp("ns", zone))
    trips = wk.read(write(tmp_path / "a.parquet", nested=[{"time": 1}], time=times))
    assert (str(zone_of(trips)), trips[0].times[0]) == (zone, NOON)


@pytest.mark.parametrize(("by_spark", "hour"), [(True, 12), (False, 3)])
def test_sparks_instants_are_in_utc(tmp_path, by_spark, hour):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": not by_spark}
    trips = wk.read(write(tmp_path / "a.parquet", options, time=[NOON]), tz="Asia/Tokyo")
    assert trips[0].times[0].item().hour == hour


def test_a_file_without_a_zone_beside_one_with(tmp_path):
    write(tmp_path / "a.parquet", time=[NOON])
    write(tmp_path / "b.parquet", time=pa.array([NOON]).cast(pa.timestamp("us", "UTC")))
    with pytest.raises(ValueError, match="tz="):
        wk.read(tmp_path)
    assert [trip.times[0].item().hour for trip in wk.read(tmp_path, tz="Asia/Tokyo")] == [3, 12]


@pytest.mark.parametrize("count", [2, 12_000])
def test_columns_named_like_duckdbs_own(tmp_path, count):
    same, xs = np.zeros(count, int), np.linspace(1, 2, count)
    for name in "ab":
        write(
            tmp_path / f"{name}.parquet",
            lon=xs,
            lat=xs,
            file_index=same,
            rowid=same,
            s=["x"] * count,
        )
    trips = wk.read(tmp_path)
    assert (trips.ids.tolist(), trips.lengths.tolist()) == (["a", "b"], [count] * 2)
    assert (trips.columns, set(trips["s"])) == (["file_index", "rowid", "s"], {"x"})


@pytest.mark.parametrize("unit", ["Y", "Q", "M", "W", "D", "h", "15min", "s", "ms"])
def test_a_period_is_its_start(tmp_path, unit):
    periods = pd.period_range("2024-07-01", periods=2, freq=unit)
    frame = pd.DataFrame({"lon": 1.5, "lat": 2.5, "time": periods})
    frame.to_parquet(tmp_path / "a.parquet")
    for trips in wk.read(tmp_path), wk.Trajectories.from_frame(frame):
        np.testing.assert_array_equal(trips[0].times, periods.start_time.to_numpy())


def test_a_period_of_another_calendar_is_refused_as_a_time(tmp_path):
    periods = pd.period_range("2024-07-01", periods=2, freq="Q-MAR")
    pd.DataFrame({"lon": 1.5, "lat": 2.5, "time": periods}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=r"period\[Q-MAR"):
        wk.read(tmp_path)
