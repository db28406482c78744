"""The forecasts' speed and memory targets. Exits with 1 if one is missed.

pip install fast-poibin
python -m benches.forecast [poisson_binomial cloaked_counts slow_queries memory fits maps]
"""

import sys
import tracemalloc
from functools import partial
from itertools import pairwise, product

import numpy as np
import shapely
import waykin as wk
from waykin import forecast as fc

from benches.released import ReleasedCall
from benches.timing import cpu_name, in_turns

CITY = 30_000
BOX = (13_000, 13_000, 16_000, 16_000)
CLOAK = 300


def fleets(count, cloak_radius):
    """Each kind of model, for cars spread evenly over a city."""
    rng = np.random.default_rng(0)
    position, velocity = rng.uniform(0, CITY, (count, 2)), rng.normal(0, 7, (count, 2))
    variance, speed = rng.uniform(5, 60, (count, 2)), rng.uniform(8, 25, count)
    cloak = {"cloak_radius": cloak_radius}
    return {
        "Gaussian, step 2 s": fc.Gaussian(position, velocity, variance, step=2, **cloak),
        "Gaussian, step 15 s": fc.Gaussian(position, velocity, variance, step=15, **cloak),
        "Momentum": fc.Momentum(position, velocity, variance[:, :1], tau=120, **cloak),
        "Linear": fc.Linear(position, velocity, **cloak),
        "Heading": fc.Heading(position, velocity, speed, **cloak),
        "Disc": fc.Disc(position, speed, **cloak),
    }


def poisson_binomial():
    from fast_poibin import PoiBin

    for count in (1_000, 100_000, 1_000_000):
        p = np.random.default_rng(0).random(count)
        calls = (lambda p=p: fc.poisson_binomial(p).pmf), (lambda p=p: PoiBin(p).pmf)
        np.testing.assert_allclose(*(call() for call in calls), atol=1e-9)
        ours, peer = (timing.seconds for timing in in_turns(*calls, budget=2))
        figure = f"{ours * 1e3:.3f} ms, {peer / ours:.1f}x as fast as fast-poibin (target 3x)"
        yield f"poisson_binomial of {count:,}", figure, peer >= 3 * ours


def cloaked_counts():
    exact, cloaked = fleets(100_000, 0), fleets(100_000, CLOAK)
    for name in exact:
        for at in (60, 600):
            calls = (partial(fleet[name].count, BOX, at) for fleet in (exact, cloaked))
            plain, hidden = (timing.seconds for timing in in_turns(*calls, budget=0.3))
            figure = f"{hidden * 1e3:.1f} ms, {hidden / plain:.1f}x the uncloaked (target 4x)"
            yield f"count of 100,000 cloaked, {name}, {at} s", figure, hidden <= 4 * plain


def slow_queries():
    """A cloaked query that falls off its fast path costs ten to a hundred times as much."""
    exact, cloaked = fleets(1000, 0), fleets(1000, CLOAK)
    gaussian = cloaked["Gaussian, step 15 s"]
    jobs = {
        "cloaked region, unequal axes to equal": (
            *(partial(model.region, 120) for model in (gaussian, cloaked["Momentum"])),
            10,
        ),
        "cloaked distance, equal axes to uncloaked unequal": (
            partial(cloaked["Momentum"].expected_distance, BOX[:2], 120),
            partial(exact["Gaussian, step 15 s"].expected_distance, BOX[:2], 120),
            2,
        ),
    }
    for job, (*calls, target) in jobs.items():
        ours, plain = (timing.seconds for timing in in_turns(*calls, budget=1))
        figure = f"{ours * 1e3:.1f} ms, {ours / plain:.1f}x (target {target}x)"
        yield job, figure, ours <= target * plain


def memory():
    for count in (100_000, 1_000_000):
        model = fleets(count, CLOAK)["Gaussian, step 15 s"]
        for query in (model.count, model.probability):
            tracemalloc.start()
            query(BOX, 600)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            figure = f"{peak / 1e6:.0f} MB of arrays (target 1,000 bytes an object)"
            yield f"{query.__name__} of {count:,} cloaked", figure, peak < 1000 * count


def drives(objects, fixes):
    """Cars that are all still under way, with a fix every 15 s."""
    rng = np.random.default_rng(0)
    velocity = rng.normal(0, 7, (objects, 1, 2)) + rng.normal(0, 0.5, (objects, fixes, 2)).cumsum(1)
    points = rng.uniform(0, CITY, (objects, 1, 2)) + 15 * velocity.cumsum(1)
    return points, np.tile(15.0 * np.arange(fixes), (objects, 1))


def fits():
    for objects, fixes in ((1000, 1000), (10_000, 100)):
        points, times = drives(objects, fixes)
        now = float(times.max())
        build = "trips = wk.Trajectories.from_arrays(points, times)"
        old = ReleasedCall(
            "len(wk.forecast.fit(trips, now=now))", build, points=points, times=times, now=now
        )
        new = partial(fc.fit, wk.Trajectories.from_arrays(points, times), now=now)
        ours, released = (timing.seconds for timing in in_turns(new, old, budget=2))
        figure = f"{ours:.2f} s, {ours / released:.2f}x 0.2.0's (target 1x)"
        yield f"fit of a million fixes, {objects:,} objects", figure, ours <= released
    histories = (wk.Trajectories.from_arrays(*drives(1000, fixes)) for fixes in (1000, 10_000))
    calls = (partial(fc.fit, trips, now=trips[0].times[-1]) for trips in histories)
    short, long = (timing.seconds for timing in in_turns(*calls, budget=2))
    yield "fit of ten times the history", f"{long / short:.1f}x (target 12x)", long <= 12 * short


def maps():
    model = fc.fit(wk.Trajectories.from_arrays(*drives(10_000, 100)), now=99 * 15)
    columns, rows = (pairwise(np.linspace(0, CITY, cuts + 1)) for cuts in (40, 25))
    grid = [(west, south, east, north) for (west, east), (south, north) in product(columns, rows)]
    seeds = shapely.multipoints(np.random.default_rng(0).uniform(0, CITY, (1000, 2)))
    cells = shapely.voronoi_polygons(seeds).geoms
    districts = list(shapely.intersection(cells, shapely.box(0, 0, CITY, CITY)))
    for name, zones in (("boxes", grid), ("polygons", districts)):
        calls = partial(model.counts, zones, 600), partial(model.count, zones[510], 600)
        every, one = (timing.seconds for timing in in_turns(*calls, budget=1))
        figure = f"{every:.2f} s, {every / one:.1f}x one zone (target 20x)"
        yield f"counts of 1,000 {name} for 10,000 objects", figure, every <= 20 * one


SECTIONS = (poisson_binomial, cloaked_counts, slow_queries, memory, fits, maps)

if __name__ == "__main__":
    print(cpu_name())
    all_met = True
    for section in (s for s in SECTIONS if s.__name__ in sys.argv or len(sys.argv) == 1):
        for job, figure, met in section():
            print(f"{'met ' if met else 'MISS'}  {job:<54}{figure}", flush=True)
            all_met &= met
    sys.exit(not all_met)
