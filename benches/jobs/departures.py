"""One route with a departure every ten minutes, which a search must prune by time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import waykin as wk
from numpy.random import Generator

from benches import ours
from benches.job import Call, Contender, Data, Job, MemoryCap, Race, takes_at_most
from benches.tracks import Track, Tracks

TRIPS = 12_000


def _departures(rng: Generator) -> Tracks:
    along = np.linspace(0, 1, 20)
    route = np.column_stack([0.05 * along, 0.015 * np.sin(4 * along)])
    noisy = route + rng.normal(0, 1e-4, (TRIPS, *route.shape))
    return Tracks([Track(points, 600 * n + 1200 * along) for n, points in enumerate(noisy)])


def contender(verb: Callable[..., Any], ends: Any, wraps: bool, share: int = 1) -> Contender:
    """The first 1/`share` of the trips. If the day `wraps`, time shrinks so that all fit in one."""

    def prepare(tracks: Tracks) -> Call:
        pace = 144 / TRIPS if wraps else 1
        seconds = (np.array(tracks.seconds) * pace * 1e6).astype("M8[us]")
        trips = wk.Trajectories.from_arrays(tracks.metres, seconds)[: TRIPS // share]
        measure = wk.Frechet(2700 * pace, ends=ends)
        return partial(
            verb, trips.retime("day") if wraps else trips, measure, **ours.QUIET_AND_SERIAL
        )

    return Contender("" if share == 1 else "a tenth of the trips", prepare)


DEPARTURES = Data("departures on one route", _departures)
VERBS: dict[str, Callable[..., Any]] = {
    "within": partial(wk.within, radius=300),
    "knn": partial(wk.knn, k=10),
    "k_gather": partial(wk.k_gather, k=5),
}

JOBS: list[Job] = [
    Race(
        f"{name}, ends={ends}{', wrapping day' * wraps}",
        DEPARTURES,
        contender(verb, ends, wraps),
        contender(verb, ends, wraps, share=10),
        takes_at_most(15),
        slow=name == "k_gather",
    )
    for name, verb in VERBS.items()
    for ends, wraps in [("overlap", False), ("overlap", True), ("wait", False)]
]
# Ten times the trips should take at most twelve times the memory: compare each two rows.
JOBS += [
    MemoryCap(
        f"memory of {name}, ends=wait, {TRIPS // share:,} trips",
        DEPARTURES,
        contender(verb, "wait", wraps=False, share=share),
        megabytes=100,
        slow=True,
    )
    for name, verb in VERBS.items()
    for share in (10, 1)
]
