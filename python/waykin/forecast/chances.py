"""Which objects of a fleet may be in each of many zones, and their chances: exact, or sampled."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from waykin.forecast.fleet import OBJECTS_AT_ONCE, Fleet, batches_with_progress
from waykin.forecast.maths import boxes, ground
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import Floats, Rows
from waykin.forecast.zones import Zone, members

_MOST_EXACT_WORK, _LEAST_DRAWS, _DRAWS_AT_ONCE = 500, 64, 2**19


def chances_in(
    zones: list[Zone], fleet: Fleet, elapsed: Floats, *, may_sample: bool = False
) -> list[tuple[Rows, Floats]]:
    """For each zone, the objects that may be in it, and their chances.

    Nothing depends on the other zones, so that `count` and `counts` agree.
    """
    is_sampled = [may_sample and zone.edges * len(fleet) > _MOST_EXACT_WORK for zone in zones]
    draws = max(_LEAST_DRAWS, _DRAWS_AT_ONCE // max(len(fleet), 1))
    found: list[list[tuple[Rows, Floats]]] = [[] for _ in zones]
    size = OBJECTS_AT_ONCE // 2 if may_sample else OBJECTS_AT_ONCE
    for batch in batches_with_progress(len(fleet), size):
        part = fleet._take(batch)
        part._refuse_poles(zones, elapsed[batch])
        law = part._law(elapsed[batch])
        center, extent = part._place(law), law.extent()
        drawn = _sampled([*compress(zones, is_sampled)], law, center, draws, batch.start)
        for zone, sample, parts in zip(zones, is_sampled, found, strict=True):
            rows, chances = next(drawn) if sample else _exact(zone, law, center, extent)
            parts.append((rows + batch.start, chances))
    return [(np.hstack([p[0] for p in parts]), np.hstack([p[1] for p in parts])) for parts in found]


def _exact(zone: Zone, law: Law, center: Floats, extent: Floats) -> tuple[Rows, Floats]:
    chances = np.zeros(len(law.cloak))
    for image in zone.images():
        near = np.flatnonzero(~boxes.misses(*image.seen_from(center), extent))
        chances[near] += image.chance(law.take(near), center.take(near, axis=1))
    rows = np.flatnonzero(chances > 0)
    return rows, np.minimum(chances[rows], 1)


def _sampled(
    zones: list[Zone], law: Law, center: Floats, draws: int, seed: int
) -> Iterator[tuple[Rows, Floats]]:
    lonlat, center = zones[0].lonlat, center[:, None]
    offsets = law.sample(draws, np.random.default_rng(seed))
    points = ground.wrapped(center + offsets / ground.scale_at(center, lonlat), lonlat)
    for inside in members(zones, points.reshape(len(points), -1)):
        rows, hits = np.unique(inside % len(law.cloak), return_counts=True)
        yield rows, hits / draws
