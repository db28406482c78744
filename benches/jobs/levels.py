"""Each kernel against itself on the baseline instruction set.

A kernel that is not inlined into its dispatch is still right, but far slower than the baseline.
"""

from typing import Any

import waykin as wk
from waykin import _core

from benches import data, ours
from benches.job import EQUAL, Call, Contender, Race, Target
from benches.jobs.sphere import MEASURES
from benches.tracks import Tracks


def at_baseline(contender: Contender) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        call = contender.prepare(tracks)

        def slowly() -> Any:
            level = wk.simd_level()
            _core.use_simd("baseline")
            try:
                return call()
            finally:
                _core.use_simd(level)

        return slowly

    return Contender("the baseline level", prepare)


KERNELS = [
    *((name, data.STORMS, ours.pdist(measure)) for name, measure in MEASURES.items()),
    *(
        (f"{name} on lon/lat", data.STORMS, ours.pdist(MEASURES[name], lonlat=True))
        for name in ("DTW", "SSPD")
    ),
    ("DTW, one long pair", data.TWO_ANIMALS, ours.distance_of_arrays(wk.DTW())),
    ("Edit", data.FEW_PLACES, ours.pdist(wk.Edit())),
]

JOBS = [
    Race(name, tracks, kernel, at_baseline(kernel), Target(1), EQUAL)
    for name, tracks, kernel in KERNELS
]
