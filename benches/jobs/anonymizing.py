"""Publishing a large set, beside gathering it."""

from functools import partial

import waykin as wk

from benches import ours
from benches.job import Call, Contender, Race, takes_at_most
from benches.jobs.gathering import TRIPS, gather
from benches.jobs.large_sets import commuters, fleet, shifted_taxis
from benches.tracks import Tracks


def anonymize(tracks: Tracks) -> Call:
    options = {"k": 10, "cell": 250, "ids_are_persons": True, **ours.QUIET_AND_SERIAL}
    return partial(wk.anonymize, tracks.collection(), wk.Frechet(), **options)


JOBS = [
    Race(
        "Fréchet anonymize, k=10",
        fleet(source, TRIPS),
        Contender("", anonymize),
        gather(name="our k_gather"),
        takes_at_most(2),
        slow=True,
    )
    for source in (shifted_taxis, commuters)
]
