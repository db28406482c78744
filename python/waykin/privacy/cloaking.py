"""Replacing positions with discs."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin.collection.arguments import as_amount, length_unit
from waykin.collection.arrays import first_fault, to_floats
from waykin.collection.fixes import LARGEST_COORDINATE, Fixes
from waykin.collection.sphere import Floats
from waykin.collection.trajectories import Trajectories
from waykin.gather.inputs import as_people
from waykin.gather.solve import k_gather
from waykin.measures import DiscreteFrechet
from waykin.privacy.discs import (
    WHOLE_GLOBE,
    Discs,
    Noise,
    around_groups,
    displaced,
    finest_radius,
    noise_from,
    widened,
)
from waykin.privacy.keeping import kept_and_shared, kept_discs
from waykin.privacy.people import as_crowd

_MARGIN = 1.1, 1.6
"""A shared disc's rim is at least this many times as far out as its farthest member, at random."""


def cloak(
    positions: ArrayLike,
    *,
    radius: float | None = None,
    k: int | None = None,
    persons: Iterable[Hashable] | None = None,
    lonlat: bool = False,
    seed: int | None = None,
) -> tuple[Floats, Floats]:
    """The centre and radius of a disc to report in place of each position.

    Args:
        positions: Rows of x and y, or with `lonlat` of longitude and latitude, in order of time.
        radius: Give discs of this size, in metres with `lonlat`. A new disc is placed so that
            the position is uniform in it.
        k: Instead, give discs that at least `k` people share, with a random centre and margin.
        persons: Whose each row is. A person keeps their disc while inside it, and gets it back on
            returning. Without this, every row is taken to be a different person.
        seed: Makes the noise repeatable, and so removable by anyone who guesses the seed.
            By default it comes from the operating system.

    >>> import waykin as wk
    >>> day = [(0, 0), (9000, 0), (0, 0)]
    >>> centers, radii = wk.cloak(day, radius=500, persons=["ann"] * 3)
    >>> centers[0].tolist() == centers[2].tolist(), radii.tolist()
    (True, [500.0, 500.0, 500.0])
    """
    if (radius is None) == (k is None):
        raise ValueError("give either radius= (a disc's size) or k= (how many people share one)")
    fixes = _as_fixes(positions, as_flag(lonlat, "lonlat"))
    people = None if persons is None else as_people(persons, len(fixes.offsets) - 1, k=0)
    noise = noise_from(seed)
    if k is None:
        discs, chosen = _of_radius(fixes, radius, people, noise)
    else:
        discs, chosen = _shared(fixes, as_crowd(k), people, noise)
    return discs.centers[chosen], discs.radii[chosen]


def _as_fixes(positions: ArrayLike, lonlat: bool) -> Fixes:
    """A trajectory of one fix for each position."""
    points = to_floats(positions)
    if points is None:
        raise TypeError("positions must be an array of real numbers, with two in each row")
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(
            f"positions has shape {points.shape}, not (n, 2): give a row for each, as in [(x, y)]"
        )
    if fault := first_fault(points, lonlat):
        raise ValueError(f"position {fault[0]} {fault[1]}")
    return Fixes(np.arange(len(points) + 1), np.ascontiguousarray(points), lonlat)


def _of_radius(
    fixes: Fixes, radius: object, people: NDArray[np.int64] | None, noise: Noise
) -> tuple[Discs, NDArray[np.int64]]:
    assert fixes.points is not None
    size = as_amount(radius, "radius", length_unit(fixes))
    least = finest_radius(fixes.points, fixes.lonlat)
    most = WHOLE_GLOBE if fixes.lonlat else LARGEST_COORDINATE
    if not least <= size <= most:
        raise ValueError(
            f"radius must be from {least:.3g} to {most:.3g} {length_unit(fixes)} for these "
            f"positions, not {radius!r}"
        )
    rows = np.arange(len(fixes.points))
    radii = np.full(len(rows), size)
    draws = noise(2 * len(rows)).reshape(2, len(rows))
    discs = Discs(displaced(fixes.points, radii, draws, fixes.lonlat), radii)
    return discs, rows if people is None else kept_discs(fixes, people, discs, rows)


def _shared(
    fixes: Fixes, k: int, people: NDArray[np.int64] | None, noise: Noise
) -> tuple[Discs, NDArray[np.int64]]:
    spots = Trajectories(fixes, np.arange(len(fixes.offsets) - 1))
    groups = k_gather(spots, DiscreteFrechet(), k=k, persons=people)
    assert fixes.points is not None
    # Groups about one spot share a disc, since a disc for each would average out to that spot.
    labels = np.unique(fixes.points[groups.centers], axis=0, return_inverse=True)[1].ravel()
    labels = labels[groups.labels]
    draws = noise(3 * (int(labels.max()) + 1)).reshape(3, -1)
    tight, margins = around_groups(fixes, labels, draws[:2]), np.interp(draws[2], (0, 1), _MARGIN)
    if people is None:
        return widened(tight, margins, fixes.lonlat), labels
    return kept_and_shared(fixes, people, tight, margins, labels, k)
