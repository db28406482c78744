"""The forecasts' speed and memory targets. Exits with 1 if one is missed.

pip install fast-poibin
python -m benches.forecast
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
from fast_poibin import PoiBin
from waykin import forecast as fc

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


if __name__ == "__main__":
    print(cpu_name())
    all_met = True
    for section in (poisson_binomial, cloaked_counts, slow_queries, memory):
        for job, figure, met in section():
            print(f"{'met ' if met else 'MISS'}  {job:<54}{figure}", flush=True)
            all_met &= met
    sys.exit(not all_met)
