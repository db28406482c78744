import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
import waykin as wk
from waykin import forecast as fc
from waykin.forecast.counts import SHARED_ERROR, open_count

NOW = 20_000
EVERYWHERE = (-1e5, -1e5, 1e5, 1e5)
NORTH, SOUTH = (2500, 500, 3500, 4000), (2500, -4000, 3500, -500)


@pytest.fixture(scope="module")
def fork():
    """Every 20 s a car drives 3 km east at 10 m/s, then 3 km north or south, and parks."""
    rng, seconds = np.random.default_rng(0), np.arange(0, 601, 20.0)
    east, aside = np.minimum(10 * seconds, 3000), np.maximum(10 * seconds - 3000, 0)
    points = [np.c_[east, side * aside] for side in rng.choice([-1, 1], 1100)]
    times = 20 * np.arange(1100)[:, None] + rng.uniform(0, 20, (1100, 1)) + seconds
    return wk.Trajectories.from_arrays(points + rng.normal(0, 5, (1100, 31, 2)), times)


@pytest.fixture(scope="module")
def model(fork):
    return fc.fit(fork, now=NOW)


def test_cars_take_both_branches_and_none_goes_straight_on(model):
    coming = model[(model.position[:, 0] > 1500) & (model.position[:, 0] < 2700)]
    north, south = (coming.probability(branch, 250) for branch in (NORTH, SOUTH))
    assert (north + south > 0.95).all()
    assert 0.3 < north.mean() < 0.7
    assert coming.probability((3500, -500, 9000, 500), 250).max() < 0.02


def test_an_object_off_every_route_keeps_its_momentum(fork):
    stray = np.c_[np.full(9, 9e4), 200.0 * np.arange(9)]
    points, times = [t.points for t in fork] + [stray], [t.times for t in fork]
    trips = wk.Trajectories.from_arrays(points, [*times, NOW + 20 * np.arange(-8, 1)])
    routes, momentum = (fc.fit(trips, now=NOW, model=name)[-1] for name in ("routes", "momentum"))
    assert routes.center(60) == pytest.approx(momentum.center(60), abs=20)


def test_survival_knows_the_silent_and_where_tracks_end(model):
    left = 600 - np.abs(model.position).sum(axis=1) / 10 - model.age
    survival = model.survival(200)
    assert (survival[left > 240] > 0.9).all()
    assert (survival[left < 160] < 0.1).all()
    assert (model.survival(0)[model.age > 40] == 0).all()
    assert (np.diff([model.survival(at) for at in range(0, 900, 50)], axis=0) <= 1e-12).all()


@pytest.mark.parametrize("name", ["routes", "linear"])
def test_a_count_is_of_everything_there(fork, name):
    model = fc.fit(fork, now=NOW, model=name)
    assert len(model) > 55
    for at in (0, 200, 1800):
        assert model.count(EVERYWHERE, at).mean == pytest.approx(30, abs=1.5)
    for own in (model.count(EVERYWHERE, 200, arrivals=False), model[:].count(EVERYWHERE, 200)):
        assert own.mean == pytest.approx(len(model))
    hidden = model.cloaked(model.position, 10)
    assert hidden.count(EVERYWHERE, 200).mean == pytest.approx(30, abs=1.5)
    with pytest.raises(ValueError, match="arrivals=False"):
        model.count(EVERYWHERE, model.age)


def test_objects_past_max_age_still_count_and_zero_is_never_sure(fork):
    model = fc.fit(fork, now=NOW, max_age=0)
    assert len(model) == 0
    assert model.count(EVERYWHERE, 60).mean == pytest.approx(30, abs=1.5)
    assert 0 < model.count((-9, -9, -8, -8), 0).sf(0) < 0.01
    assert fc.fit(fork, now=1e9).count(EVERYWHERE, 60).sf(0) > 0


def test_a_model_holds_no_id_but_those_of_its_objects(fork):
    points, times, ids = zip(*((t.points, t.times, f"plate {t.id}") for t in fork), strict=True)
    model = fc.fit(wk.Trajectories.from_arrays(points, times, ids=ids), now=NOW, max_age=10)
    assert 0 < len(model) < 25
    assert pickle.dumps(model).count(b"plate ") == len(model)


def test_arrivals_follow_the_hour_of_other_days():
    starts = (86_400 * np.arange(5)[:, None] + np.linspace(8 * 3600, 9 * 3600, 120)).ravel()
    path = np.c_[np.arange(11) * 100.0, np.zeros(11)]
    trips = wk.Trajectories.from_arrays([path] * 600, starts[:, None] + 60 * np.arange(11))
    model = fc.fit(trips, now=4 * 86_400 + 7.5 * 3600)
    assert model.count(EVERYWHERE, "1h").mean == pytest.approx(20, rel=0.25)


def test_the_count_for_the_present_is_the_number_there(fork):
    # Here a track's end is plain from its place, and must not be charged to all the others too.
    for now in (9010, 15_005):
        model, there = fc.fit(fork, now=now, model="still"), np.isfinite(fork.at(now)[:, 0])
        assert model.survival(0) == pytest.approx(1.0 * there[model.ids], abs=0.3)
        assert model.count(EVERYWHERE, 0).mean == pytest.approx(there.sum(), abs=0.3)


def test_a_zone_has_one_count_whether_sampled_or_not_and_whatever_is_asked_with_it(model):
    disc = shapely.Point(3000, 0).buffer(900)
    zones = [NORTH, disc, disc.buffer(300), (9e3, 0, 1e4, 1)]
    for arrivals in (True, False):
        for zone, count in zip(zones, model.counts(zones, 100, arrivals), strict=True):
            assert (
                count.pmf.tolist() == model.count(zone=zone, at=100, arrivals=arrivals).pmf.tolist()
            )
    # Nobody who has yet to appear can get so far.
    exact = model.survival(100) @ model.probability(disc, 100)
    assert model.count(disc, 100).mean == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("cloak", [0, 200])
def test_every_query_agrees_with_draws(model, cloak):
    few = model[model.age < 20][[18, 24]]
    few = pickle.loads(pickle.dumps(few.cloaked(few.position + cloak / 2, cloak)))
    center, offsets = (
        few.center(150),
        few._law(few.age + 150).sample(200_000, np.random.default_rng(0)),
    )
    x, y = center.T[:, None] + offsets
    zone = shapely.Polygon([(2000, -900), (3100, -200), (3050, 1500)])
    assert few.probability(zone, 150) == pytest.approx(
        shapely.contains_xy(zone, x, y).mean(0), abs=0.004
    )
    assert few.expected_distance([0, 0], 150) == pytest.approx(np.hypot(x, y).mean(0), rel=0.002)
    assert few.expected_squared_distance([0, 0], 150) == pytest.approx(
        (x**2 + y**2).mean(0), rel=0.004
    )
    held = np.hypot(*offsets) <= few.region(150).semi_axes[:, 0]
    gone = np.hypot(x - few.position[:, 0], y - few.position[:, 1]) <= few.hiding_radius(150)
    assert [*held.mean(0), *gone.mean(0)] == pytest.approx([0.9] * 4, abs=0.004)
    box = (0, -300, 3300, 900)
    chances = np.array([few.probability(box, at) for at in np.arange(1, 200, 2)])
    assert few.mean_during(box, 0, 200) == pytest.approx(chances.mean(0), abs=0.003)
    assert few.always_during(box, 0, 200) == pytest.approx(chances.min(0), abs=0.06)


@pytest.mark.parametrize(("objects", "arrivals", "variance"), [(3, 0.01, 0.01), (900, 40, 300)])
def test_an_open_count_has_the_stated_moments(objects, arrivals, variance):
    chances = np.random.default_rng(0).random(objects)
    count, doubt = open_count(objects, chances, arrivals, variance), chances @ (1 - chances)
    assert count.mean == pytest.approx(chances.sum() + arrivals)
    shared = (SHARED_ERROR * doubt) ** 2 * (objects > 100)
    assert count.variance == pytest.approx(doubt + shared + variance)


def test_three_axes_are_fitted():
    rng = np.random.default_rng(0)
    paths = rng.normal([5, 0, -2], [9, 9, 3], (300, 60, 3)).cumsum(axis=1)
    trips = wk.Trajectories.from_arrays(paths, [np.arange(60)] * 300)
    model = fc.fit(trips, now=50, model="clt")
    assert (model.center(9) - paths[:, 50]).mean(axis=0) == pytest.approx([45, 0, -18], abs=3)
    assert model.covers(paths[:, 59], 9).mean() == pytest.approx(0.9, abs=0.05)
    low = (-np.inf, -np.inf, -np.inf, np.inf, np.inf, -120)
    assert model.count(low, 9).mean == pytest.approx(np.sum(paths[:, 59, 2] < -120), rel=0.15)
    hidden = fc.fit(trips, now=50, model="clt", cloak_radius=30)[:2]
    assert (hidden.region(9).semi_axes[:, 2] > model[:2].region(9).semi_axes[:, 2]).all()
    assert fc.fit(trips, now=50).center(9).shape == (300, 2)


def test_what_the_first_release_pickled_gives_the_same_answers():
    stored = pickle.loads((Path(__file__).parent / "released/models-0.2.0.pickle").read_bytes())
    for case in stored["models"].values():
        model = case["model"]
        assert model.center(300) == pytest.approx(case["center"], rel=1e-12)
        assert model.probability(case["box"], 300) == pytest.approx(case["probability"], abs=1e-9)
        assert model.region(300).semi_axes == pytest.approx(case["semi_axes"])
        assert model[:].count(case["box"], 300).mean == pytest.approx(case["probability"].sum())
        assert model.survival(300).tolist() == [1] * len(model)
    assert stored["count"].pmf.tolist() == stored["models"]["momentum"]["pmf"].tolist()
    assert stored["region"].covers(stored["region"].center).all()
