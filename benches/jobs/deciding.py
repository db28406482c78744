"""Radius searches that only decide, against CGAL's."""

import math
from functools import partial
from typing import Any

import numpy as np
import waykin as wk
from numpy.typing import NDArray

from benches import cgal, data, ours
from benches.job import EQUAL, Call, Contender, Race, Target
from benches.tracks import Tracks

FLIGHTS = data._subset("flights", data._flights, 500)
SHIPS = data._subset("ships of 200 fixes or more", data._ships, 300, fixes=(200, math.inf))


def radius_for(tracks: Tracks, share: float) -> float:
    """One that matches this share of the pairs, to 0.1%. Long tracks' matrix would take long."""
    trips = tracks.collection()
    index, wanted = wk.Index(trips, wk.Frechet()), share * math.comb(len(trips), 2)
    low, high = 1.0, 1e7
    while high > 1.001 * low:
        middle = math.sqrt(low * high)
        found = len(index.within(None, middle, distances=False, progress=False))
        low, high = (middle, high) if found < wanted else (low, middle)
    return high


def decide(share: float) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        search = partial(wk.within, distances=False, **ours.QUIET_AND_SERIAL)
        return partial(search, tracks.collection(), wk.Frechet(), radius_for(tracks, share))

    return Contender("", prepare, lambda pairs: np.column_stack([pairs.i, pairs.j]))


def neighbor_search(share: float) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        return partial(cgal.Curves(tracks.metres).within, radius_for(tracks, share))

    def each_once(table: Any) -> NDArray[np.int64]:
        return np.argwhere(np.triu(table, 1))

    return Contender("half of CGAL's Neighbor_search", prepare, each_once)


JOBS = [
    # CGAL meets each pair twice, so it does the job twice over.
    Race(
        f"Fréchet within, {share:.1%} of pairs",
        tracks,
        decide(share),
        neighbor_search(share),
        Target(4),
        EQUAL,
        their_share=2,
    )
    for tracks in (data.MANY_TAXIS, FLIGHTS, SHIPS)
    for share in (0.002, 0.02, 0.1)
]
