import pickle

import numpy as np
import pytest
import waykin as wk
from waykin.geometry import distance, from_local

from_arrays = wk.Trajectories.from_arrays


def log_of(waypoints, every=10, noise=0, seed=0):
    """Points and times through waypoints of time and x."""
    when, where = np.transpose(waypoints)
    times = np.arange(when[0], when[-1] + every / 2, every, dtype=float)
    points = np.column_stack([np.interp(times, when, where), 0 * times])
    return points + np.random.default_rng(seed).normal(0, noise, points.shape), times


def stops_in(points, times, radius=100, min_duration=300, **options):
    return from_arrays([points], [times]).stops(radius, min_duration, **options)


def spans(stops):
    return list(zip(stops.start.tolist(), stops.end.tolist(), strict=True))


def a_visit(approach=1000, speed=1.25, stay=1800):
    """Walk, stay at x = 0 from time 0, and walk on."""
    walk = approach / speed
    return [(-walk, -approach), (0, 0), (stay, 0), (stay + 800, 800 * speed)]


@pytest.mark.parametrize("approach", [0, 50, 100, 125, 175, 200, 275, 1000])
@pytest.mark.parametrize("stay", [300, 1800])
def test_a_stop_runs_from_arrival_to_leaving_whatever_the_approach(approach, stay):
    stops = stops_in(*log_of(a_visit(approach, stay=stay)))
    assert spans(stops) == [(0, stay)]
    np.testing.assert_allclose(stops.points, [(0, 0)], atol=1e-9)


@pytest.mark.parametrize("every", [1, 10, 60])
@pytest.mark.parametrize("noise", [5, 25])
def test_noise_does_not_split_a_stay(every, noise):
    for seed in range(10):
        stops = stops_in(*log_of(a_visit(stay=7200), every, noise, seed))
        np.testing.assert_allclose(spans(stops), [(0, 7200)], atol=every + 4 * noise)
        assert np.hypot(*stops.points[0]) < noise / 2


def test_a_lone_wild_fix_is_set_aside_wherever_it_falls():
    points, times = log_of(a_visit(stay=300), every=20)
    for wild in np.flatnonzero((times > 0) & (times < 300)):
        spoilt = points.copy()
        spoilt[wild] = 5000
        stops = stops_in(spoilt, times)
        assert (spans(stops), stops.points.tolist()) == ([(0, 300)], [[0, 0]])


def test_turning_round_is_not_a_stop():
    assert not stops_in(*log_of([(0, 0), (1000, 5000), (2000, 0)], every=200))


def test_an_errand_splits_a_stay():
    points, times = log_of([(0, 0), (1000, 0)])
    points[50:52] = 300
    assert spans(stops_in(points, times)) == [(0, 490), (520, 1000)]


def test_a_stay_may_move_about_within_its_disc():
    moves = [(-800, -1000), (0, 0), (900, 0), (950, 60), (8000, 60), (8800, 1060)]
    assert spans(stops_in(*log_of(moves)))[0][0] == 0
    assert len(stops_in(*log_of(moves))) == 1


def test_a_short_stay_is_not_lost_beside_a_long_one():
    moves = [(0, 0), (900, 0), (960, 90), (1000, 90), (1030, 130), (9000, 130)]
    np.testing.assert_allclose(spans(stops_in(*log_of(moves))), [(0, 950), (1000, 9000)], atol=60)


@pytest.mark.parametrize("approach", range(200, 400, 25))
def test_silence_that_ends_where_it_began_is_a_stay(approach):
    points, times = log_of(a_visit(approach, stay=28_800))
    heard = (times <= -20) | (times >= 28_820)
    points, times = points[heard], times[heard]
    np.testing.assert_allclose(spans(stops_in(points, times)), [(0, 28_800)], atol=50)
    assert not stops_in(points, times, max_gap="7h")


def test_silence_that_ends_elsewhere_is_not():
    points, times = [(0, 0), (0, 0), (500, 0), (500, 0)], [0, 600, 9000, 9600]
    assert spans(stops_in(points, times)) == [(0, 600), (9000, 9600)]


def test_by_default_silence_counts_for_a_day_and_thinning_makes_none():
    assert [len(stops_in([(0, 0)] * 2, [0, end])) for end in (86_400, 86_401)] == [1, 0]
    points, times = log_of([(0, 0), (200_000, 0)], every=500)
    assert spans(from_arrays([points], [times]).simplify(1).stops(100, 300)) == [(0, 200_000)]


@pytest.mark.parametrize("every", [1, 30, 200])
@pytest.mark.parametrize(("speed", "noise"), [(0.34, 0), (0.5, 5), (1.4, 20)])
def test_a_slow_walk_is_not_a_stop(every, speed, noise):
    assert not stops_in(*log_of([(0, 0), (21_000, 21_000 * speed)], every, noise))


def test_a_stop_at_either_end_counts():
    moves = [(0, 0), (600, 0), (1200, 900), (1800, 900)]
    assert spans(stops_in(*log_of(moves))) == [(0, 600), (1200, 1800)]


def test_a_leg_runs_from_the_last_fix_of_one_stop_to_the_first_of_the_next():
    points, times = log_of([(0, 0), (600, 0), (1200, 900), (1500, 900), (2000, 0), (2600, 0)])
    log = from_arrays([points], [times])
    stops = log.stops(100, 300)
    for chosen, legs in (stops, [[600, 1200], [1500, 2000]]), (stops[[0, 2]], [[600, 2000]]):
        assert [leg.times[[0, -1]].tolist() for leg in log.split(stops=chosen)] == legs


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_every_stop_of_a_random_walk_keeps_to_the_definition(axes, seed):
    rng = np.random.default_rng(seed)
    steps = rng.normal(size=(5, 600, axes)) * rng.choice([1, 8, 40, 200], (5, 60, 1)).repeat(10, 1)
    log = from_arrays(steps.cumsum(1), rng.choice([0, 5, 30, 400], (5, 600)).cumsum(1))
    stops = log.stops(60, 300)
    assert len(stops) > 50
    assert (stops.duration >= 300).all()
    assert (stops.first[1:] > stops.last[:-1])[np.diff(stops.i) == 0].all()
    for i, first, last, center in zip(stops.i, stops.first, stops.last, stops.points, strict=True):
        wild = distance(log[i].points[first : last + 1], center, False) > 60
        assert not (np.r_[True, wild] & np.r_[wild, True]).any()


@pytest.mark.parametrize("origin", [(-8.6, 41.1), (180, -30), (0, 90), (260, 0)])
def test_the_globe_gives_what_the_plane_does(origin):
    points, times = log_of(a_visit(), noise=10)
    flat = stops_in(points, times)
    stops = from_arrays([from_local(origin, points, True)], [times], lonlat=True).stops(100, 300)
    assert spans(stops) == spans(flat)
    assert distance(stops.points, from_local(origin, flat.points, True), True) < 1e-3
    assert origin[0] != 260 or stops.points[0, 0] == pytest.approx(260)


def test_the_table(tmp_path):
    times = np.array(["2024-07-01T12:00", "2024-07-01T12:10"], "M8[s]")
    options = {"ids": ["a"], "persons": ["ann"], "lonlat": True, "tz": "Europe/Lisbon"}
    log = from_arrays([[(-8, 41)] * 2], [times], **options)
    stops = pickle.loads(pickle.dumps(log.stops(100, "10min")))
    assert repr(stops) == "<Stops: 1 in 1 trajectory>"
    assert stops.start[0] == log[0].times[0]
    row = stops.to_frame().iloc[0]
    assert (row.id, row.person, row.duration, row.fixes) == ("a", "ann", 600, 2)
    assert (row.lon, row.lat) == pytest.approx((-8, 41), abs=1e-12)
    assert str(row.end) == "2024-07-01 12:10:00+01:00"
    stops.write(tmp_path / "stops.csv")
    assert (tmp_path / "stops.csv").read_text().splitlines()[0] == ",".join(row.index)
    assert log[:0].stops(100, 60).to_frame().shape == (0, len(row))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_arrays([[(0, 0)]]).stops(1, 1), "stops needs times"),
        (lambda: wk.Trajectories.from_places(["a"], times=[[0]]).stops(1, 1), "needs positions"),
        (lambda: from_arrays([[(0, 0)]], [[0]]).retime("unit").stops(1, 1), "no durations"),
        (lambda: stops_in([(0, 0)], [0], radius=0), "radius must be"),
        (lambda: stops_in([(0, 0)], [0], min_duration=0), "min_duration must be"),
        (lambda: stops_in([(0, 0)], [0], max_gap=-1), "max_gap must be"),
        (lambda: stops_in([(0, 0)], [0])[0], "takes a mask"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
