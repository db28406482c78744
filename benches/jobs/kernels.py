"""Single precision and the exact Fréchet distance against 0.2.0, and what a window costs."""

from functools import partial
from typing import Any

import numpy as np
import waykin as wk

from benches import data, ours
from benches.job import (
    EQUAL,
    NEVER_BELOW,
    Call,
    Check,
    Contender,
    Data,
    Race,
    Target,
    takes_at_most,
)
from benches.jobs.curves import least_windows
from benches.released import released
from benches.tracks import Tracks

NEARLY = Check("within 1e-4", lambda ours, theirs: np.allclose(ours, theirs, 1e-4, 1))
# Of critical values that only rounding tells apart, `Frechet` may give another than 0.2.0 did.
LAST_DIGITS = Check("within 1e-12", lambda ours, theirs: np.allclose(ours, theirs, 1e-12, 0))


def against_released(
    measure: Any, tracks: Data, times: float | None, *, single: bool = False, lonlat: bool = False
) -> Race:
    def prepare(tracks: Tracks) -> Call:
        options = {"precision": "single" if single else "double", **ours.QUIET_AND_SERIAL}
        return partial(wk.pdist, tracks.collection(lonlat), measure, **options)

    return Race(
        f"{measure!r}{' on lon/lat' * lonlat}, {'single precision' if single else 'exact'}",
        tracks,
        Contender("", prepare),
        released(f"wk.pdist(trips, wk.{measure!r}, threads=1, progress=False)", lonlat=lonlat),
        Target(times) if times else None,
        NEARLY if single else LAST_DIGITS if measure == wk.Frechet() else EQUAL,
    )


def windowed(kind: Any, share: float, tracks: Tracks) -> Call:
    windows = np.concatenate(list(map(least_windows, tracks.seconds, tracks.seconds[1:])))
    return ours.pdist(kind(float(np.quantile(windows, share)))).prepare(tracks)


SINGLE = [
    (wk.DTW(), 3),
    (wk.DiscreteFrechet(), 1.8),
    (wk.ERP((0, 0)), 1.7),
    (wk.EDR(100), 1.7),
    (wk.LCSS(100), 1.7),
    (wk.MetricEdit("insert_first"), 1.7),
    (wk.Frechet(), 1.7),
    (wk.Hausdorff(), 1.7),
    (wk.SSPD(), 1.7),
    (wk.MetricEdit("any"), 1.7),
]

JOBS = [
    *(against_released(measure, data.TAXIS, times, single=True) for measure, times in SINGLE),
    *(against_released(measure, data.SHIPS, times, single=True) for measure, times in SINGLE[:2]),
    *(against_released(measure, data.SHIPS, times, single=True) for measure, times in SINGLE[6:9]),
    against_released(wk.DTW(), data.LONG_SHIPS, 3, single=True),
    against_released(wk.DTW(), data.TAXIS, 2.5, single=True, lonlat=True),
    against_released(wk.Frechet(120, ends="wait"), data.FLIGHTS, 3),
    against_released(wk.Frechet(120, ends="wait"), data.TAXIS, 2),
    against_released(wk.Frechet(300, ends="wait"), data.SHIPS, 2),
    against_released(wk.Frechet(), data.TAXIS, 2),
    against_released(wk.DiscreteFrechet(), data.TAXIS, None),
    *(
        Race(
            f"{kind.__name__}, window of 40% of the cells",
            tracks,
            Contender("", partial(windowed, kind, 0.4)),
            ours.pdist(kind(), name="no window"),
            Target(1),
            NEVER_BELOW,
        )
        for kind in (wk.DTW, wk.DiscreteFrechet)
        for tracks in (data.TAXIS, data.SHIPS)
    ),
    Race(
        "Fréchet, 30 s window, ten times the fixes",
        data.two_walks(300_000),
        ours.on_pair(wk.distance, wk.Frechet(30)),
        ours.on_pair(wk.distance, wk.Frechet(30), fixes=30_000, name="30,000 fixes"),
        takes_at_most(13),
    ),
]
