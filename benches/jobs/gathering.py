"""k-gather on sets too large for a matrix."""

from functools import partial

import waykin as wk

from benches import ours
from benches.job import Call, Contender, Job, MemoryCap, Race, takes_at_most
from benches.jobs.large_sets import Source, commuters, fleet, search, shifted_taxis
from benches.tracks import Tracks

TRIPS = 100_000


def gather(*, share: int = 1, name: str = "") -> Contender:
    """Groups of ten among the first 1/`share` of the trips."""

    def prepare(tracks: Tracks) -> Call:
        trips = tracks.collection()
        trips = trips[: len(trips) // share]
        return partial(wk.k_gather, trips, wk.Frechet(), k=10, **ours.QUIET_AND_SERIAL)

    return Contender(name, prepare)


def jobs_on(source: Source) -> list[Job]:
    trips, name = fleet(source, TRIPS), "Fréchet k_gather, k=10"
    neighbors = search(wk.knn, wk.Frechet(), 30, name="our knn, k=30")
    return [
        Race(name, trips, gather(), neighbors, takes_at_most(5), slow=True),
        Race(name, trips, gather(), gather(share=4, name="a quarter of the trips"), slow=True),
        MemoryCap(f"memory of {name}", trips, gather(), 2000, slow=True),
    ]


JOBS = [*jobs_on(shifted_taxis), *jobs_on(commuters)]
