import pickle
import subprocess
import sys
import tracemalloc
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats
from waykin import forecast as fc

TWO = [[0, 0], [1, 1]]
BOX = (0, 0, 50, 50)
DISCS = fc.Disc(TWO, 1, ids=["a", "b"])
MASKED = np.ma.array([1, 1], mask=[False, True])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fc.Gaussian(TWO, [0, 0], [[1, 1], [1, -1]]), "velocity_var of object 1"),
        (lambda: fc.Gaussian([[0, 0], [np.nan, 0]], [0, 0], 1), "position of object 1"),
        (lambda: fc.Gaussian(TWO, 3, 1), "velocity_mean must be a vector"),
        (lambda: fc.Gaussian(TWO * 2, [0, 0], [1, 2, 3, 4]), "make it a column"),
        (lambda: fc.Gaussian(TWO, [0, 0], 1, step=0), "step .* above zero"),
        (lambda: fc.Gaussian.from_samples([0, 0], [[1, 1]]), "at least two samples"),
        (lambda: fc.Gaussian.from_samples([0, 0], [[1, 1], [np.nan, 1]]), "of velocities of"),
        (lambda: fc.Linear(TWO, [[0, 0], [np.inf, 0]]), "velocity of object 1"),
        (lambda: fc.Linear([40, 120], [0, 0], lonlat=True), "latitude"),
        (lambda: fc.Disc(TWO, [1, -1], ids=["a", "b"]), "max_speed of object 'b'"),
        (lambda: fc.Disc(TWO, 1, cloak_radius=[0, -1]), "cloak_radius of object 1"),
        (lambda: fc.Disc(TWO, MASKED), "max_speed of object 1"),
        (lambda: fc.Disc(MASKED, 1), "position of object 0"),
        (lambda: fc.poisson_binomial(MASKED), "probability of object 1"),
        (lambda: DISCS.center(MASKED.astype("m8[s]")), "at of object 'b'"),
        (lambda: fc.Disc(TWO, [1, 2, 3]), "3 rows for 2 objects"),
        (lambda: fc.Disc(TWO, 1, ids=["a"]), "ids has shape"),
        (lambda: fc.Heading(TWO, [[1, 0], [0, 0]], 1), "direction of object 1"),
        (lambda: fc.Heading(TWO, 0.5, 1), "direction must be a vector"),
        (lambda: DISCS.probability(BOX, [1, -1]), "at of object 'b'"),
        (lambda: DISCS.probability(BOX, -1), "zero or more"),
        (lambda: DISCS.probability(BOX, np.inf), "finite"),
        (lambda: DISCS.probability((5, 0, 1, 1), 1), "inverted: xmin"),
        (lambda: DISCS.probability((0, 0, np.nan, 1), 1), "zone must be"),
        (lambda: DISCS.mean_during(BOX, 5, 4), "no earlier than start"),
        (lambda: DISCS.covers([[0, 0], [0, np.nan]], 1), "points of object 'b'"),
        (lambda: DISCS.covers([0, 0], 1, level=90), "0.9 for 90%"),
        (lambda: DISCS.hiding_time([1, -1]), "radius of object 'b'"),
        (lambda: DISCS.count(BOX, 1, threshold=2), "threshold"),
        (lambda: DISCS.count(BOX, 1, max_objects=-1), "max_objects"),
    ],
)
def test_bad_values(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: fc.Heading(TWO, [1, 0], 1, bearing=3),
        lambda: fc.Heading(TWO, [1, 0]),
        lambda: fc.Disc([[0, 0], [1]], 1),
        lambda: fc.Disc("here", 1),
        lambda: fc.Gaussian.from_distributions(TWO, [1, 2]),
    ],
)
def test_bad_types(call):
    with pytest.raises(TypeError, match=r"must be|needs"):
        call()


@pytest.mark.parametrize(
    "at", ["1min", timedelta(minutes=1), np.array([1, 1], "m8[m]"), ["60s", "1min"], [60, 60]]
)
def test_ways_to_write_a_time(at):
    assert DISCS.probability(BOX, at).tolist() == DISCS.probability(BOX, 60).tolist()


def test_other_ways_to_build():
    chance = fc.Gaussian(TWO, [1, 2], [4, 12]).probability(BOX, 9)
    old = fc.Gaussian.from_distributions(TWO, [stats.norm(1, 2), stats.uniform(-4, 12)])
    new = fc.Gaussian.from_distributions(
        TWO, [stats.Normal(mu=1, sigma=2), stats.Uniform(a=-4, b=8)]
    )
    sampled = fc.Gaussian.from_samples(TWO, [[-1, 0], [1, 0], [3, 6]])
    for model in (old, new, sampled):
        assert model.probability(BOX, 9) == pytest.approx(chance)
    assert fc.Heading([0, 0], bearing=[0, -90], max_speed=2).center(1).tolist() == [[0, 1], [-1, 0]]


def test_models_pickle_and_keep_their_own_arrays():
    position = np.zeros((2, 2))
    model = fc.Gaussian(position, [1, 1], 1, cloak_radius=[0, 3])
    before = model.probability(BOX, 5)
    position += 1000
    assert pickle.loads(pickle.dumps(model)).probability(BOX, 5).tolist() == before.tolist()
    assert repr(model) == "<Gaussian: 2 objects, planar, 1 cloaked>"
    assert "2 objects" in repr(pickle.loads(pickle.dumps(model.region(5))))


@pytest.mark.parametrize("lonlat", [False, True])
def test_an_empty_fleet(lonlat):
    model = fc.Gaussian(np.empty((0, 2)), [0, 0], 1, lonlat=lonlat)
    assert model.count(BOX, 1).pmf.tolist() == [1]
    assert model.always_during(BOX, 0, 1).shape == model.covers([0, 0], 1).shape == (0,)
    assert model.region(1).outline(9).shape == (0, 9, 2)


def test_a_query_needs_little_memory_per_object():
    position = np.random.default_rng(0).uniform(-3000, 3000, (200_000, 2))
    model = fc.Gaussian(position, [1, 1], 100, cloak_radius=100)
    tracemalloc.start()
    model.count((0, 0, 900, 900), 60)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / len(model) < 200


def test_importing_waykin_does_not_load_scipy():
    script = "import sys, waykin; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
