"""Stops in simulated phone logs, beside a fixed anchor: python -m benches.phones

Each person walks or drives between stays whose times are known. Fixes are noisy, one in 200 is
wild, and during half of the long stays the phone is silent.
"""

import numpy as np
import waykin as wk
from numpy.random import Generator

from benches.tracks import Floats

RADIUS, MIN_DURATION = 100, 300


def phone_logs(
    people: int, stays: int, rng: Generator, every: float = 30, noise: float = 15
) -> tuple[wk.Trajectories, Floats]:
    """Planar logs, and the start and end of each person's stays."""
    points, times, planted = [], [], []
    for _ in range(people):
        lengths = np.exp(rng.uniform(np.log(400), np.log(30_000), stays))
        speeds = rng.choice([0.7, 1.4, 12], stays)
        travel, heading = rng.uniform(500, 1500, stays), rng.uniform(0, 2 * np.pi, stays)
        hops = (speeds * travel)[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        ends = np.cumsum(travel + lengths)
        spans = np.column_stack([ends - lengths, ends])
        heard = np.cumsum(rng.uniform(0.5, 1.5, int(ends[-1] / every)) * every) + spans[0, 0]
        stay = np.searchsorted(ends, heard).clip(max=stays - 1)
        silent = (lengths > 1800) & (rng.random(stays) < 0.5)
        indoors = (spans[stay, 0] + every < heard) & (heard < ends[stay] - every)
        heard = heard[~(silent[stay] & indoors)]
        places = hops.cumsum(0).repeat(2, axis=0)
        path = np.column_stack([np.interp(heard, spans.ravel(), axis) for axis in places.T])
        errors = np.where(rng.random((len(heard), 1)) < 0.005, 1000, noise)
        points.append(path + rng.normal(0, errors, path.shape))
        times.append(heard)
        planted.append(spans)
    return wk.Trajectories.from_arrays(points, times), np.array(planted)


def anchored(trip: wk.Trajectory) -> Floats:
    """The usual rule: a stop lasts while fixes are within the radius of its first."""
    points, times, spans, anchor = trip.points @ (1, 1j), trip.times, [], 0
    for fix in range(1, len(times) + 1):
        if fix == len(times) or abs(points[fix] - points[anchor]) > RADIUS:
            if times[fix - 1] - times[anchor] >= MIN_DURATION:
                spans.append((times[anchor], times[fix - 1]))
            anchor = fix
    return np.reshape(spans, (-1, 2))


def scores(found: list[Floats], planted: Floats) -> list[str]:
    whole, false, errors = 0, 0, []
    for spans, stays in zip(found, planted, strict=True):
        overlap = (spans[:, None, 0] < stays[:, 1]) & (stays[:, 0] < spans[:, None, 1])
        once = overlap.sum(0) == 1
        whole, false = whole + once.sum(), false + (~overlap.any(1)).sum()
        errors.append(abs(spans[overlap.argmax(0)] - stays)[once])
    error = np.median(np.concatenate(errors))
    return [f"{whole / planted[..., 0].size:.1%}", str(false), f"{error:.0f} s"]


if __name__ == "__main__":
    print("| Fix every | Noise | Rule | Stays found whole | False stops | Error of an end |")
    print("|---" * 6 + "|")
    for every, noise in (5, 5), (30, 15), (30, 30), (120, 15):
        log, planted = phone_logs(25, 40, np.random.default_rng(0), every, noise)
        stops = log.stops(RADIUS, MIN_DURATION)
        ours = [np.column_stack([stops.start, stops.end])[stops.i == i] for i in range(len(log))]
        for rule, found in {"`stops`": ours, "anchored": list(map(anchored, log))}.items():
            print("|", " | ".join([f"{every} s", f"{noise} m", rule, *scores(found, planted)]), "|")
