"""waykin's verbs as contenders, on one thread unless stated."""

from functools import partial
from typing import Any

import numpy as np
import waykin as wk

from benches.job import Call, Contender
from benches.tracks import Tracks

QUIET_AND_SERIAL: dict[str, Any] = {"threads": 1, "progress": False}


def pdist(measure: Any, *, lonlat: bool = False, threads: int = 1, name: str = "") -> Contender:
    """`name` is shown when this is the side that a job is measured against."""

    def prepare(tracks: Tracks) -> Call:
        trips = tracks.collection(lonlat)
        return partial(wk.pdist, trips, measure, threads=threads, progress=False)

    return Contender(name, prepare)


def query(measure: Any) -> Contender:
    """The first track against all of them."""

    def prepare(tracks: Tracks) -> Call:
        trips = tracks.collection()
        return partial(wk.cdist, trips[:1], trips, measure, **QUIET_AND_SERIAL)

    return Contender("", prepare)


def distance_of_arrays(measure: Any, *, lonlat: bool = False, order: Any = "C") -> Contender:
    def prepare(tracks: Tracks) -> Call:
        a, b = (np.array(points, order=order) for points in tracks.points(lonlat))
        call = partial(wk.distance, a, b, measure)
        return partial(call, lonlat=True) if lonlat else call

    return Contender("", prepare)


def on_pair(verb: Any, measure: Any, *, fixes: int | None = None, name: str = "") -> Contender:
    """`wk.distance` or `wk.match` on two timed tracks, or on only their first `fixes`."""

    def prepare(tracks: Tracks) -> Call:
        pair = Tracks([track.stretch(0, fixes or len(track)) for track in tracks.tracks])
        trips = pair.collection()
        return partial(verb, trips[0], trips[1], measure)

    return Contender(name, prepare)
