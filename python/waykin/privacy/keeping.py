"""Letting people keep the discs that they have been given."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import BATCH, EARTH_RADIUS, Fixes
from waykin.collection.spaces import space_of
from waykin.collection.sphere import Floats
from waykin.privacy.discs import Discs, widened
from waykin.privacy.people import people_in_groups

_CANDIDATES = 16
"""How many of the nearest discs are tried for a position whose own is withdrawn."""

Vector = list[float]
Disc = tuple[int, Vector, float]
"""Its number, its centre and the straight distance from there to its rim."""


class _Memory:
    """One person's discs, filed on a grid for each size, so that a search reads few of them."""

    def __init__(self) -> None:
        self._grids: dict[float, dict[tuple[int, ...], list[Disc]]] = {}

    def add(self, disc: Disc) -> None:
        _, center, reach = disc
        side = 2.0 ** math.ceil(math.log2(8 * reach))
        grid = self._grids.setdefault(side, defaultdict(list))
        spans = [{int((x - reach) // side), int((x + reach) // side)} for x in center]
        for cell in product(*spans):
            grid[cell].append(disc)

    def around(self, point: Vector) -> Disc | None:
        """A disc that holds `point`, if there is one."""
        for side, grid in self._grids.items():
            for disc in grid.get(tuple([int(x // side) for x in point]), ()):
                if math.dist(point, disc[1]) <= disc[2]:
                    return disc
        return None


def kept_discs(
    fixes: Fixes, people: NDArray[np.int64], discs: Discs, offered: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The disc of each row: the person's last if it holds them, or an older, or the one `offered`.

    Each choice depends on the one before, so this goes row by row.
    """
    assert fixes.points is not None
    space = space_of(fixes)
    vectors, centers = space.embed(fixes.points), space.embed(discs.centers)
    reaches = 2 * np.sin(discs.radii / (2 * EARTH_RADIUS)) if fixes.lonlat else discs.radii
    order = np.argsort(people, kind="stable")

    def choices() -> Iterator[int]:
        previous, memory, disc = -1, _Memory(), None
        for rows in np.split(order, range(BATCH, len(order), BATCH)):
            columns = people[rows].tolist(), vectors[rows].tolist(), offered[rows].tolist()
            for person, point, offer in zip(*columns, strict=True):
                if person != previous:
                    previous, memory, disc = person, _Memory(), None
                if disc is None or math.dist(point, disc[1]) > disc[2]:
                    disc = memory.around(point)
                if disc is None:
                    disc = offer, centers[offer].tolist(), reaches.item(offer)
                    memory.add(disc)
                yield disc[0]

    kept = np.empty_like(offered)
    kept[order] = np.fromiter(choices(), np.int64, len(order))
    return kept


def kept_and_shared(
    fixes: Fixes,
    people: NDArray[np.int64],
    tight: Discs,
    margins: Floats,
    labels: NDArray[np.int64],
    k: int,
) -> tuple[Discs, NDArray[np.int64]]:
    """Widened discs and the disc of each row, such that `k` people report every disc in use.

    People who keep an older disc can leave a newer one short of `k`. The shortest are withdrawn,
    their rows go to the discs that must grow least to hold them, and everyone chooses again.
    """
    from scipy.spatial import KDTree

    assert fixes.points is not None
    space = space_of(fixes)
    vectors, centers = space.embed(fixes.points), space.embed(tight.centers)
    offered, radii, live = labels.copy(), tight.radii.copy(), np.ones(len(centers), bool)
    while True:
        discs = widened(Discs(tight.centers, radii), margins, fixes.lonlat)
        chosen = kept_discs(fixes, people, discs, offered)
        sizes = people_in_groups(chosen, people)
        short = np.flatnonzero((sizes > 0) & (sizes < k))
        if not len(short):
            return discs, chosen
        # Only half, since their rows may fill the rest. A last disc has everybody, so this ends.
        shortest = short[np.argsort(sizes[short], kind="stable")[: (len(short) + 1) // 2]]
        live[shortest] = False
        rows, left = np.flatnonzero(~live[offered]), np.flatnonzero(live)
        ranks = np.arange(min(_CANDIDATES, len(left))) + 1
        near = left[KDTree(centers[left]).query(vectors[rows], k=ranks)[1]]
        distances = space.distance(vectors[rows, None], centers[near])
        best = np.arange(len(rows)), (distances - radii[near]).clip(0).argmin(axis=1)
        offered[rows] = near[best]
        np.maximum.at(radii, near[best], distances[best])
