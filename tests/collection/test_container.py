import pickle

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin import Trajectories

COORDS = {"a": (0, 0), "b": (1, 0), "c": (2, 5)}
ROUTES = ["a", "bc", "cab", "abca"]


@pytest.fixture
def trips():
    times = [range(len(route)) for route in ROUTES]
    return Trajectories.from_places(ROUTES, COORDS, times=times, ids=ROUTES, persons=[7, 7, 8, 9])


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        (slice(1, 3), [1, 2]),
        (slice(None, None, -2), [3, 1]),
        (slice(3, 1), []),
        ([], []),
        ([-1, 0, 0], [3, 0, 0]),
        (np.array([2], np.uint8), [2]),
        ([True, False, False, True], [0, 3]),
        (np.zeros(4, bool), []),
    ],
)
def test_selections(trips, key, rows):
    chosen = trips[key]
    assert ["".join(trip.places) for trip in chosen] == [ROUTES[row] for row in rows]
    assert chosen.ids.tolist() == chosen.sources.tolist() == [ROUTES[row] for row in rows]
    assert chosen.persons.tolist() == trips.persons[rows].tolist()
    assert chosen.lengths.tolist() == [row + 1 for row in rows]


def test_one_trajectory(trips):
    trip = trips[np.int8(-2)]
    assert (trip.id, trip.person, len(trip)) == ("cab", 8, 3)
    assert trip.points.tolist() == [[2, 5], [0, 0], [1, 0]]


@pytest.mark.parametrize("key", [4, -5, [0, 4], [-5], [True, False]])
def test_out_of_range(trips, key):
    with pytest.raises(IndexError, match="4 trajectories"):
        trips[key]


@pytest.mark.parametrize("key", [["cab"], 1.0, [1.5], (0, 1), True, None])
def test_ids_are_not_indices(trips, key):
    with pytest.raises(TypeError, match="by id"):
        trips[key]


def test_every_step_takes_an_empty_collection(trips):
    for empty in trips[:0], Trajectories.from_arrays([], [], lonlat=True, tz="UTC"):
        empty = empty.split(1, "1d").drop_jumps(1).resample(1).simplify(1).to_cells(1)
        empty = empty.retime("day", tz="Asia/Tokyo").retime("start").retime("unit")[[]]
        assert len(empty) == len(pickle.loads(pickle.dumps(empty)).to_frame()) == 0
        assert "0 trajectories" in repr(empty)
        assert "0 trajectories" in empty._repr_html_()


def test_arrays_are_read_only_even_after_pickling(trips):
    thawed = pickle.loads(pickle.dumps(trips))
    pd.testing.assert_frame_equal(thawed.to_frame(), trips.to_frame())
    for trip in trips[1], trips[[1]][0], thawed[1], pickle.loads(pickle.dumps(trips[1])):
        assert (trip.id, trip.places.tolist()) == ("bc", ["b", "c"])
        assert not any(array.flags.writeable for array in (trip.points, trip.times, trip.places))
    assert not any(array.flags.writeable for array in (thawed.ids, thawed.persons, thawed.sources))


def test_a_pickle_holds_nothing_of_the_other_trajectories():
    trips = Trajectories.from_places([[f"place {k}"] for k in range(5000)])
    assert len(pickle.dumps(trips[3])) < 1000
    assert len(pickle.dumps(trips[3:4])) < 1500


def test_editing_a_frame_changes_nothing(trips):
    frame = trips.to_frame()
    assert list(frame) == ["id", "time", "x", "y", "place", "person"]
    frame.loc[0, ["x", "time"]] = 99
    assert (trips[0].points[0, 0], trips[0].times[0]) == (0, 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Trajectories.from_arrays(np.arange(12).reshape(2, 2, 3), ids=["007", "1"]),
        lambda: Trajectories.from_arrays([[(200, 5)]], [["2024-01-01"]], lonlat=True, persons=[3]),
        lambda: Trajectories.from_arrays([[(1, 2)]], [[1.7e9]], tz="UTC").to_cells(10),
        lambda: Trajectories.from_places([[5, 3], [3]], times=[[0.1, 0.2], [9]]).split(0),
    ],
)
def test_frames_round_trip(make):
    frame = make().to_frame()
    pd.testing.assert_frame_equal(Trajectories.from_frame(frame).to_frame(), frame)


def test_repr_shows_what_was_chosen_and_dropped(trips):
    read = Trajectories(trips._fixes, trips.ids, dropped={"no time": 1200}, columns={"id": "MMSI"})
    assert repr(read[:1]) == (
        "<Trajectories: 1 trajectory, 1 fix, x/y, 1 place, plain seconds\n"
        "  columns: id='MMSI'\n"
        "  dropped: 1,200 no time>"
    )


def test_html_is_short_and_keeps_ids_as_text():
    ids = ["<b>&", *(f"{k:03}" for k in range(999))]
    page = Trajectories.from_arrays(np.zeros((1000, 1, 2)), ids=ids, persons=ids)._repr_html_()
    assert "<b>" not in page
    assert page.count("<td>&lt;b&gt;&amp;</td>") == page.count("<td>000</td>") == 2
    assert page.count("<tr>") == 12


def test_a_trajectory_selected_twice_is_read_back_twice():
    trips = Trajectories.from_arrays([[(0, 0), (1, 1)], [(5, 5)]], ids=["a", "b"])[[0, 1, 0]]
    frame = trips.to_frame()
    assert frame["id"].tolist() == ["a", "a", "b", "a", "a"]
    back = Trajectories.from_frame(frame)
    assert (back.ids.tolist(), back.lengths.tolist()) == (["a_0", "b_0", "a_1"], [2, 1, 2])
    assert back.sources.tolist() == ["a", "b", "a"]


@pytest.mark.parametrize("saved", [None, "csv", "parquet"])
def test_pieces_that_are_read_back_are_still_one_person(tmp_path, saved):
    days = Trajectories.from_arrays(np.zeros((2, 3, 2)), [[0, 100, 200]] * 2, ids=["ann", "bo"])
    frame = days.split(gap=10).to_frame()
    if saved:
        getattr(frame, f"to_{saved}")(tmp_path / f"pieces.{saved}")
    back = wk.read(tmp_path) if saved else Trajectories.from_frame(frame)
    assert back.sources.tolist() == ["ann"] * 3 + ["bo"] * 3
    with pytest.raises(ValueError, match="2 "):
        wk.anonymize(back, wk.Frechet(), k=3, ids_are_persons=True)


def test_pieces_and_whole_trips_can_share_a_frame():
    whole = Trajectories.from_arrays(np.zeros((2, 2, 2)), [[0, 100]] * 2, ids=[7, 8])
    frame = pd.concat([whole[:1].split(gap=10).to_frame(), whole[1:].to_frame()])
    assert Trajectories.from_frame(frame).sources.tolist() == [7, 7, 8]


def test_a_masked_truth_selects_nothing():
    trips = Trajectories.from_places(["a", "b", "c"])
    assert trips[np.ma.array([True, True, False], mask=[0, 1, 0])].ids.tolist() == [0]
