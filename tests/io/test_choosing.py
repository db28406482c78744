"""Columns found by the words in their names, and by whether their values fit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import waykin as wk
from waykin.collection.trajectories import guessed_persons_of, zone_of

from_frame = wk.Trajectories.from_frame
STEPS = np.arange(8)
INSTANTS = np.datetime64("2024-01-31T12:30", "us") + STEPS * np.timedelta64(1, "m")
PATH = {"lon": 4.35171 + STEPS * 0.00113, "lat": 50.84655 + STEPS * 0.00071}
TWO = {"lon": PATH["lon"] + STEPS % 2, "lat": PATH["lat"]}


def table(**columns):
    return pd.DataFrame(columns, index=STEPS)


@pytest.mark.parametrize(
    ("lon", "lat", "scale"),
    [
        ("decimalLongitude", "decimalLatitude", 1),
        ("position.lng", "position.lat", 1),
        ("Longitude_E", "Latitude_N", 1),
        ("GPSLON", "GPSLAT", 1),
        ("Long_WGS84", "Lat_WGS84", 1),
        ("longitudeE7", "latitudeE7", 1e7),
    ],
)
def test_a_word_anywhere_names_the_degrees(lon, lat, scale):
    frame = table(lon_error=STEPS, lat_error=STEPS, id=1, **{lat: PATH["lat"] * scale})
    frame[lon] = PATH["lon"] * scale
    np.testing.assert_allclose(from_frame(frame)[0].points.T, list(PATH.values()))


def test_two_pairs_of_degrees_tie_unless_one_is_fixed():
    frame = table(id=1, gps_lon=PATH["lon"], gps_lat=PATH["lat"], home_lon=1, home_lat=2)
    assert from_frame(frame).columns == ["home_lon", "home_lat"]
    with pytest.raises(ValueError, match="tie for the lon"):
        from_frame(frame.assign(home_lon=STEPS))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Ts": 12.5 + STEPS, "Fix taken": [f"{t:%d/%m/%Y %H:%M}" for t in INSTANTS.tolist()]}, {}),
        ({"T": 12.5 - STEPS, "gps_epoch": 1_706_704_200 + STEPS * 60}, {}),
        ({"local_time": INSTANTS + np.timedelta64(1, "h"), "time_utc": INSTANTS}, {}),
        ({"date": "2024-01-31", "gps_time": [f"12:{30 + k}" for k in STEPS]}, {}),
        ({"date": "2024-01-31", "time": [f"1899-12-30 12:{30 + k}:00" for k in STEPS]}, {}),
        ({"year": 2024, "month": 1, "day": 31, "time": [f"12:{30 + k}" for k in STEPS]}, {}),
        ({"date": 20240131, "hour": 12, "min": 30 + STEPS}, {}),
        ({"Year": 2024, "Month": 1, "Day": 31, "Hour": 12, "Minute": 30 + STEPS}, {}),
        ({"a": 2024, "b": 1, "c": 31, "d": 12, "e": 30 + STEPS}, {"time": list("abcde")}),
        ({"date": 20240131, "time": 123000 + STEPS * 100}, {"time_format": "%H%M%S"}),
        ({"date": "310124", "time": 123000 + STEPS * 100}, {"time_format": "%d%m%y %H%M%S"}),
        ({"time": [f"24/031 12h{30 + k}" for k in STEPS]}, {"time_format": "%y/%j %Hh%M"}),
        ({"time": [f"2024013112{30 + k}00000" for k in STEPS]}, {}),
    ],
)
def test_times_that_the_values_point_to(columns, options):
    (trip,) = from_frame(table(id=1, **PATH, **columns), tz="UTC", **options)
    np.testing.assert_array_equal(trip.times, INSTANTS)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Ts": 12.5 + STEPS}, "'Ts' may be a temperature"),
        ({"start_time": INSTANTS, "end_time": INSTANTS}, "tie for the time"),
        ({"time": 2005082310 + STEPS}, 'time_format="%Y%m%d%H"'),
        ({"date": "2024-01-31 00:00:00", "hhmm": 1230}, "no times of day"),
        ({"time": 20240131123000.25}, 'time_format="%Y%m%d%H%M%S.%f"'),
        ({"date": 310124}, "time_format="),
        ({"date": "2024-01-31", "time": "5:05", "AM/PM": "PM"}, "need the column 'AM/PM'"),
        ({"year": 2024, "month": 2, "day": 23 + STEPS}, "row 8 .* is no time"),
    ],
)
def test_doubtful_times(columns, message):
    with pytest.raises(ValueError, match=message):
        from_frame(table(id=1, **PATH, **columns))


def test_digits_are_dates_in_arrays_and_frames_alike():
    digits = 20240131123000250 + STEPS * 100_000
    expected = INSTANTS + np.timedelta64(250, "ms")
    for trips in (
        from_frame(table(id=1, time=digits, **PATH)),
        wk.Trajectories.from_arrays([np.zeros((8, 2))], [digits]),
    ):
        np.testing.assert_array_equal(trips[0].times, expected)


@pytest.mark.parametrize(
    ("columns", "lengths"),
    [
        ({"VehicleNo": STEPS % 2, **TWO}, [4, 4]),
        ({"id": STEPS, "device": STEPS % 2, **TWO}, [4, 4]),
        ({"id": STEPS, "object_id": STEPS % 2, **TWO}, [4, 4]),
        ({"bird_id": STEPS % 2, "event_id": STEPS, **TWO}, [4, 4]),
        ({"track": 40 + STEPS, "icao24": STEPS % 2, **TWO}, [4, 4]),
        ({"track": STEPS // 4, "speed": 3, **PATH}, [4, 4]),
        ({"id": [f"5f{k}a" for k in STEPS], **PATH}, [8]),
        ({"id": STEPS, "lon": PATH["lon"][[5, 0, 7, 2, 4, 1, 6, 3]], "lat": 1}, [1] * 8),
        (
            {"mode": ["walk"] * 5 + ["bus"] * 3, "segment_id": STEPS // 2, "rssi": -STEPS, **PATH},
            [8],
        ),
    ],
)
def test_ids_that_the_values_point_to(columns, lengths):
    assert from_frame(table(time=INSTANTS, **columns)).lengths.tolist() == lengths


@pytest.mark.parametrize(
    "columns",
    [
        {"who": list("abababab"), **PATH},
        {"who": STEPS // 4, "lon": PATH["lon"] + STEPS // 4, "lat": 1},
        {"who": STEPS // 4, **PATH, "time": INSTANTS + STEPS // 4 * np.timedelta64(1, "D")},
        {"route_id": STEPS % 2, **TWO},
    ],
)
def test_movers_under_an_unknown_name_never_become_one(columns):
    for keep in (True, False):
        with pytest.raises(ValueError, match="id=False"):
            from_frame(table(**{"time": INSTANTS, **columns}), keep=keep)


@pytest.mark.parametrize(
    ("name", "options", "guessed"),
    [
        ("user_id", {}, None),
        ("DriverID", {}, None),
        ("mmsi", {}, "mmsi"),
        ("device_id", {"id": "device_id"}, "device_id"),
        ("taxi_id", {"person": "taxi_id"}, None),
    ],
)
def test_persons_are_people_only_if_someone_says_so(name, options, guessed):
    trips = from_frame(table(**{name: "a"}, **PATH), **options)
    assert (trips.persons.tolist(), guessed_persons_of(trips)) == (["a"], guessed)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_in_place_of_arrays_are_read_by_name(library):
    frame = library({"lat": PATH["lat"], "speed": STEPS, "lon": PATH["lon"]})
    trips = wk.Trajectories.from_arrays([frame])
    assert trips.lonlat
    np.testing.assert_array_equal(trips[0].points.T, list(PATH.values()))
    with pytest.raises(ValueError, match="call them lon and lat"):
        wk.Trajectories.from_arrays([library({"a": STEPS, "b": STEPS})])
    with pytest.raises(TypeError, match="from_frame"):
        wk.Trajectories.from_arrays(frame)


@pytest.mark.parametrize("zone", ["Singapore", "dateutil/Asia/Singapore"])
def test_a_named_zone_is_kept_whatever_made_it(zone):
    times = pd.DatetimeIndex(INSTANTS, tz="UTC").tz_convert(zone)
    for trips in (
        from_frame(table(id=1, time=times, **PATH)),
        wk.Trajectories.from_arrays([np.zeros((8, 2))], [times]),
    ):
        assert str(zone_of(trips)).endswith("Singapore")
        np.testing.assert_array_equal(trips[0].times, INSTANTS)


def test_whole_degrees_beside_their_minutes_are_no_position():
    with pytest.raises(ValueError, match="found no positions"):
        from_frame(table(id=1, lat_deg=50, lat_min=STEPS, lon_deg=4, lon_min=STEPS))


def test_wkt():
    lines = ["LINESTRING Z (1 2 9, 3 4 9)", "MULTILINESTRING ((5 6, 7 8), (9 10, 11 12))"]
    trips = from_frame(pd.DataFrame({"id": ["a", None], "WKT": lines}))
    assert (trips.lonlat, trips.lengths.tolist()) == (True, [2, 4])
    assert trips[0].points.tolist() == [[1, 2], [3, 4]]
    assert not from_frame(pd.DataFrame({"g": lines}), x="g", y="g").lonlat
    assert not from_frame(pd.DataFrame({"g": ["POINT (500000 4649776)"]})).lonlat


@pytest.mark.parametrize("name", ["step", "Step", "sim_step", "iteration", "day", "minutes"])
def test_a_count_of_time_is_never_passed_over(name):
    frame = table(id=1, **{name: STEPS[::-1]}, **PATH)
    with pytest.raises(ValueError, match=f"'{name}' may hold it"):
        from_frame(frame)
    assert from_frame(frame, time=name, time_unit="s")[0].points[0, 0] == PATH["lon"][-1]
    untimed = from_frame(frame, time=False)
    assert from_frame(untimed.to_frame())[f"{name}_kept"].tolist() == STEPS[::-1].tolist()


def test_lengths_of_steps_are_no_times():
    assert from_frame(table(id=1, step=STEPS / 3, steps=STEPS, **PATH)).columns == ["step", "steps"]


@pytest.mark.parametrize("name", ["seq", "shape_pt_sequence", "vertex_index"])
def test_rows_out_of_their_numbered_order_are_warned_of(name):
    assert len(from_frame(table(id=STEPS // 4, **{name: STEPS % 4}, **PATH))) == 2
    frame = table(id=1, **{name: STEPS[::-1]}, **PATH)
    with pytest.warns(UserWarning, match=f"time='{name}'"):
        from_frame(frame)
    assert from_frame(frame, time=False)[0].points[0, 0] == PATH["lon"][0]


@pytest.mark.parametrize(
    ("name", "ahead"),
    [
        ("time (UTC+2)", 120),
        ("Date Time, GMT-05:00", -300),
        ("time_utc+0530", 330),
        ("UTC", 0),
        ("Time (UTC+5.5)", 330),
        ("Time (UTC+5.45)", 345),
        ("Time (GMT +2.0)", 120),
        ("Time (UTC\u20135)", -300),
        ("time_utc_minus_3", -180),
        ("time_utc_2", 0),
    ],
)
def test_an_offset_in_the_name_gives_the_zone(name, ahead):
    frame = table(id=1, **{name: INSTANTS + np.timedelta64(ahead, "m")}, **PATH)
    np.testing.assert_array_equal(from_frame(frame)[0].times, INSTANTS)


@pytest.mark.parametrize(
    ("name", "unit"), [("time [msec]", "msec"), ("time (millis)", "millis"), ("TimeUS", "us")]
)
def test_a_unit_in_the_name_is_not_taken_for_seconds(name, unit):
    frame = table(id=1, **{name: STEPS * 1000}, **PATH)
    with pytest.raises(ValueError, match=f'time_unit="{unit}"'):
        from_frame(frame, time=name)
    assert from_frame(frame, time=name, time_unit=unit).summary()["duration"][0] <= 7


@pytest.mark.parametrize(
    ("sides", "signs"),
    [
        ({"N/S": "South", "E/W": "West"}, [-1, -1]),
        ({"lat_dir": "S", "lon_dir": "E"}, [1, -1]),
        ({"GPSLongitudeRef": "W"}, [-1, 1]),
        ({"ns": 7, "wind_dir": "S", "utm_lat_band": "S"}, [1, 1]),
    ],
)
def test_hemispheres_give_signs(sides, signs):
    frame = table(id=1, lon=2.5, lat=1.5, **sides)
    for trips in (from_frame(frame), wk.Trajectories.from_arrays([frame])):
        assert trips[0].points[0].tolist() == [2.5 * signs[0], 1.5 * signs[1]]
    kept = from_frame(table(id=1, lon=2.5, lat=1.5)).assign(**sides)
    assert from_frame(kept.to_frame())[0].points[0].tolist() == [2.5, 1.5]


@pytest.mark.parametrize("keep", [True, False])
def test_am_or_pm_is_refused_just_where_it_would_change_a_time(keep):
    halves = {"period": ["AM"] * 7 + ["PM"]}
    frame = table(id=1, time=["2024-01-31 11:05"] * 7 + ["2024-01-31 1:05"], **halves, **PATH)
    with pytest.raises(ValueError, match="need the column 'period'"):
        from_frame(frame, keep=keep)
    with pytest.warns(UserWarning, match="need the column 'period'"):
        doubtful = from_frame(frame, time="time", keep=keep)
    assert len(from_frame(doubtful.to_frame())) == 1
    frame = table(id=1, date="2024-01-31", time="17:05", AM_PM="PM", **PATH)
    assert from_frame(frame, keep=keep)[0].times[0] == np.datetime64("2024-01-31T17:05")


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize(
    ("columns", "name"),
    [
        ({"time": INSTANTS, "ms": 100 * STEPS}, "ms"),
        ({"secs": 1_700_000_000 + STEPS, "nsecs": 10**8 * STEPS}, "nsecs"),
        ({"year": 2024, "month": 1, "day": 2, "hour": STEPS, "Millisecond": 5}, "Millisecond"),
        ({"time": INSTANTS, "Time Zone": "Europe/Oslo"}, "Time Zone"),
        ({"time": INSTANTS, "utc_offset": 120}, "utc_offset"),
    ],
)
def test_a_part_of_the_time_that_is_not_applied_is_named(tmp_path, columns, name, keep):
    table(id=1, **columns, **PATH).to_csv(tmp_path / "a.csv", index=False)
    with pytest.warns(UserWarning, match=f"the column '{name}' was not"):
        wk.read(tmp_path / "a.csv", keep=keep)


def test_times_that_lack_nothing_are_not_warned_of():
    from_frame(table(id=1, time=INSTANTS, timezone="Europe/Oslo", **PATH), tz="Europe/Oslo")
    from_frame(table(id=1, time_utc=INSTANTS, timezone="Europe/Oslo", ms=0, **PATH))
    from_frame(table(id=1, time=STEPS / 2, ms=STEPS, **PATH))
    from_frame(table(id=1, time=STEPS, ms=STEPS / 3, **{"m/s": STEPS}, **PATH))


def test_the_name_of_the_dates_gives_the_zone_of_a_bare_time():
    days = table(id=1, **{"Date (UTC+2)": "2024-01-31"}, **PATH)
    assert from_frame(days.assign(Time="14:30"))[0].times[0] == INSTANTS[0]
    assert from_frame(days.assign(local_time="12:30"))[0].times[0] == INSTANTS[0]


def test_zones_in_a_layout():
    def first(text, layout, **options):
        frame = table(id=1, time=f"2024-07-01 {text}", **PATH)
        return from_frame(frame, time_format=f"%Y-%m-%d %H:%M {layout}", **options)[0].times[0]

    noon = np.datetime64("2024-07-01T12:00")
    with pytest.raises(ValueError, match="BST may stand for several zones"):
        first("13:00 BST", "%Z")
    assert first("13:00 BST", "BST", tz="Europe/London") == noon
    assert first("13:00 Europe/London", "%Z") == first("12:00 GMT", "%Z") == noon
    assert first("12:00 UTC", "UTC", tz="Europe/London") == noon


def test_arrow_dates_of_either_width():
    for kind in pa.date32(), pa.date64():
        days = pd.array(pa.array(INSTANTS.astype("M8[D]")).cast(kind), pd.ArrowDtype(kind))
        times = from_frame(table(id=1, time=days, **PATH))[0].times
        assert times[0] == np.datetime64("2024-01-31")
