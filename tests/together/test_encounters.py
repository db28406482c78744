import pickle
from itertools import combinations

import numpy as np
import pytest
import waykin as wk
from plain_together import angle, apart, by_query, position, unit, wanderers
from waykin import _memory
from waykin.geometry import from_local

from_arrays = wk.Trajectories.from_arrays


def rows(met):
    return np.column_stack([met.i, met.j, met.start, met.end])


def spans(met):
    return list(zip(met.start.round(6).tolist(), met.end.round(6).tolist(), strict=True))


def passing_a_post(xs, times, **options):
    """The encounters of a mover on a line with one that stands at its origin."""
    post = [(0, 0), (0, 0)]
    trips = from_arrays([[(x, 0) for x in xs], post], [times, [0, 500]])
    return spans(wk.encounters(trips, radius=10, **options))


def head_on(**options):
    return from_arrays([[(0, 0), (100, 0)], [(100, 6), (0, 6)]], [[0, 100]] * 2, **options)


pytestmark = pytest.mark.filterwarnings("ignore:gaps between fixes")


@pytest.mark.parametrize(
    ("shape", "radius"),
    [
        ({}, 5),
        ({}, 60),
        ({"count": 300, "side": 3000}, 40),
        ({"count": 4, "fixes": 9000, "step": 2, "side": 50}, 70),
    ],
)
def test_equal_to_the_query(shape, radius):
    trips = wanderers(radius, **shape)
    expected = by_query(trips, radius, 100)
    assert len(expected)
    found = wk.encounters(trips, radius=radius, max_gap=100)
    np.testing.assert_allclose(rows(found), expected, rtol=0, atol=1e-6)


def test_breaks_are_joined_and_then_the_short_left_out_however_long_the_tracks():
    trips = wanderers(1, count=4, fixes=9000, step=2, side=50)
    joined = []
    for i, j, start, end in by_query(trips, 70, 100).tolist():
        if joined and joined[-1][:2] == [i, j] and start - joined[-1][3] < 450:
            joined[-1][3] = end
        else:
            joined.append([i, j, start, end])
    expected = [row for row in joined if row[3] - row[2] >= 3000]
    assert 0 < len(expected) < len(joined)
    options = {"radius": 70, "max_gap": 100, "max_break": 450, "min_duration": 3000}
    found = wk.encounters(trips, **options)
    np.testing.assert_allclose(rows(found), expected, rtol=0, atol=1e-6)
    assert found.to_frame().equals(wk.encounters(trips, threads=1, **options).to_frame())


def check_by_sampling(trips, radius, tolerance):
    met = wk.encounters(trips, radius=radius, max_gap="inf")
    assert len(met)
    for i, j in combinations(np.flatnonzero(trips.lengths > 1), 2):
        a, b, own = trips[i], trips[j], met[(met.i == i) & (met.j == j)]
        first, last = max(a.times[0], b.times[0]), min(a.times[-1], b.times[-1])
        times = np.linspace(first, last, 1500 if first <= last else 0)
        during = (own.start[:, None] <= times) & (times <= own.end[:, None])
        distances = apart(a, b, times)
        assert (distances[during.any(0)] <= radius + tolerance).all()
        assert (distances[~during.any(0)] >= radius - tolerance).all()
        ends = np.setdiff1d(np.r_[own.start, own.end], [first, last])
        np.testing.assert_allclose(apart(a, b, ends), radius, rtol=0, atol=tolerance)
        np.testing.assert_allclose(apart(a, b, own.time), own.distance, rtol=0, atol=tolerance)
        assert (np.where(during, distances, np.inf) >= own.distance[:, None] - tolerance).all()
        middles = (position(a, own.time) + position(b, own.time)) / 2
        if trips.lonlat:
            middles /= np.linalg.norm(middles, axis=1, keepdims=True)
            assert (angle(unit(own.points), middles) < 1e-9).all()
        else:
            np.testing.assert_allclose(own.points, middles, atol=tolerance)


@pytest.mark.parametrize("axes", [2, 3])
def test_ends_and_closest_approach_on_the_plane(axes):
    check_by_sampling(wanderers(axes, count=8, side=100, axes=axes), 60, 1e-6)


@pytest.mark.parametrize("origin", [(10, 50), (180, -20), (0, 90)])
@pytest.mark.parametrize("scale", [1, 300, 30_000])
def test_ends_and_closest_approach_on_the_globe(origin, scale):
    flat = wanderers(scale, count=6, side=100)
    points = [from_local(origin, (trip.points - 50) * scale, True) for trip in flat]
    trips = from_arrays(points, [trip.times for trip in flat], lonlat=True)
    check_by_sampling(trips, 60 * scale, 1e-3)


def test_a_step_across_an_ocean_meets_a_buoy_on_its_great_circle():
    top = np.degrees(np.arctan(np.tan(np.radians(40)) / np.cos(np.radians(40))))
    paths = [[(140, 40), (-140, 40)], [(180, top)] * 2, [(180, 40)] * 2]
    met = wk.encounters(from_arrays(paths, [[0, 1e6]] * 3, lonlat=True), radius=1, max_gap="inf")
    assert (met.i.tolist(), met.j.tolist()) == ([0], [1])
    assert (met.time[0], met.distance[0]) == pytest.approx((5e5, 0), abs=1e-3)


def test_between_two_collections():
    trips = wanderers(3)
    among = wk.encounters(trips, radius=60)
    across = among[(among.i < 5) & (among.j >= 5)]
    between = wk.encounters(trips[:5], trips[5:], radius=60)
    assert len(across)
    np.testing.assert_array_equal(rows(between), rows(across) - (0, 5, 0, 0))
    assert between.to_frame().id_j.tolist() == across.j.tolist()
    swapped = wk.encounters(trips[5:], trips[:5], radius=60)
    assert sorted(swapped.distance) == sorted(between.distance)


def test_nobody_meets_themselves():
    assert not wk.encounters(head_on(persons=["ann", "ann"]), radius=10)
    assert not wk.encounters(head_on()[[0, 0]], radius=10)
    people = head_on(persons=["ann", "bob"])
    assert rows(wk.encounters(people, people.resample(7), radius=10))[:, 1].tolist() == [1, 0]
    assert rows(wk.encounters(head_on(), head_on(), radius=10))[:, 1].tolist() == [1, 0]


@pytest.mark.parametrize("names", ["persons", "ids"])
def test_nobody_meets_themselves_as_text_and_as_a_number(names):
    numbers, text = head_on(**{names: [7, 8]}), head_on(**{names: ["7", "8"]})
    for sides in (numbers, text), (text, numbers):
        assert wk.encounters(*sides, radius=10).j.tolist() == [1, 0]


def test_namesakes_in_two_collections_can_meet():
    a, b = (from_arrays([trip.points], [trip.times]) for trip in head_on())
    assert spans(wk.encounters(a, b, radius=10)) == [(46, 54)]


def test_a_gap_is_not_bridged():
    assert passing_a_post([-100, 100], [0, 500], max_gap=500) == [(225, 275)]
    trips = from_arrays([[(0, 0)] * 4, [(1, 0)] * 41], [[0, 50, 350, 400], range(0, 401, 10)])
    assert spans(wk.encounters(trips, radius=10, max_gap=299)) == [(0, 50), (350, 400)]


def test_thinning_opens_no_gap():
    times = np.arange(0, 7200, 10.0)
    trips = from_arrays([np.column_stack([times, 0 * times + y]) for y in (0, 5)], [times] * 2)
    assert spans(wk.encounters(trips.simplify(1), radius=10)) == [(0, 7190)]


def test_intervals_are_closed():
    assert passing_a_post([20, 10, 20], [0, 10, 20]) == [(10, 10)]
    assert passing_a_post([0, 0], [500, 600]) == [(500, 500)]
    assert passing_a_post([-20, 20], [0, 40], min_duration=20) == [(10, 30)]


def test_a_jump_that_takes_no_time():
    assert passing_a_post([0, 0, 5, 5], [0, 10, 10, 20]) == [(0, 20)]
    assert passing_a_post([-50, -50, 50, 50], [0, 10, 10, 20]) == []


def test_both_must_move_and_a_brief_halt_is_no_break():
    times = [0, 100, 130, 230, 330, 430]
    paths = [[(x, y) for x in (0, 100, 100, 200, 200, 300)] for y in (0, 5)]
    trips = from_arrays(paths, [times] * 2)
    assert spans(wk.encounters(trips, radius=10, min_speed=1)) == [(0, 230), (330, 430)]
    assert len(wk.encounters(trips, radius=10, min_speed=1, max_break=30)) == 3
    assert passing_a_post([-100, 100], [0, 10], min_speed=1) == []


def test_the_table(tmp_path):
    times = [np.array(["2024-07-01T12:00:00", "2024-07-01T12:01:40"], "M8[s]")] * 2
    paths = [[(190, 0), (190.001, 0)], [(190.001, 0), (190, 0)]]
    names = {"ids": ["a", "b"], "persons": ["ann", "bob"]}
    trips = from_arrays(paths, times, lonlat=True, tz="Europe/Lisbon", **names)
    met = pickle.loads(pickle.dumps(wk.encounters(trips, radius=20)))
    assert repr(met) == "<Encounters: 1 among 2 trajectories>"
    assert met.time[0] == np.datetime64("2024-07-01T11:00:50")
    row = met.to_frame().iloc[0]
    assert row[["id_i", "id_j", "person_i", "person_j"]].tolist() == ["a", "b", "ann", "bob"]
    assert (str(row.time), row.lon) == ("2024-07-01 12:00:50+01:00", pytest.approx(190.0005))
    met.write(tmp_path / "met.csv")
    assert (tmp_path / "met.csv").read_text().splitlines()[0] == ",".join(row.index)


def test_nothing_to_find():
    for trips, others in (head_on()[:0], None), (head_on(), head_on()[:0]), (head_on()[:1], None):
        met = wk.encounters(trips, others, radius=10)
        assert (len(met.to_frame()), met.points.shape) == (0, (0, 2))


def test_by_time_of_day():
    paths, day = [trip.points for trip in head_on()], 86_400
    trips = from_arrays(paths, [[0, 100], [day, day + 100]])
    assert not wk.encounters(trips, radius=10)
    assert spans(wk.encounters(trips.retime("day"), radius=10)) == [(46, 54)]


@pytest.mark.parametrize("day_starts", ["00:00", "04:00"])
def test_the_day_wraps_at_midnight(day_starts):
    paths, day = [[(0, 0), (0, 0)]] * 3, 86_400
    trips = from_arrays(paths, [[120, 300], [day - 120, day + 180], [5 * day - 60, 5 * day + 500]])
    by_day = trips.retime("day", day_starts=day_starts)
    met, shift = wk.encounters(by_day, radius=1), 4 * 3600 * (day_starts == "04:00")
    assert (met.i.tolist(), met.j.tolist()) == ([0, 0, 1], [1, 2, 2])
    assert met.start.tolist() == [(start - shift) % day for start in (120, 120, -60)]
    assert met.duration.tolist() == [60, 180, 240]
    across = wk.encounters(by_day[:1], by_day[1:], radius=1)
    assert (across.j.tolist(), across.duration.tolist()) == ([0, 1], [60, 180])
    groups = wk.convoys(by_day, radius=1, min_duration=0, min_speed=0)
    assert ([*map(list, groups.members)], groups.duration.tolist()) == ([[0, 1, 2]], [60])
    assert not wk.encounters(by_day[:0], radius=1)


def test_a_track_of_several_days_has_no_one_place_at_a_time_of_day():
    trips = from_arrays([np.zeros((49, 2))] * 2, [3600 * np.arange(49)] * 2)
    with pytest.raises(ValueError, match="more than a day"):
        wk.encounters(trips.retime("day"), radius=1)
    met = wk.encounters(trips.split(every="1d").retime("day"), radius=1)
    assert met.duration.tolist() == [23 * 3600] * 4


def test_more_than_memory_holds(monkeypatch):
    monkeypatch.setattr(_memory, "available", lambda: 1_000_000)
    crowd = from_arrays(np.zeros((40_000, 2, 2)), [[0, 1]] * 40_000)
    with pytest.raises(wk.TooLargeError, match="radius=1 gives more than 5,000 encounters"):
        wk.encounters(crowd, radius=1)
    assert not wk.encounters(crowd[:200], radius=1, min_duration=2)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([from_arrays([[(0, 0)]])], {}, "encounters needs times"),
        ([wk.Trajectories.from_places(["ab"], times=[[0, 1]])], {}, "needs positions"),
        ([[[(0, 0)]]], {}, "trips must be a collection"),
        ([head_on(), 10], {}, "others must be a collection"),
        ([head_on().retime("unit")], {}, "share a clock"),
        ([head_on(), head_on(lonlat=True)], {}, "same coordinates"),
        ([head_on(), head_on(tz="UTC")], {}, "plain seconds"),
        ([head_on()], {"radius": np.inf}, "radius must be"),
        ([head_on()], {"min_speed": -1}, "min_speed must be"),
        ([head_on()], {"max_break": "soon"}, "max_break="),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        wk.encounters(*arguments, **{"radius": 10} | options)
