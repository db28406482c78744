"""Forecasts and plots at extreme sizes and scales, under a cap on memory, and from many threads."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import waykin as wk
from matplotlib.figure import Figure
from waykin import forecast as fc

KINDS = ["gaussian", "momentum", "calibrated", "linear", "disc", "heading"]
BOX = np.array([-150.0, -160, 150, 190])


def build(kind, position, velocity, variance, cloak_radius):
    start = {"position": position, "cloak_radius": cloak_radius}
    speed = np.abs(velocity).max(axis=1)
    match kind:
        case "gaussian":
            return fc.Gaussian(velocity_mean=velocity, velocity_var=variance, **start)
        case "linear":
            return fc.Linear(velocity=velocity, **start)
        case "disc":
            return fc.Disc(max_speed=speed, **start)
        case "heading":
            return fc.Heading(direction=velocity, max_speed=speed, **start)
    model = fc.Momentum(velocity=velocity, mean_square=variance[:, :1], tau=30, **start)
    if kind == "calibrated":
        model.calibration = fc.Calibration(0.9, np.ones(1), np.array([[0.2], [0.7], [2]]), (100,))
    return model


def answers(model, box, point, start, end, unit=1):
    """Every query's answer, a row each, with lengths in `unit`."""
    has_paths = not isinstance(model, fc.Disc)
    return np.array(
        [
            model.probability(box, end),
            model.mean_during(box, start, end),
            model.always_during(box, start, end) if has_paths else np.zeros(len(model)),
            model.expected_distance(point, end) / unit,
            model.region(end).semi_axes[:, 0] / unit,
            model.hiding_radius(end) / unit,
        ]
    )


def walks(unit=1, origin=0):
    steps = np.random.default_rng(0).normal(0, 10, (20, 30, 2))
    points = steps.cumsum(axis=1).cumsum(axis=1) * unit + origin
    return wk.Trajectories.from_arrays(points, [np.arange(30) * 60] * 20)


SCALES = [(1e-11, 0), (1e10, 0), (1, 1e12)]


@pytest.mark.parametrize("kind", KINDS)
def test_neither_the_unit_nor_the_origin_changes_an_answer(kind):
    rng = np.random.default_rng(0)
    position, velocity = rng.normal(0, [[[100]], [[2]]], (2, 3, 2))
    variance, cloak = rng.uniform(1, 30, (3, 2)), np.array([0, 0, 30])

    def ask(unit, origin):
        sizes = velocity * unit, variance * unit**2, cloak * unit
        model = build(kind, position * unit + origin, *sizes)
        region = model.region(30)
        assert not region.covers(region.center + (region.semi_axes + 0.01 * unit) * [1, 0]).any()
        return answers(model, BOX * unit + origin, [origin, origin], 5, 30, unit)

    expected = ask(1, 0)
    for unit, origin in SCALES:
        slack = 1e-3 if origin else 1e-8
        assert ask(unit, origin) == pytest.approx(expected, rel=slack, abs=slack)


@pytest.mark.parametrize("model", ["momentum", "clt"])
def test_neither_changes_a_fit(model):
    def radii(unit, origin):
        return fc.fit(walks(unit, origin), now=1740, model=model).region(300).semi_axes / unit

    expected = radii(1, 0)
    for scale in SCALES:
        assert radii(*scale) == pytest.approx(expected, rel=1e-3)


def test_objects_seen_once_stay_put_in_any_unit():
    trips = wk.Trajectories.from_arrays([[(1e-9, 1e-9)]], [[0]])
    assert fc.fit(trips, now=0, calibrate=False).probability((0, 0, 2e-9, 2e-9), 60) == 1


@pytest.mark.parametrize(("unit", "origin"), [(1e25, 0), (1e90, 0), (0, 1e90)])
def test_a_fit_whose_squares_would_overflow_is_refused(unit, origin):
    with pytest.raises(ValueError, match=r"of object 0 .* larger unit"):
        fc.fit(walks(unit, origin), now=1740)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [0, 1, 2, 15])
def test_any_mix_of_magnitudes_gives_answers_in_range(kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])

    def sizes(*shape):
        return rng.choice([0, 1e-300, 1e-30, 1e-9, 1, 30, 1e12, 1e29], shape) * rng.random(shape)

    position, velocity, corners = (sizes(n, 2) * rng.choice([-1, 1], (n, 2)) for n in (4, 4, 2))
    model = build(kind, position, velocity, sizes(4, 2), sizes(4))
    box, (start, end) = np.sort(corners, axis=0).ravel(), np.sort(sizes(2, 4), axis=0)
    found = answers(model, box, sizes(2), start, end)
    assert np.isfinite(found).all()
    assert found.min() >= 0
    assert found[:3].max() <= 1


def test_endless_refits_are_refused():
    with pytest.raises(ValueError, match="10,000 at most"):
        fc.compare(walks()[:1], "still", 60, times=10**10)


def test_threads_share_a_collection_and_a_model():
    trips, model = walks(), fc.fit(walks(), now=1740)

    def work(job):
        fleet = fc.fit(trips, now=1740) if job == 0 else model[job : job + 4]
        found = answers(fleet, 9 * BOX, [0, 0], 0, 60)
        ax = wk.plot.forecast(fleet, 60, 9 * BOX, ax=Figure().subplots())
        return found.tolist(), model.count(9 * BOX, 60 * job).pmf.tolist(), ax.get_title()

    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(work, [0, 1, 2, 3] * 4))
    assert together == [work(job) for job in range(4)] * 4


def test_a_matrix_of_huge_distances_is_drawn():
    ax = wk.plot.matrix([1e300, 1, np.inf], ax=Figure().subplots())
    ax.figure.savefig(io.BytesIO())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["1", "0", "2"]


# The cap is on top of what the interpreter and the data already take.
CAPPED = """
import resource
import numpy as np, psutil, pytest, scipy.cluster.hierarchy
import waykin as wk
from matplotlib.figure import Figure
from waykin import forecast as fc, plot

rng = np.random.default_rng(0)
points = rng.normal(0, 50, (40_000, 6, 2)).cumsum(1) + rng.uniform(0, 3e4, (40_000, 1, 2))
trips = wk.Trajectories.from_arrays(points, np.tile(np.arange(6) * 30.0, (40_000, 1)))
condensed = np.ones(10_000 * 9_999 // 2, np.float32)
cap = psutil.Process().memory_info().vms + 400_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

fleet = fc.fit(trips, now=150, cloak_radius=20)
assert fleet.count((-1e6, -1e6, 15_000, 1e6), 60).mean == pytest.approx(20_000, rel=0.02)
with pytest.raises(wk.TooLargeError, match="fewer points"):
    fc.Disc(fleet.position, 1).region(60).outline(10**4)
assert plot.matrix(condensed, ax=Figure().subplots()).images[0].get_array().shape == (2000, 2000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_large_jobs_under_a_cap_on_memory():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
