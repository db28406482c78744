"""Matrices of the Fréchet distances and DTW."""

from dataclasses import replace

import numpy as np
import waykin as wk

from benches import data, ours, peers
from benches.job import (
    CLOSE,
    EQUAL,
    NEVER_BELOW,
    WITHIN_1_MM,
    Call,
    Contender,
    Data,
    Race,
    Target,
    beats_peer,
)
from benches.tracks import Floats, Tracks


def on_fixes(tracks: Data, *, targets: bool = True) -> list[Race]:
    return [
        Race(
            name,
            tracks,
            ours.pdist(measure, lonlat=lonlat),
            peers.traj_dist_pdist(metric, lonlat=lonlat),
            beats_peer(times) if targets else None,
            CLOSE,
        )
        for name, measure, metric, lonlat, times in [
            ("DTW", wk.DTW(), "dtw", False, 12),
            ("DTW on lon/lat", wk.DTW(), "dtw", True, 40),
            ("Discrete Fréchet", wk.DiscreteFrechet(), "discret_frechet", False, 50),
        ]
    ]


def continuous(tracks: Data, times: float | None) -> list[Race]:
    """CGAL has no window, so it computes the same distance in all three jobs."""
    target = beats_peer(times) if times else None
    varying = wk.Frechet("5min", speed="varying")
    return [
        Race(name, tracks, ours.pdist(measure), peers.CGAL_PDIST, target, check)
        for name, measure, check in [
            ("Fréchet", wk.Frechet(), WITHIN_1_MM),
            ("Fréchet, 5 min window", wk.Frechet("5min"), NEVER_BELOW),
            ("Fréchet, 5 min window, varying speed", varying, NEVER_BELOW),
        ]
    ]


def least_windows(s: Floats, t: Floats) -> Floats:
    """For each pair of fixes, the narrowest window that lets DTW couple them."""

    def one_sided(s: Floats, t: Floats) -> Floats:
        padded = np.pad(t, 1, constant_values=(-np.inf, np.inf))
        return np.maximum(padded[:-2] - s[:, None], s[:, None] - padded[2:])

    return np.minimum(one_sided(s, t), one_sided(t, s).T).clip(min=0).ravel()


def dtw_on_a_tenth(tracks: Tracks) -> Call:
    windows = np.concatenate(list(map(least_windows, tracks.seconds, tracks.seconds[1:])))
    return ours.pdist(wk.DTW(float(np.quantile(windows, 0.1)))).prepare(tracks)


JOBS = [
    *on_fixes(data.SHIPS),
    *on_fixes(data.TAXIS),
    *continuous(data.SHIPS, 15),
    *continuous(data.TAXIS, 15),
    *continuous(data.FLIGHTS, 6),
    *continuous(data.STORMS, 6),
    *continuous(data.LONG_SHIPS, 4),
    *continuous(data.NOISY_COPIES, 4),
    *(replace(job, slow=True) for job in continuous(data.MANY_NOISY_COPIES, 4)),
    *(
        Race(
            "DTW, window of a tenth of the cells",
            tracks,
            Contender("", dtw_on_a_tenth),
            ours.pdist(wk.DTW(), name="our DTW with no window"),
            Target(3),
            NEVER_BELOW,
        )
        for tracks in (data.SHIPS, data.TAXIS)
    ),
    *(
        Race(
            f"{name}, two threads",
            data.MANY_TAXIS,
            ours.pdist(measure, threads=2),
            ours.pdist(measure, name="one thread"),
            Target(1.8),
            EQUAL,
        )
        for name, measure in [("DTW", wk.DTW()), ("Fréchet, 5 min window", wk.Frechet("5min"))]
    ),
]
