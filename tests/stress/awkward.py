"""Seeded collections made to break kernels: ties, degenerate segments and the whole globe."""

import numpy as np
import waykin as wk

PLANAR = ["zigzag", "loiter", "line", "slant", "spike", "circle", "noisy"]
GLOBAL = ["globe", "pole", "equator", "anchored"]


def _points(shape, rng, n):
    steps = np.arange(n)
    match shape:
        case "zigzag":
            return np.c_[steps * 9 / n + rng.choice([0, 1, 3]) * (steps % 2), rng.normal(0, 0.1, n)]
        case "loiter":
            return (rng.normal(0, 3, (n, 2)) * (rng.random((n, 1)) < 4 / n)).cumsum(0) + rng.normal(
                0, rng.choice([0, 1e-9, 0.1]), (n, 2)
            )
        case "line":
            return np.c_[rng.integers(-2, 4, n).cumsum(), np.zeros(n)]
        case "slant":  # Collinear but for rounding.
            return rng.normal(0.3, 1, (n, 1)).cumsum(0) * [0.1, 0.7]
        case "spike":
            return rng.normal(0, 1, (n, 2)) * rng.choice([1, 1, 1, 1e6], (n, 1))
        case "circle":
            angles = rng.normal(9 / n, 0.5, n).cumsum()
            return np.c_[np.cos(angles), np.sin(angles)] * rng.choice([0, 1, 1, 2])
        case "noisy":
            along = np.sort(rng.uniform(0, 20, n))
            return np.c_[along, np.sin(along)] + rng.normal(0, 0.4, (n, 2))
        case "globe":
            return np.c_[rng.uniform(-180, 360, n), np.degrees(np.arcsin(rng.uniform(-1, 1, n)))]
        case "pole":
            return np.c_[rng.integers(-4, 5, n) * 45, 90 - rng.choice([0, 1e-4, 0.01, 3], n)]
        case "equator":
            return np.c_[rng.integers(-3, 4, n).cumsum() * 25 % 360, np.zeros(n)]
        case "anchored":
            return rng.normal([180, -70], 1e-5, (n, 2))


def awkward(shape, seed, count=6, longest=9, scale=1.0):
    """Trips with fractional times, jumps that take no time and long silences."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest + 1, count)
    points = [_points(shape, rng, n) * scale for n in lengths]
    steps = [0, 0, 0.125, 0.5, 1, 1, 2.75, 30]
    times = [rng.choice(steps, n).cumsum() * min(1, 2.0 ** -(longest // 100)) for n in lengths]
    places = [[tuple(point) for point in curve] for curve in points]
    coords = {place: place for string in places for place in string}
    return wk.Trajectories.from_places(places, coords, times=times, lonlat=shape in GLOBAL)
