"""Searches that skip most of the matrix."""

from functools import partial
from typing import Any

import numpy as np
import waykin as wk
from numpy.typing import NDArray

from benches import data, ours, peers
from benches.job import EQUAL, Call, Contender, Race, beats_peer
from benches.tracks import Tracks


def within(radius: float) -> Contender:
    """Every track as a query, so that each pair is found from both sides, as CGAL finds it."""

    def prepare(tracks: Tracks) -> Call:
        trips = tracks.collection()
        search = partial(wk.within, queries=trips, **ours.QUIET_AND_SERIAL)
        return partial(search, trips, wk.Frechet(), radius)

    def sorted_rows(pairs: Any) -> NDArray[np.int64]:
        return np.column_stack([pairs.i, pairs.j])[np.lexsort([pairs.j, pairs.i])]

    return Contender("", prepare, sorted_rows)


def knn(measure: Any) -> Contender:
    return Contender(
        "", lambda tracks: partial(wk.knn, tracks.collection(), measure, 5, **ours.QUIET_AND_SERIAL)
    )


JOBS = [
    Race(
        f"{measure} knn, with useless bounds",
        tracks,
        knn(measure),
        ours.pdist(measure, name="our pdist"),
    )
    for measure, tracks in [(wk.DTW(), data.MANY_NOISY_COPIES), (wk.Edit(), data.FEW_PLACES)]
] + [
    Race(
        f"Fréchet within {radius:,} m",
        tracks,
        within(radius),
        peers.cgal_within(radius),
        beats_peer(3),
        EQUAL,
    )
    for tracks, radius in [(data.MANY_TAXIS, 500), (data.MANY_TAXIS, 1500), (data.SHIPS, 3000)]
]
