from datetime import date, time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import waykin as wk
from waykin.io import names
from waykin.io.sorting import sort_order

from_frame = wk.Trajectories.from_frame


@pytest.fixture(params=["pandas", "polars", "lazy", "arrow", "parquet"])
def load(request, tmp_path):
    """Columns to a collection, by way of each kind of table."""

    def load(columns, **options):
        table = pl.DataFrame(columns)
        if request.param == "parquet":
            table.write_parquet(tmp_path / "table.parquet")
            return wk.read(tmp_path / "table.parquet", **options)
        frames = {
            "pandas": lambda: table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get),
            "polars": table.clone,
            "lazy": table.lazy,
            "arrow": table.to_arrow,
        }
        return from_frame(frames[request.param](), **options)

    return load


def test_against_plain_grouping(load):
    rng = np.random.default_rng(1)
    ids, times = rng.integers(0, 40, 600) + 10**18, rng.integers(0, 9, 600)
    trips = load({"id": ids, "time": times, "x": np.arange(600), "y": 0})
    expected = {}
    for row, id in enumerate(ids.tolist()):
        expected.setdefault(id, []).append(row)
    assert trips.ids.tolist() == list(expected)
    for trip, rows in zip(trips, expected.values(), strict=True):
        assert trip.points[:, 0].tolist() == sorted(rows, key=times.__getitem__)


@pytest.mark.parametrize("kind", ["seconds", "microseconds", "whole", "fractions", "extremes"])
@pytest.mark.parametrize("count", [1, 2, 1024, 5000])
def test_sort_order_is_lexsort(kind, count):
    rng = np.random.default_rng(count)
    times = {
        "seconds": rng.integers(-50, 50, count).astype("M8[s]").astype("M8[us]"),
        "microseconds": rng.integers(-(10**16), 10**17, count).astype("M8[us]"),
        "whole": rng.integers(-50, 50, count).astype(float),
        "fractions": rng.normal(size=count).round(1),
        "extremes": rng.choice([-1e10, -0.0, 0.0, 5e-324, 1e10], count),
    }[kind]
    for owners in (rng.integers(0, 70, count), np.arange(count) // 9):
        order = sort_order(owners.astype(np.int32), times)
        np.testing.assert_array_equal(order, np.lexsort((times, owners)))


def test_unusable_rows_are_counted_in_one_warning(load):
    big = 1372636858620000589
    columns = {
        "id": [1, 1, big, big, big, None, big],
        "time": [0.0, 1.0, 2.0, None, 4.0, 5.0, 6.0],
        "lon": [None, float("nan"), 181.0, 0.0, 181.0, 0.0, 360.0],
        "lat": [0.0, 0.0, 91.0, 0.0, 0.0, 0.0, -90.0],
    }
    with pytest.warns(UserWarning, match="left out 5") as warned:
        trips = load(columns)
    assert [warning.filename for warning in warned] == [__file__]
    assert trips.dropped == {"no position": 2, "off the globe": 1, "no time": 1, "no id": 1}
    assert (trips.ids.tolist(), trips[0].times.tolist()) == ([big], [4, 6])


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_zoned_times_become_utc(load, unit):
    local = pl.Series(np.array(["2024-07-01T12:00"], f"M8[{unit}]"))
    trips = load({"when": local.dt.replace_time_zone("Asia/Tokyo"), "x": 0, "y": 0}, tz="CET")
    assert trips[0].times[0] == np.datetime64("2024-07-01T03:00")


def test_a_date_completes_a_time_of_day(load):
    columns = {"Date": [date(2024, 3, 2), date(2024, 3, 1)], "Time": [time(1), time(23)]}
    expected = list(np.array(["2024-03-01T23", "2024-03-02T01"], "M8"))
    assert list(load({**columns, "x": 0, "y": 0})[0].times) == expected
    renamed = {"day": columns["Date"], "clock": columns["Time"], "x": 0, "y": 0}
    assert list(load(renamed, time=["day", "clock"])[0].times) == expected


def test_places_alone(load):
    with pytest.warns(UserWarning, match="no place: 1"):
        trips = load(
            {"user": ["a", "a", "a"], "place": pl.Series(["z", None, "b"], dtype=pl.Categorical)}
        )
    assert (list(trips[0].places), trips[0].points) == (["z", "b"], None)


def test_a_sparse_place_column_costs_no_fix(load):
    (trip,) = load({"id": 1, "x": [0, 1], "y": 0, "place": ["home", None]})
    assert (len(trip.points), trip.places) == (2, None)


@pytest.mark.parametrize(
    ("columns", "options", "ids", "persons"),
    [
        ({"TID": [1, 2], "user_id": "a", "id": 0}, {}, [1, 2], ["a", "a"]),
        ({"id": [1, 1], "vehicle": "a"}, {}, [1], ["a"]),
        ({"id": [1, 2], "mmsi": "a"}, {}, ["a"], ["a"]),
        ({"id": [1, 2], "person": "a"}, {}, [1, 2], ["a", "a"]),
        ({"mmsi": "a", "user_id": "b"}, {"id": "MMSI"}, ["a"], ["a"]),
        ({"trip": 1, "user": ["a", "b"]}, {"id": ["user", "trip"]}, ["a/1", "b/1"], ["a", "b"]),
        ({"trip": 1, "user": ["a", "b"]}, {"person": False}, [1], None),
        ({"id": [7.0, 8.0]}, {}, [7, 8], None),
        ({"speed": 1}, {}, [0], None),
        ({"bird": ["a", "b"]}, {"id": False}, [0], None),
    ],
)
def test_ids_and_persons(columns, options, ids, persons):
    trips = from_frame(pl.DataFrame({**columns, "x": [0, 1], "y": 0}), **options)
    assert repr(trips.ids.tolist()) == repr(ids)
    assert (trips.persons if persons is None else trips.persons.tolist()) == persons


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"trip_id": 1, "tid": 1}, {}, "'trip_id', 'tid' tie for the id.*id="),
        ({"bird": ["a", "b"]}, {}, "'bird'.*id=False"),
        ({"trip": 1, "user": ["a", "b"]}, {}, r"id=\['user', 'trip'\]"),
        ({"id": 1.3726e18}, {}, "digits are lost"),
        ({"id": 1, "pickup_time": 1}, {}, "'pickup_time'.*time="),
        ({"id": 1}, {"time": "when"}, "time='when' is not one of"),
        ({"id": 1, "lon": 40, "lat": 116}, {}, "'lon' and 'lat' swapped"),
        ({"id": 1, "lon": 40}, {}, "no lat"),
        ({"id": 1}, {"lon": "x", "y": "y"}, "not both"),
        ({"id": 1, "z": 1e300}, {}, "beyond"),
    ],
)
def test_doubtful_tables_are_refused(columns, options, message):
    with pytest.raises(ValueError, match=message):
        from_frame(pl.DataFrame({**columns, "x": [0, 1], "y": 0}), **options)


def test_a_pandas_index_is_read_and_nothing_is_changed():
    instants = pd.to_datetime(["2024-01-02", "2024-01-01"])
    frame = pd.DataFrame({"id": "a", "time": instants, "x": [0.0, 1.0], "y": 0.0})
    unnamed = frame.set_index("time").rename_axis(None)
    for indexed in (
        frame,
        frame.set_index(["id", "time"]),
        frame.set_index("id", drop=False),
        unnamed,
    ):
        before = indexed.copy()
        (trip,) = from_frame(indexed)
        assert (trip.id, trip.points[:, 0].tolist()) == ("a", [1, 0])
        pd.testing.assert_frame_equal(indexed, before)


def test_columns_named_by_numbers():
    trips = from_frame(pd.DataFrame([[5, 1, 2]]), id=0, x=1, y=2)
    assert (trips.ids.tolist(), trips[0].points.tolist()) == ([5], [[1, 2]])


@pytest.mark.parametrize("position", [{"lon": 1.5, "lat": 2.5}, {"x": 1.0, "y": 2.0, "z": 3.0}, {}])
@pytest.mark.parametrize("times", [[2.5, 1, 3], pd.date_range("2024", periods=3, tz="CET")])
def test_to_frame_round_trips(position, times, tmp_path):
    columns = {"trip": ["07", "07", "8"], "time": times, "place": list("aba"), "user": list("uuv")}
    frame = from_frame(pd.DataFrame({**columns, **position})).to_frame()
    frame.to_csv(tmp_path / "trips.csv")
    zone = None if isinstance(times, list) else "CET"  # Text has only the offsets.
    for again in (from_frame(frame), wk.read(tmp_path / "trips.csv", tz=zone)):
        pd.testing.assert_frame_equal(again.to_frame(), frame)


def test_only_frames_are_accepted():
    with pytest.raises(TypeError, match=r"wk\.read"):
        from_frame("trips.csv")
    with pytest.raises(TypeError, match="from_frame"):
        wk.read(pd.DataFrame())


def test_the_manual_lists_every_usual_name():
    manual = (Path(__file__).parents[2] / "docs/reading.md").read_text(encoding="utf-8")
    for rank in (*names.TRIP, *names.MOVER, *names.TIME, *names.LON, *names.LAT, *names.PLACE):
        assert "| " + ", ".join(f"`{name}`" for name in rank.split()) + " |" in manual


def test_days_follow_the_zone_that_the_times_were_given_in():
    local = pd.to_datetime(["2024-05-01 18:00", "2024-05-01 23:00", "2024-05-02 01:00"])
    frame = pd.DataFrame({"id": 1, "time": local, "x": 0, "y": 0})
    zoned = frame.assign(time=local.tz_localize("America/New_York"))
    for trips in (
        wk.Trajectories.from_frame(frame, tz="America/New_York"),
        wk.Trajectories.from_frame(zoned),
    ):
        assert trips.split(every="1d").lengths.tolist() == [2, 1]
        assert trips.retime("day")[0].times[0] == 18 * 3600


def test_text_in_arrow_views():
    ids = pa.array(["a", "a", None, "b"], pa.string_view())
    table = pa.table({"id": ids, "x": [1, 2, 3, 4], "y": [1, 2, 3, 4]})
    with pytest.warns(UserWarning, match="no id: 1"):
        assert from_frame(table).lengths.tolist() == [2, 1]
    coded = table[:2].set_column(0, "id", ids[:2].dictionary_encode())
    assert from_frame(coded).ids.tolist() == ["a"]


def test_a_table_with_no_rows_is_refused(load):
    with pytest.raises(ValueError, match="table is empty"):
        load(pl.DataFrame({"id": ["a"], "time": 0, "x": 0, "y": 0}).clear())
