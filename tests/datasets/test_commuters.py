"""The simulator keeps the promises that demos, benchmarks and other tests rely on."""

import pickle
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from waykin.datasets import commuters
from waykin.datasets.city import Roads, Towers, as_points

WINDOWED = wk.Frechet(window="15min")


@pytest.fixture(scope="module")
def city():
    return commuters(3000, return_groups=True)


def points_of(trips):
    return np.concatenate([trip.points for trip in trips])


@pytest.mark.parametrize("n", [1, 2, 5, 6, 23, 1024, 1025])
def test_gives_exactly_n_trips_and_numbers_groups_from_zero(n):
    trips, groups = commuters(n, return_groups=True)
    assert trips.ids.tolist() == list(range(n))
    assert len(groups) == n
    assert set(groups) == set(range(groups.max() + 1))


def test_the_seed_decides_the_data():
    first = commuters(40).to_frame()
    assert first.equals(commuters(40, seed=0).to_frame())
    assert not first.equals(commuters(40, seed=1).to_frame())
    assert not commuters(40, seed=None).to_frame().equals(commuters(40, seed=None).to_frame())


def test_trips_have_20_to_200_fixes_and_about_50_on_average(city):
    lengths = city[0].lengths
    assert 20 <= lengths.min() < 25
    assert 100 < lengths.max() <= 200
    assert 45 < lengths.mean() < 55


def test_trips_go_from_home_to_a_day_at_work_and_back(city):
    for trip in city[0][::7]:
        gaps = np.diff(trip.times) / np.timedelta64(1, "h")
        arrival = gaps.argmax()
        home, work = trip.points[[0, arrival]]
        assert gaps.min() > 0
        assert 6 < gaps[arrival] < 10
        assert np.hypot(*(trip.points[-1] - home)) < 50
        assert np.hypot(*(trip.points[arrival + 1] - work)) < 50
        assert np.hypot(*(work - home)) > 2000


def test_each_person_keeps_to_one_group_and_makes_a_trip_each_weekday(city):
    trips, groups = city
    frame = trips.to_frame()
    frame["weekday"] = frame.time.dt.tz_convert("Europe/Berlin").dt.day_of_week
    assert (frame.groupby("id").weekday.nunique() == 1).all()
    assert all(days == {0, 1, 2, 3, 4} for days in frame.groupby("person").weekday.agg(set))
    people = pd.DataFrame({"person": trips.persons, "group": groups}).drop_duplicates()
    assert people.person.is_unique
    assert people.group.value_counts().tolist() == [10] * 60


def test_drives_have_stops_noise_varied_speeds_and_irregular_fixes(city):
    steps = city[0].to_frame().groupby("id")[["time", "x", "y"]].diff().dropna()
    steps["seconds"] = steps.time.dt.total_seconds()
    steps = steps[steps.seconds < 3600]
    metres = np.hypot(steps.x, steps.y)
    speeds = metres / steps.seconds
    assert metres.min() > 0
    assert 0.05 < (metres < 30).mean() < 0.12
    assert speeds[metres > 30].quantile(0.9) > 1.5 * speeds[metres > 30].quantile(0.1)
    assert speeds.max() < 35
    assert steps.seconds[: city[0].lengths[0] - 2].nunique() > 5


@pytest.mark.parametrize("seed", range(3))
def test_time_window_frechet_recovers_the_groups(seed):
    trips, groups = commuters(3000, seed=seed, return_groups=True)
    pairs = wk.within(trips.retime("day"), WINDOWED, 800)
    assert (groups[pairs.i] == groups[pairs.j]).all()
    assert connected_components(pairs.to_sparse(), directed=False)[0] == groups.max() + 1


def test_only_the_window_separates_groups_that_share_a_route():
    trips, groups = commuters(20_000, return_groups=True)
    one_of_each = trips[np.unique(groups, return_index=True)[1]].retime("day")
    assert len(wk.within(one_of_each, wk.Frechet(), 800).i) > 0
    assert len(wk.within(one_of_each, WINDOWED, 800).i) == 0


def test_towers_observe_the_same_journeys():
    gps, towers = commuters(200), commuters(200, observe="towers")
    frame = towers.to_frame()
    assert frame.time.equals(gps.to_frame().time)
    assert (frame.groupby("place")[["x", "y"]].nunique() == 1).all(axis=None)
    assert np.hypot(*(points_of(gps) - points_of(towers)).T).max() < 1200


@pytest.mark.parametrize("observe", ["gps", "towers"])
def test_degrees_give_the_same_distances_as_metres(observe):
    plane, globe = (commuters(30, observe=observe, lonlat=flag) for flag in (False, True))
    assert globe.lonlat
    measure = wk.DiscreteFrechet()
    np.testing.assert_allclose(wk.pdist(globe, measure), wk.pdist(plane, measure), rtol=0.005)


@pytest.mark.parametrize("observe", ["gps", "towers"])
def test_survives_the_checking_constructor_and_pickling(observe):
    trips = commuters(30, observe=observe, lonlat=True)
    frame = trips.to_frame()
    assert wk.Trajectories.from_frame(frame).to_frame().equals(frame)
    assert pickle.loads(pickle.dumps(trips)).to_frame().equals(frame)


def test_needs_little_more_memory_than_the_result(city):
    tracemalloc.start()
    try:
        trips = commuters(50_000)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(trips) == 50_000
    assert peak < 1.3 * kept


def test_routes_join_their_areas_block_by_block_at_road_speeds():
    roads = Roads(np.random.default_rng(0))
    origins, destinations = np.array([0, 60, 120, 7]), np.array([120, 61, 0, 93])
    routes, each = roads.routes(origins, destinations), np.arange(4)
    np.testing.assert_allclose(routes.locate(each, np.zeros(4)), roads.areas[origins])
    np.testing.assert_allclose(routes.locate(each, routes.durations), roads.areas[destinations])
    assert routes.durations[0] == pytest.approx(routes.durations[2])
    bounds = [*np.searchsorted(routes.junction_times, routes.starts - 0.5), None]
    for rows in (slice(*pair) for pair in pairwise(bounds)):
        blocks = np.abs(np.diff(routes.junctions[rows]))
        speeds = blocks / np.diff(routes.junction_times[rows])
        assert blocks.max() < 650
        assert 6 <= speeds.min() <= speeds.max() <= 18.75


def test_the_serving_tower_is_the_nearest_to_within_a_pixel():
    rng = np.random.default_rng(0)
    towers, positions = Towers(rng), rng.uniform(-8500, 8500, 2000).view(complex)
    nearest = cdist(as_points(positions), as_points(towers.sites)).min(axis=1)
    served = np.abs(towers.sites[towers.serving(positions)] - positions)
    assert (served <= nearest + np.hypot(50, 50)).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n": 0}, ValueError, "n must be at least 1"),
        ({"n": 2.5}, TypeError, "n must be a whole number"),
        ({"n": 10**12}, wk.TooLargeError, "ask for fewer"),
        ({"n": 5, "seed": -1}, ValueError, "seed must be at least 0"),
        ({"n": 5, "observe": "wifi"}, ValueError, "'gps' or 'towers'"),
        ({"n": 5, "lonlat": "no"}, TypeError, "lonlat must be True or False"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        commuters(**options)
