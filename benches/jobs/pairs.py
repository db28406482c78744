"""One pair or one query at a time, from ten fixes to a million."""

from collections.abc import Iterator
from typing import Any

import waykin as wk

from benches import data, ours, peers
from benches.job import CLOSE, WITHIN_1_MM, Job, MemoryCap, Race, beats_peer, takes_at_most

BYTES_PER_FIX = 150
"""A cap of our own choosing: about six times what a collection takes."""


def against_traj_dist(name: str, measure: Any, metric: str) -> Iterator[Job]:
    pair = ours.distance_of_arrays(measure), peers.traj_dist_pair(metric)
    query = ours.query(measure), peers.traj_dist_query(metric)
    yield Race(f"{name}, one tiny pair", data.TWO_TINY, *pair, takes_at_most(3), CLOSE)
    yield Race(f"{name}, one long pair", data.TWO_ANIMALS, *pair, beats_peer(8), CLOSE)
    yield Race(f"{name}, one query", data.MANY_TAXIS, *query, beats_peer(8), CLOSE)


def on_huge_pairs(name: str, kind: Any) -> Iterator[Job]:
    million = data.two_walks(1_000_000)
    whole = ours.on_pair(wk.distance, kind("10s"))
    tenth = ours.on_pair(wk.distance, kind("10s"), fixes=100_000, name="a tenth of the length")
    yield Race(f"{name}, 10 s window", million, whole, tenth, takes_at_most(13))
    # Linear memory: the same bytes per fix, whatever the length and the window.
    for fixes, window in [(100_000, "10s"), (1_000_000, "10s"), (1_000_000, "1min")]:
        pair, megabytes = ours.on_pair(wk.distance, kind(window)), 2 * fixes * BYTES_PER_FIX / 1e6
        yield MemoryCap(f"{name}, {window} window, memory", data.two_walks(fixes), pair, megabytes)
    for label, measure in [(f"{name}, 1 min window", kind("1min")), (name, kind())]:
        match, slow = ours.on_pair(wk.match, measure), label == name
        yield MemoryCap(f"{label}, memory of match", data.two_walks(100_000), match, 1000, slow)


JOBS = [
    *against_traj_dist("DTW", wk.DTW(), "dtw"),
    *against_traj_dist("Discrete Fréchet", wk.DiscreteFrechet(), "discret_frechet"),
    *(
        Race(
            f"DTW, one tiny pair {form}",
            data.TWO_TINY,
            ours.distance_of_arrays(wk.DTW(), lonlat=lonlat, order=order),
            peers.traj_dist_pair("dtw", lonlat=lonlat),
            takes_at_most(3),
            CLOSE,
        )
        for form, lonlat, order in [("on lon/lat", True, "C"), ("in Fortran order", False, "F")]
    ),
    Race(
        "DTW, match of one long pair",
        data.TWO_ANIMALS,
        ours.on_pair(wk.match, wk.DTW()),
        ours.on_pair(wk.distance, wk.DTW(), name="our distance"),
    ),
    *(
        Race(
            "Fréchet, one long pair",
            tracks,
            ours.distance_of_arrays(wk.Frechet()),
            peers.CGAL_PAIR,
            beats_peer(4),
            WITHIN_1_MM,
        )
        for tracks in (data.TWO_ANIMALS, data.two_walks(10_000))
    ),
    *on_huge_pairs("DTW", wk.DTW),
    *on_huge_pairs("Discrete Fréchet", wk.DiscreteFrechet),
    *on_huge_pairs("Fréchet", wk.Frechet),
]
