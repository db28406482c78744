"""The Fréchet distance where the walk at equal times, or the discrete distance, settles it."""

from itertools import combinations

import numpy as np
import pytest
import waykin as wk
from samples import expected, tolerance


def drives(seed, spread):
    """Winding drives with stops, jumps in place and uneven sampling, begun at different times."""
    rng = np.random.default_rng(seed)
    points, times = [], []
    for fixes in rng.integers(12, 36, 6):
        headings = rng.uniform(0, 7) + rng.normal(0, 0.6, fixes).cumsum()
        steps = rng.choice([0, 1, 1, 2], (fixes, 1)) * np.c_[np.cos(headings), np.sin(headings)]
        points.append(rng.normal(0, spread, 2) + steps.cumsum(axis=0))
        times.append(rng.integers(0, 9) + rng.choice([0, 1, 1, 1, 2, 7], fixes).cumsum())
    return wk.Trajectories.from_arrays(points, times)


@pytest.mark.parametrize("spread", [1, 15])
@pytest.mark.parametrize(
    "measure",
    [wk.Frechet(), *map(wk.Frechet, (0, 1.5, 6)), wk.Frechet(2, speed="varying")],
    ids=repr,
)
def test_equals_the_reference(measure, spread):
    trips = drives(spread, spread)
    plain = [expected(a, b, measure) for a, b in combinations(trips, 2)]
    assert wk.pdist(trips, measure) == pytest.approx(plain, **tolerance(trips, measure))


def test_a_long_stretch_on_which_equal_times_are_too_far_apart():
    along = np.arange(2000.0)
    road = np.c_[along, 0 * along]
    trips = wk.Trajectories.from_arrays([road, road], [along, along + 50])
    found = [wk.pdist(trips, wk.Frechet(window))[0] for window in (0, 20, 49.5, 50, 900)]
    assert found == pytest.approx([50, 30, 0.5, 0, 0])
