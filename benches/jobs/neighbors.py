"""Nearest neighbours against the last release and as sets grow, and routes against their search."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import waykin as wk

from benches import data, ours
from benches.job import EQUAL, Contender, Data, Race, Target, takes_at_most
from benches.jobs import large_sets
from benches.jobs.deciding import FLIGHTS
from benches.jobs.large_sets import Source, commuters, fleet, shifted_taxis
from benches.released import released


def search(verb: Callable[..., Any]) -> Contender:
    return Contender("", lambda tracks: partial(verb, tracks.collection(), **ours.QUIET_AND_SERIAL))


def against_release(tracks: Data) -> Race:
    return Race(
        "DTW knn, k=10",
        tracks,
        search(partial(wk.knn, measure=wk.DTW(), k=10)),
        released("tuple(wk.knn(trips, wk.DTW(), 10, threads=1, progress=False))"),
        Target(3),
        EQUAL,
    )


def growth(measure: wk.Measure, source: Source) -> Race:
    knn = partial(large_sets.search, wk.knn, measure, 10)
    return Race(
        f"{type(measure).__name__} knn of ten times the trips",
        fleet(source, 5000),
        knn(),
        knn(share=10, name="a tenth of them"),
        takes_at_most(20),
    )


def routes(count: int) -> Race:
    options: dict[str, Any] = {"measure": wk.Frechet(), "radius": 300}
    return Race(
        "Fréchet routes within 300 m",
        fleet(commuters, count),
        search(partial(wk.routes, **options)),
        replace(search(partial(wk.within, **options, distances=False)), name="our within"),
        takes_at_most(1.5),
        slow=count >= 100_000,
    )


MEASURES = wk.Frechet(), wk.DTW(), wk.ERP(reference=(0, 0)), wk.SSPD(), wk.LCSS(100)
JOBS = [
    *map(against_release, (data.MANY_TAXIS, FLIGHTS, data.SHIPS, fleet(shifted_taxis, 3000))),
    *(growth(measure, source) for measure in MEASURES for source in (shifted_taxis, commuters)),
    *map(routes, (20_000, 100_000)),
]
