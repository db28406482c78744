from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from waykin import Trajectories

LINE = [(0, 1), (2, 3)]
CUBE = np.arange(24.0).reshape(3, 4, 2)


@pytest.mark.parametrize(
    "points",
    [
        CUBE,
        CUBE.astype(np.int16),
        np.asfortranarray(CUBE),
        CUBE.astype(">f4"),
        CUBE.tolist(),
        [np.asfortranarray(trip) for trip in CUBE],
        [trip.repeat(2, axis=0)[::2] for trip in CUBE],
        [pd.DataFrame(trip) for trip in CUBE],
        np.ma.array(CUBE, mask=False),
    ],
)
def test_any_layout(points):
    trips = Trajectories.from_arrays(points)
    assert [trip.points.tolist() for trip in trips] == CUBE.tolist()
    assert trips._fixes.points.flags.c_contiguous
    assert trips._fixes.points.dtype == np.float64


@pytest.mark.parametrize("wrap", [lambda cube: cube, list])
def test_later_edits_change_nothing(wrap):
    points, times, ids = CUBE[:1].copy(), np.arange(4.0)[None], np.array([7])
    trips = Trajectories.from_arrays(wrap(points), wrap(times), ids=ids)
    points[:] = times[:] = ids[:] = -1
    assert trips[0].points.tolist() == CUBE[0].tolist()
    assert (trips[0].id, trips[0].times.tolist()) == (7, [0, 1, 2, 3])


def test_fixes_are_stably_sorted_within_trajectories():
    trips = Trajectories.from_places(["abcd", "xy"], times=[[5, 1, 5, 1], [0, 0]])
    assert ["".join(trip.places) for trip in trips] == ["bdac", "xy"]


@pytest.mark.parametrize(
    "ids", [["007", "7"], [1, "1"], [2**63 + 1, 2**63 + 2], [(1, 2), (1, 3)], [2**53 + 1, 0.5]]
)
def test_ids_stay_as_written(ids):
    assert [trip.id for trip in Trajectories.from_arrays([LINE, LINE], ids=ids)] == ids


def test_dates_as_ids_stay_dates():
    days = np.array(["2024-01-01", "2024-01-02"], "M8[ns]")
    assert Trajectories.from_arrays([LINE, LINE], ids=days)[1].id == days[1]


@pytest.mark.parametrize("convert", [pd.Series, pl.from_pandas, pa.array])
def test_zoned_columns_keep_their_zone(convert):
    column = pd.Series(pd.date_range("2024-07-01 08:00", periods=2, tz="America/New_York"))
    trips = Trajectories.from_arrays([LINE], [convert(column)])
    assert trips[0].times[0] == np.datetime64("2024-07-01T12:00")
    assert trips.retime("day")[0].times[0] == 8 * 3600


def test_time_deltas_and_seconds_mix():
    times = [[0, 60], np.array([0, 1], "m8[m]"), [timedelta(0), timedelta(minutes=1)]]
    assert [t.times.tolist() for t in Trajectories.from_arrays([LINE] * 3, times)] == [[0, 60]] * 3


def test_instants_and_seconds_do_not_mix():
    with pytest.raises(TypeError, match="one kind"):
        Trajectories.from_arrays([LINE, LINE], [[0, 1], [datetime(2024, 1, 1)] * 2])


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        ([(0, 0), (np.nan, 0)], {}, r"trajectory 1 \(id 'b'\), point 1 .*NaN"),
        ([(0, np.inf)], {}, "trajectory 1 .* point 0 .*infinite"),
        ([(0, None)], {}, "trajectory 1 .* point 0 .*NaN"),
        ([(0, 1e101)], {}, "trajectory 1 .* point 0 .*too large"),
        (np.ma.masked_equal(LINE, 3), {}, "trajectory 1 .* point 1 .*masked"),
        ([(40, 116)], {"lonlat": True}, "trajectory 1 .* point 0 .*off the globe"),
        ([(-181, 0)], {"lonlat": True}, "off the globe"),
        ([], {}, "trajectory 1 .* empty"),
        ([1, 2], {}, r"trajectory 1 .* shape \(2,\)"),
        (np.zeros((2, 5)), {}, r"trajectory 1 .* shape \(2, 5\)"),
        ([(1, 2, 3)], {}, "trajectory 1 .* 3 coordinates"),
        ([(1, 2), (3,)], {}, "trajectory 1 .* real numbers"),
        ([(1j, 2)], {}, "trajectory 1 .* real numbers"),
        (LINE, {"times": [[0, 1]]}, "1 entries for 2"),
        (LINE, {"times": [[0, 1], [0]]}, "trajectory 1 .* 2 points"),
        (LINE, {"times": [[0, 1], [0, np.nan]]}, "trajectory 1 .* point 1 .*time"),
        (LINE, {"times": np.ma.masked_equal(LINE, 3)}, "trajectory 1 .* point 1 .*time"),
        (LINE, {"ids": ["a"]}, "1 values for 2"),
        (LINE, {"ids": ["a", "a"]}, "0 and 1 share the id 'a'"),
        (LINE, {"persons": ["ann", None]}, r"persons\[1\] is missing"),
    ],
)
def test_bad_arrays_name_the_place(second, options, message):
    with pytest.raises(ValueError, match=message):
        Trajectories.from_arrays([LINE, second], **{"ids": ["a", "b"]} | options)


def test_height_is_planar_only():
    assert Trajectories.from_arrays([[(1, 2, 3)]])[0].points.tolist() == [[1, 2, 3]]
    with pytest.raises(ValueError, match="three coordinates"):
        Trajectories.from_arrays([[(1, 2, 3)]], lonlat=True)


def test_places_are_told_apart_by_equality():
    trips = Trajectories.from_places([[1, "1", (1, 2), 1.0, (1, 2), -1, -2]])
    assert trips._fixes.places.tolist() == [0, 1, 2, 0, 2, 3, 4]
    assert trips[0].places.tolist() == [1, "1", (1, 2), 1, (1, 2), -1, -2]
    assert trips[0].points is None


def test_many_places():
    coords = {place: (place, -place) for place in range(100_000)}
    trips = Trajectories.from_places(np.arange(100_000)[::-1].reshape(1000, 100), coords)
    assert trips[-1].points[-2:].tolist() == [[1, -1], [0, 0]]


@pytest.mark.parametrize(
    ("sequences", "coords", "error", "message"),
    [
        (["a", []], None, ValueError, "trajectory 1 is empty"),
        (["ab"], {"a": (0, 0)}, ValueError, "no position for the place 'b'"),
        (["ab"], {"a": (0, 0), "b": (0, np.nan)}, ValueError, "place 'b' .*NaN"),
        (["ab"], {"a": (0, 0), "b": 5}, ValueError, "place 'b' is at 5"),
        ([["a", np.nan]], None, ValueError, "trajectory 0, point 1 has no place"),
        ([["a", [1]]], None, TypeError, "trajectory 0, point 1 .* tuple"),
        ([1, 2], None, TypeError, "list of places"),
        ("abc", None, TypeError, "lists of places"),
        ([[0]], np.zeros((1, 2)), TypeError, "coords must map"),
    ],
)
def test_bad_places(sequences, coords, error, message):
    with pytest.raises(error, match=message):
        Trajectories.from_places(sequences, coords)
