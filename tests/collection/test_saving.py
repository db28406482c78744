"""A collection through Parquet, CSV and a frame."""

import datetime as dt
import json
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin.collection.trajectories import contents_of, fixes_of, guessed_persons_of

from_arrays, from_frame = wk.Trajectories.from_arrays, wk.Trajectories.from_frame
STORED = Path(__file__).with_name("format-1.parquet")


def harbour():
    times = pd.date_range("2024-10-27", periods=8, freq="8min", tz="Europe/Oslo")
    frame = pd.DataFrame(
        {
            "mmsi": np.repeat([257_000_001, 7], 4),
            "time": times + pd.Timedelta(1, "us"),
            "lon": np.linspace(10, 10.007, 8),
            "lat": 60.0,
            "place": list("aabbccdd"),
            "sog": [0.1, np.nan, np.inf, 3] * 2,
            "count": pd.array([2**62 + 1, None] * 4, "Int64"),
            "moored": pd.array([True, None, False, False] * 2, "boolean"),
            "eta": times.tz_convert("UTC"),
            "seen": times.tz_localize(None),
            "wait": pd.to_timedelta([1, None, 600_000_001, 0] * 2, "us"),
            "remark": ["007", None, "=1+1", "é"] * 2,
        }
    )
    return from_frame(frame)


def plain(value):
    """Nested lists that are equal only if every value and type is."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, repr(value.tolist())
    if isinstance(value, dict):
        return [(name, plain(item)) for name, item in value.items()]
    if hasattr(value, "is_null"):
        return value.kind, value.utc, plain(value.to_numpy())
    if hasattr(value, "place_labels") and value.places is not None:
        visited = value.place_labels[value.places]
        return plain(vars(value) | {"places": visited, "place_labels": None})
    return plain(vars(value)) if hasattr(value, "__dataclass_fields__") else value


def restored(trips, folder, **options):
    trips.write(folder / "trips.parquet")
    return wk.read(folder / "trips.parquet", **options)


def with_ids(ids):
    return from_arrays([[(0, 0, 1)], [(-0.5, 1, 2), (1, 1, 3)]], ids=ids, persons=ids[::-1])


KINDS = {
    "as read": harbour,
    "split": lambda: harbour().split(every="16min"),
    "thinned": lambda: harbour().simplify(100),
    "copies": lambda: harbour()[[1, 1, 0]],
    "empty": lambda: harbour()[:0],
    "day": lambda: harbour().retime("day"),
    "unit": lambda: harbour().retime("unit"),
    "cells": lambda: harbour().to_cells(100),
    "clashing names": lambda: harbour().assign(
        **{name: np.arange(8) for name in ("trip_id", "trip_id_kept", "SOG", "split_from", "x")}
    ),
    "offset": lambda: from_arrays([[(0, 0)]], [["2024-01-01"]], tz="+05:30"),
    "no zone": lambda: from_arrays([[(0, 0)]], [["2024-01-01"]]),
    "places": lambda: wk.Trajectories.from_places([[(1, 2), "a", 3, "3"], ["a"]]),
    "mixed ids": lambda: with_ids([1, "1"]),
    "odd text": lambda: with_ids(["", " '=e\u0301\n"]),
    "tuples": lambda: with_ids([("ann", dt.date(2024, 1, 31)), (UUID(int=1), b"\0", 2**70, 0.1)]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_parquet_restores_everything(tmp_path, kind):
    trips = KINDS[kind]()
    assert plain(contents_of(restored(trips, tmp_path))) == plain(contents_of(trips))


def test_a_file_of_the_first_version_still_opens():
    trips = wk.read(STORED)
    assert trips.ids.tolist() == ["257000001_0", "7_0"]
    assert trips.sources.tolist() == trips.persons.tolist() == [257_000_001, 7]
    assert guessed_persons_of(trips) == "mmsi"
    assert fixes_of(trips).sampling is not None
    pd.testing.assert_frame_equal(
        trips.to_frame(), harbour().split(gap="1h").simplify(100).to_frame()
    )


def test_options_apply_to_a_restored_collection(tmp_path):
    trips = restored(harbour(), tmp_path, keep=["sog"], tz="Asia/Tokyo")
    assert list(trips.columns) == ["sog"]
    assert trips.to_frame()["time"][0].hour == 7
    assert guessed_persons_of(trips) == "mmsi"
    assert restored(harbour(), tmp_path, id="place").ids.tolist() == list("abcd")
    with pytest.raises(ValueError, match=r"'cog'.*'sog'"):
        restored(harbour(), tmp_path, keep=["cog"])


def test_several_files_are_one_collection(tmp_path):
    trips = harbour()
    for name, parts in {
        "apart": [trips[:1], trips[1:]],
        "overlapping": [trips.where(np.arange(8) % 2 == k) for k in (0, 1)],
    }.items():
        (tmp_path / name).mkdir()
        for k, part in enumerate(parts):
            part.write(tmp_path / name / f"{k}.parquet")
        joined = wk.read(tmp_path / name)
        pd.testing.assert_frame_equal(joined.to_frame(), trips.to_frame())


def test_thinned_days_join_up_with_their_gaps_and_durations(tmp_path):
    minutes = np.arange(60)
    for day, start in {"a": 0, "b": 3600, "c": 86_400}.items():
        log = from_arrays([np.c_[minutes, 0 * minutes]], [start + 60 * minutes], ids=["bus"])
        log.assign(wait=dt.timedelta(seconds=3)).simplify(1).write(tmp_path / f"{day}.parquet")
    joined, as_table = wk.read(tmp_path), wk.read(tmp_path, id="id")
    assert joined.lengths.tolist() == [6]
    with pytest.warns(UserWarning, match="gaps"):
        assert joined.summary().distance.tolist() == [4 * 59]
    for trips in joined, as_table:
        assert (trips.columns, trips["wait"][0]) == (["wait"], np.timedelta64(3, "s"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda day: from_arrays([[(0, 0)]], [[5]]).retime("start"), "retimed"),
        (lambda day: from_arrays([[(0, 0)]], [[5]], persons=[day]), "different persons"),
    ],
)
def test_one_id_for_different_things_is_refused(tmp_path, make, cause):
    for day in "ab":
        make(day).write(tmp_path / f"{day}.parquet")
    with pytest.raises(ValueError, match=cause):
        wk.read(tmp_path)
    assert len(wk.read(tmp_path, id=["<file>", "id"])) == 2
    assert len(wk.read(tmp_path, id="id", person=False)) == 1


def test_a_geopackage_gives_back_booleans_and_integers_with_nulls(tmp_path):
    trips = harbour().assign(crew=[3, None])
    trips.write(tmp_path / "a.gpkg")
    back, names = wk.read(tmp_path / "a.gpkg"), ["moored", "crew"]
    pd.testing.assert_frame_equal(back.to_frame()[names], trips.to_frame()[names])


def test_pieces_of_different_splits_are_not_joined_by_their_numbers(tmp_path):
    for day in "ab":
        harbour().split(gap="1h").write(tmp_path / f"{day}.parquet")
    with pytest.raises(ValueError, match="is a piece"):
        wk.read(tmp_path)
    assert len(wk.read(tmp_path, id=["<file>", "id"])) == 4


def test_kept_values_do_not_pass_for_times_or_positions():
    trips = wk.Trajectories.from_places(["ab"]).assign(
        due="2024-01-01 10:00",
        eta=np.array(["2024", "2025"], "M8[us]"),
        shape=["POINT (1 2)", "POINT (3 4)"],
    )
    (back,) = from_frame(trips.to_frame())
    assert (back.times, back.points) == (None, None)


def test_a_later_version_is_refused(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    table = parquet.read_table(STORED).replace_schema_metadata(
        {"waykin": json.dumps({"version": 2})}
    )
    parquet.write_table(table, tmp_path / "later.parquet")
    with pytest.raises(ValueError, match=r"later.parquet.*version 2.*upgrade"):
        wk.read(tmp_path / "later.parquet")


def test_rows_that_another_program_reordered_are_not_trusted(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    harbour().write(file := tmp_path / "trips.parquet")
    parquet.write_table(parquet.read_table(file).take([3, 7, 2, 6, 1, 5, 0, 4]), file)
    with pytest.warns(UserWarning, match="changed since"):
        trips = wk.read(file)
    assert trips.to_frame()["time"].equals(harbour().to_frame()["time"])


def test_an_id_that_cannot_be_stored_loses_no_file(tmp_path):
    (file := tmp_path / "trips.parquet").write_text("before")
    with pytest.raises(TypeError, match="frozenset"):
        with_ids([frozenset(), 1]).write(file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


NAMES = """
    id ID trip_id trajectory track time timestamp date Ts t lon lat Latitude x y z place cell_id
    person user_id mmsi split_from person_guessed_from visible E/W N/S polyline wkt geometry
    year frame start_lat end_time gps_lon vessel_name =A1 <file>
"""


@pytest.mark.parametrize("route", ["frame", "csv"])
@pytest.mark.parametrize("kind", ["as read", "split", "bare"])
def test_whatever_is_kept_the_same_trajectories_are_read_back(tmp_path, route, kind):
    lines = np.arange(16.0).reshape(2, 4, 2)
    trips = from_arrays(lines, ids=["+47", "'@a"]) if kind == "bare" else KINDS[kind]()
    trips = trips.assign(**{name: np.arange(8) for name in NAMES.split()})
    trips.write(tmp_path / "trips.csv")
    back = from_frame(trips.to_frame()) if route == "frame" else wk.read(tmp_path / "trips.csv")
    for names in ("ids", "persons", "sources"):
        assert np.array_equal(*(np.asarray(getattr(t, names)).astype(str) for t in (back, trips)))
    for stored in ("offsets", "points", "lonlat", "times", "clock"):
        assert plain(getattr(fixes_of(back), stored)) == plain(getattr(fixes_of(trips), stored))
    assert guessed_persons_of(back) == guessed_persons_of(trips)
    assert len(back.columns) == len(trips.columns)
    assert back["=A1"].tolist() == list(range(8))


def test_csv_keeps_the_spaces_around_text(tmp_path):
    trips = from_arrays([[(0, 0)], [(1, 1)]], ids=["a", " a "]).assign(note=["b ", None])
    trips.write(tmp_path / "a.csv")
    back = wk.read(tmp_path / "a.csv")
    assert (back.ids.tolist(), back["note"].tolist()) == (["a", " a "], ["b ", None])


@pytest.mark.parametrize("name", ["a.geojson", "a.gpx"])
def test_kept_names_that_a_format_uses_lose_no_values(tmp_path, name):
    trips = from_arrays([[(0, 0), (1, 1)]], [[0, 9]], lonlat=True, tz="UTC")
    trips.assign(coordTimes=7, Value=[1, 2]).write(tmp_path / name)
    back = wk.read(tmp_path / name)
    assert (back["coordTimes_kept"].tolist(), back["Value"].tolist()) == ([7, 7], [1, 2])


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg"])
def test_an_empty_map_file_says_so(tmp_path, name):
    harbour()[:0].write(tmp_path / name)
    with pytest.raises(ValueError, match="has no features"):
        wk.read(tmp_path / name)


def named_like_nulls():
    lines = [[(1.5, 2.5), (1.6, 2.6)]] * 3
    names = {"ids": ["a", "NA", "-"], "persons": ["NA", "bob", "null"]}
    return from_arrays(lines, [[0, 1]] * 3, **names, lonlat=True, tz="UTC")


@pytest.mark.parametrize("name", ["a.csv", "a.gpx", "a.geojson"])
@pytest.mark.parametrize("rows", [[0, 1, 2], [0, 1, 0]])
def test_names_spelled_like_nulls_are_read_back(tmp_path, name, rows):
    trips = named_like_nulls()[rows]
    trips.write(tmp_path / name)
    back = wk.read(tmp_path / name)
    assert back.sources.tolist() == trips.ids.tolist()
    assert back.persons.tolist() == trips.persons.tolist()


def test_such_names_survive_several_files_other_roles_and_results(tmp_path):
    trips, persons = named_like_nulls(), ["NA", "bob", "null"]
    for name in "ab":
        trips.write(tmp_path / f"{name}.csv")
    assert wk.read(tmp_path).persons.tolist() == persons
    assert wk.read(tmp_path, id="person", keep=False).ids.tolist() == persons
    trips.stops(1e5, 1).write(tmp_path / "stops.csv")
    assert wk.read(tmp_path / "stops.csv", time="start", id="id").persons.tolist() == persons


def test_a_person_taken_for_none_is_warned_of(tmp_path):
    (tmp_path / "a.csv").write_text("trip,user,t,x,y\n1,NA,0,1,1\n2,JB,0,1,1\n")
    with pytest.warns(UserWarning, match="'NA' in the column 'user'"):
        assert wk.read(tmp_path / "a.csv").persons.tolist() == [None, "JB"]


def test_lone_fixes_are_not_read_back_as_one_path(tmp_path):
    trips = from_arrays([[(k, 0)] for k in range(8)], [[k] for k in range(8)])
    trips.write(tmp_path / "a.csv")
    assert from_frame(trips.to_frame()).ids.tolist() == list(range(8))
    assert wk.read(tmp_path / "a.csv").ids.tolist() == list("01234567")


@pytest.mark.parametrize("name", ["a.csv", "a.gpx", "a.geojson"])
@pytest.mark.parametrize(("odd", "person"), [("total", "p"), ("1.5E+10", "p"), ("b", "1.5E+10")])
def test_names_like_a_spreadsheets_are_read_back(tmp_path, name, odd, person):
    lines, names = (
        [[(1.5, 2.5), (1.6, 2.6)], [(3, 4)]],
        {"ids": ["a", odd], "persons": ["q", person]},
    )
    from_arrays(lines, [[0, 1], [0]], **names, lonlat=True, tz="UTC").write(tmp_path / name)
    back = wk.read(tmp_path / name)
    assert {"ids": back.ids.tolist(), "persons": back.persons.tolist()} == names
