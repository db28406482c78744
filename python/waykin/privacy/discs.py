"""Random discs, on the plane and on the globe."""

import math
import secrets
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count
from waykin.collection import sphere
from waykin.collection.fixes import EARTH_RADIUS, Fixes
from waykin.collection.spaces import space_of
from waykin.collection.sphere import Floats

Noise: TypeAlias = Callable[[int], Floats]
"""Draws that many numbers, uniform on [0, 1)."""

WHOLE_GLOBE = math.pi * EARTH_RADIUS
"""The radius of a disc that covers it."""

_NORTH_POLE = np.array([0.0, 0.0, 1.0])


class Discs(NamedTuple):
    centers: Floats
    radii: Floats


def noise_from(seed: int | None) -> Noise:
    """The operating system's noise, or with a seed, noise that can be repeated."""
    if seed is not None:
        return np.random.default_rng(as_count(seed, "seed", 0)).random
    # Not merely seeded from it: people who know their own positions see a generator's output.
    return lambda count: (np.frombuffer(secrets.token_bytes(8 * count), np.uint64) >> 11) / 2**53


def finest_radius(points: Floats, lonlat: bool) -> float:
    """Below this, rounding could swallow the noise and leave a centre on its position."""
    return 1e-3 if lonlat else 1024 * float(np.spacing(np.abs(points).max(initial=1e-100)))


def displaced(points: Floats, radii: Floats, draws: Floats, lonlat: bool) -> Floats:
    """A point uniform by area on the disc about each point, from two rows of uniform `draws`."""
    reach, bearing = np.sqrt(draws[0]), 2 * np.pi * draws[1]
    direction = np.stack([np.sin(bearing), np.cos(bearing)], axis=1)
    if not lonlat:
        moved: Floats = points + direction * (radii * reach)[:, None]
        return moved
    up = sphere.to_unit_vectors(points)
    north = sphere.tangent(up, _NORTH_POLE)
    heading = direction[:, :1] * np.cross(north, up) + direction[:, 1:] * north
    angle = 2 * np.arcsin(reach * np.sin(radii / (2 * EARTH_RADIUS)))[:, None]
    # Always [-180, 180]: a longitude of 180.001 would tell which side the position is on.
    return sphere.to_lonlat(up * np.cos(angle) + heading * np.sin(angle))


def around_groups(fixes: Fixes, labels: NDArray[np.int64], draws: Floats) -> Discs:
    """A disc for each label, from two rows of uniform `draws`.

    The centre is random, since from the members' mean all but one of them could solve for the
    last. A member may be on the rim until the disc is `widened`.
    """
    assert fixes.points is not None
    space = space_of(fixes)
    order = np.argsort(labels)
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    vectors = space.embed(fixes.points[order])

    def farthest_from(points: Floats) -> Floats:
        distances = space.distance(vectors, space.embed(points)[labels[order]])
        return np.maximum.reduceat(distances, starts)

    # The middle of the box, unlike the mean, is not drawn to whoever reports most often.
    middles = (np.minimum.reduceat(vectors, starts) + np.maximum.reduceat(vectors, starts)) / 2
    middles = sphere.to_lonlat(middles) if fixes.lonlat else middles
    spreads = farthest_from(middles)
    finest = finest_radius(fixes.points, fixes.lonlat)
    if (together := spreads < finest).any():
        spreads[together] = _to_next_position(fixes, middles[together], finest)
    centers = displaced(middles, spreads, draws, fixes.lonlat)
    return Discs(centers, np.maximum(farthest_from(centers), spreads))


def widened(discs: Discs, margins: Floats, lonlat: bool) -> Discs:
    """The discs with their radii multiplied, so that nobody is on a rim."""
    return Discs(
        discs.centers, np.minimum(discs.radii * margins, WHOLE_GLOBE if lonlat else np.inf)
    )


def _to_next_position(fixes: Fixes, spots: Floats, finest: float) -> Floats:
    """A size for groups whose members share one spot, which a disc of no size would publish."""
    from scipy.spatial import KDTree

    assert fixes.points is not None
    space = space_of(fixes)
    grain = finest / EARTH_RADIUS if fixes.lonlat else finest
    distinct = np.unique(np.rint(space.embed(fixes.points) / grain), axis=0)
    if len(distinct) == 1:
        raise ValueError(
            "all positions are the same, so a disc that fits them would give them away: "
            "use radius= instead of k="
        )
    grains = KDTree(distinct).query(space.embed(spots) / grain, k=[2])[0]
    sizes: Floats = np.ravel(grains).clip(1) * finest
    return sizes
