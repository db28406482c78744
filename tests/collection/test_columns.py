import pickle
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from plain_geometry import walks
from waykin import Trajectories, concat
from waykin.collection.gaps import find_gaps
from waykin.collection.trajectories import fixes_of, guessed_persons_of, zone_of
from waykin.columns import Column

NOON = datetime(2024, 7, 1, 12)


@pytest.fixture
def trips():
    points = [[(0, 0), (1, 0)], [(5, 5)]]
    return Trajectories.from_arrays(points, [[0, 1], [0]], ids=["a", "b"], persons=["ann", "bo"])


def cells(values):
    return [None if value != value else value for value in values.tolist()]


@pytest.mark.parametrize(
    ("given", "kind", "expected"),
    [
        ([1, 2, 3], "integer", [1, 2, 3]),
        ([7, 8], "integer", [7, 7, 8]),
        ("tug", "text", ["tug"] * 3),
        (None, "number", [None] * 3),
        ([1, None, 2**60 + 1], "integer", [1, None, 2**60 + 1]),
        ([-1, 2**63 + 1, None], "text", ["-1", str(2**63 + 1), None]),
        ([1, 2.5, pd.NA], "number", [1, 2.5, None]),
        ([True, None, False], "boolean", [True, None, False]),
        (["a", np.nan, 3], "text", ["a", None, "3"]),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "integer", [1, None, 3]),
        (np.array(["a", "b", "a"]), "text", ["a", "b", "a"]),
        (pd.Series(["a", None, "b"], dtype="category"), "text", ["a", None, "b"]),
        (pd.array([2**60 + 1, None, 3]), "integer", [2**60 + 1, None, 3]),
        (pl.Series([2**60 + 1, None, 3]), "integer", [2**60 + 1, None, 3]),
        (pa.array([2**60 + 1, None, 3]), "integer", [2**60 + 1, None, 3]),
        ([NOON, None], "instant", [NOON, NOON, None]),
        ([timedelta(1), pd.NaT], "duration", [timedelta(1), timedelta(1), None]),
    ],
)
def test_assign(trips, given, kind, expected):
    marked = trips.assign(mark=given)
    assert (marked.columns, trips.columns) == (["mark"], [])
    assert fixes_of(marked).columns["mark"].kind == kind
    assert cells(marked["mark"]) == expected
    assert cells(pickle.loads(pickle.dumps(marked[1]))["mark"]) == expected[2:]


@pytest.mark.parametrize("make", [list, pd.Series, pl.Series, pa.array])
def test_assigned_instants_keep_their_zone(trips, make):
    frame = trips.assign(due=make([NOON.replace(tzinfo=UTC)] * 3)).to_frame()
    assert frame.due[0] == pd.Timestamp(NOON, tz="UTC")


def test_a_collection_shares_no_writable_memory(trips):
    values = np.zeros(3)
    marked = trips.assign(mark=values)
    values += 1
    assert not marked["mark"].any()
    assert not marked["mark"].flags.writeable


@pytest.mark.parametrize(
    "step",
    [
        lambda trips: trips[::-2],
        lambda trips: trips.where(trips["when"] % 3 == 0),
        lambda trips: trips.split(gap=10),
        lambda trips: trips.split(every=60, connect=True),
        lambda trips: trips.resample(7, align=True),
        lambda trips: trips.clip((-90, -90, 90, 90), start=300.5),
        lambda trips: trips.simplify(100),
        lambda trips: trips.drop_jumps(20),
        lambda trips: trips.to_cells(300, repeats=False),
        lambda trips: concat([trips[30:], trips[4], trips[2]]),
    ],
)
def test_each_fix_has_the_last_value_seen(step):
    trips = walks(4, lonlat=False, least_pause=1)
    times = fixes_of(trips).times
    result = step(trips.assign(when=times, text=times.astype(str)))
    assert len(result) > 3
    for trip, source in zip(result, result.sources, strict=True):
        seen = trips[source].times[np.searchsorted(trips[source].times, trip.times, "right") - 1]
        assert trip["when"].tolist() == seen.tolist()
        assert trip["text"].tolist() == seen.astype(str).tolist()


def test_where_drops_empty_trajectories(trips):
    left = trips.where([False, False, True])
    assert (left.ids.tolist(), left.persons.tolist(), left.lengths.tolist()) == (["b"], ["bo"], [1])
    assert len(trips.where(np.zeros(3, bool))) == 0


def test_a_pickle_holds_no_text_of_other_trajectories(trips):
    marked = trips.assign(name=["secret", "public"])
    assert b"secret" not in pickle.dumps(marked[1]) + pickle.dumps(marked[1:])


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([[1], [2.5]], [1, 2.5]),
        ([[2**60 + 1], [2.5]], [str(2**60 + 1), "2.5"]),
        ([[np.nan], [True]], [None, True]),
        ([[np.nan], [2**60 + 1]], [None, 2**60 + 1]),
        ([["a", "b"], [np.nan], ["b"], [7]], ["a", "b", None, "b", "7"]),
    ],
)
def test_columns_join_without_loss(parts, expected):
    assert (
        cells(Column.concat([Column.from_numpy(np.array(p)) for p in parts]).to_numpy()) == expected
    )


def test_concat_fills_missing_columns_and_merges_places():
    a = Trajectories.from_places([["home", 1]], ids=[1]).assign(n=[4, 5])
    b = Trajectories.from_places([["work", "home"]], ids=["1"]).assign(mode="bus")
    both = concat([a, Trajectories.from_arrays([]), b])
    assert both.ids.tolist() == [1, "1"]
    assert [trip.places.tolist() for trip in both] == [["home", 1], ["work", "home"]]
    assert (cells(both["n"]), cells(both["mode"])) == (
        [4, 5, None, None],
        [None, None, "bus", "bus"],
    )


def test_concat_keeps_what_privacy_and_days_need():
    timed = Trajectories.from_arrays([[(0, 0)] * 2], [[0, 9000]], tz="Asia/Tokyo", persons=[7])
    record = {"persons": timed.persons, "zone": zone_of(timed), "dropped": {"no time": 3}}
    pieces = Trajectories(fixes_of(timed), timed.ids, guessed_persons="mmsi", **record).split("1h")
    copies = [pickle.loads(pickle.dumps(trip)) for trip in pieces]
    for parts in [pieces[:1], pieces[1:]], list(pieces), copies:
        both = concat(parts)
        assert (both.sources.tolist(), both.persons.tolist()) == ([0, 0], [7, 7])
        assert (guessed_persons_of(both), str(zone_of(both))) == ("mmsi", "Asia/Tokyo")
    assert concat([pieces[:1], pieces[1:]]).dropped == {"no time": 3}


def test_concat_opens_no_gap():
    line = Trajectories.from_arrays([np.zeros((100, 2))], [np.arange(100) * 60])
    assert not find_gaps(fixes_of(concat({"thin": line.simplify(1), "whole": line}))).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trips: trips["a"], "no kept column 'a'.* by id"),
        (lambda trips: trips[0][0], "column's name"),
        (lambda trips: trips.assign(n=[1] * 5), "5,.* 3 fixes.* 2 trajectories"),
        (lambda trips: trips.assign(n=np.zeros((3, 2))), "flat"),
        (lambda trips: trips.assign(n={"a": 1, "b": 2}), "flat"),
        (lambda trips: trips.assign(n=len), "flat"),
        (lambda trips: trips.where([1, 0, 1]), "True or False"),
        (lambda trips: trips.where([True, False]), r"trips\[mask\]"),
        (lambda trips: concat([trips, trips[1]]), "'b' is repeated"),
        (lambda trips: concat(trips), "list of collections"),
        (lambda trips: concat([]), "nothing to join"),
        (lambda trips: concat([trips, trips.to_frame()]), "not a DataFrame"),
        (lambda trips: concat([trips[0], trips.retime("start")[1]]), "retime after"),
        (lambda trips: concat([trips[0], trips.to_cells(1)[1]]), "no places and with places"),
        (lambda trips: concat([trips, walks(0, lonlat=True)]), "x/y and with lon/lat"),
    ],
)
def test_errors(trips, call, message):
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        call(trips)


def test_a_series_indexed_by_id_is_matched_by_id(trips):
    by_id = trips.to_frame().groupby("id").x.max()
    assert trips[::-1].assign(far=by_id)["far"].tolist() == [5, 1, 1]
    assert trips[1:].assign(far=by_id)["far"].tolist() == [5]
    with pytest.raises(ValueError, match="lacks 'b'"):
        trips.assign(far=by_id[:1])
    numbered = Trajectories.from_arrays([[(0, 0)], [(1, 1)]], ids=[1, 0])
    assert numbered.assign(left=numbered.summary().start_x)["left"].tolist() == [0, 1]


def test_a_null_in_a_mask_is_false(trips):
    marked = trips.assign(full=[True, None, False])
    for mask in marked["full"], marked.to_frame().full:
        assert marked.where(mask).lengths.tolist() == [1]


def test_concat_leaves_unknown_persons_null(trips):
    stranger = Trajectories.from_arrays([[(0, 0)]], [[0]])
    assert concat([trips, stranger]).persons.tolist() == ["ann", "bo", None]


def test_concat_keeps_the_only_zone_and_warns_of_several():
    tokyo, oslo, utc = (
        Trajectories.from_arrays([[(0, 0)]], [[0]], ids=[zone], tz=zone)
        for zone in ("Asia/Tokyo", "Europe/Oslo", "UTC")
    )
    assert str(zone_of(concat([utc, tokyo]))) == "Asia/Tokyo"
    with pytest.warns(UserWarning, match="Asia/Tokyo, Europe/Oslo"):
        assert zone_of(concat([tokyo, oslo])) is None
