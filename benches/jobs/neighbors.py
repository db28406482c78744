"""Nearest neighbours against the last release, and routes against their own radius search."""

from dataclasses import replace
from functools import partial

import waykin as wk

from benches import data, ours
from benches.job import EQUAL, Contender, Race, Target, takes_at_most
from benches.jobs.deciding import FLIGHTS
from benches.jobs.large_sets import commuters, fleet
from benches.released import released


def search(verb: partial[object]) -> Contender:
    return Contender("", lambda tracks: partial(verb, tracks.collection(), **ours.QUIET_AND_SERIAL))


JOBS = [
    Race(
        "DTW knn, k=10",
        tracks,
        search(partial(wk.knn, measure=wk.DTW(), k=10)),
        released("tuple(wk.knn(trips, wk.DTW(), 10, threads=1, progress=False))"),
        Target(3),
        EQUAL,
    )
    for tracks in (data.MANY_TAXIS, FLIGHTS, data.SHIPS)
] + [
    Race(
        "Fréchet routes within 300 m",
        fleet(commuters, 100_000),
        search(partial(wk.routes, measure=wk.Frechet(), radius=300)),
        replace(
            search(partial(wk.within, measure=wk.Frechet(), radius=300, distances=False)),
            name="our within",
        ),
        takes_at_most(1.5),
        slow=True,
    )
]
