"""Searches over tens of thousands to a million trips, and the matrix on disk."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import waykin as wk
from numpy.random import Generator

from benches import data, ours, peers
from benches.job import (
    EQUAL,
    Absent,
    Call,
    Contender,
    Data,
    Job,
    MemoryCap,
    Race,
    Target,
    beats_peer,
    takes_at_most,
)
from benches.jobs.search import within
from benches.tracks import Floats, Tracks

K = 10
SAMPLED = 100
"""One pair in this many stands for a pdist that would take minutes."""
SHIFT = 500
"""Metres, at most, along each axis. More copies make the city denser, not larger."""
BYTES_PER_FIX = 24

Source = Callable[[int, Generator], wk.Trajectories]


class Fleet(Tracks):
    """Planar tracks in a collection, since a million are too many to hold one by one."""

    def __init__(self, trips: wk.Trajectories) -> None:
        self.trips, self.seconds = trips, None

    def __str__(self) -> str:
        lengths = self.trips.lengths
        return f"{len(lengths):,} of {lengths.min():,}-{lengths.max():,} fixes"

    @cached_property
    def metres(self) -> list[Floats]:
        return [trip.points for trip in self.trips]

    def collection(self, lonlat: bool = False) -> wk.Trajectories:
        """A new one each time, so that no contender finds curves that another has prepared."""
        return wk.Trajectories(self.trips._fixes, self.trips.ids)


def shifted_taxis(count: int, rng: Generator) -> wk.Trajectories:
    real = data.MANY_TAXIS.draw(rng).collection()
    fixes = real._fixes.select(rng.integers(len(real), size=count))
    points = fixes.points + fixes.per_fix(rng.uniform(-SHIFT, SHIFT, (count, 2)))
    return wk.Trajectories(replace(fixes, points=points), np.arange(count))


def commuters(count: int, rng: Generator) -> wk.Trajectories:
    return wk.datasets.commuters(count, seed=int(rng.integers(2**31)))


def fleet(source: Source, count: int) -> Data:
    return Data(source.__name__.replace("_", " "), lambda rng: Fleet(source(count, rng)))


def fleet_of_fixes(source: Source, fixes: int) -> Data:
    """Just over this many fixes, so that the size of the collection is known beforehand."""

    def draw(rng: Generator) -> Fleet:
        trips = source(int(1.5 * fixes / source(200, rng).lengths.mean()), rng)
        return Fleet(trips[: int(np.searchsorted(trips.lengths.cumsum(), fixes)) + 1])

    return replace(fleet(source, 0), draw=draw)


def search(verb: Any, measure: Any, extent: float, *, share: int = 1, name: str = "") -> Contender:
    """`wk.knn` or `wk.within` among the first 1/`share` of the trips, index and all."""

    def prepare(tracks: Tracks) -> Call:
        trips = tracks.collection()
        trips = trips[: len(trips) // share]
        return partial(verb, trips, measure, extent, **ours.QUIET_AND_SERIAL)

    return Contender(name, prepare)


def knn_against_pdist(title: str, measure: Any, tracks: Data, speedup: float) -> Race:
    def rows_of(count: int) -> Any:
        return np.random.default_rng(0).choice(count, count // (2 * SAMPLED), replace=False)

    def sample(tracks: Tracks) -> Call:
        trips = tracks.collection()
        rows = trips[rows_of(len(trips))]
        return partial(wk.cdist, rows, trips, measure, **ours.QUIET_AND_SERIAL)

    return Race(
        f"{title} knn",
        tracks,
        replace(
            search(wk.knn, measure, K),
            answer=lambda found: found.distances[rows_of(len(found.distances))],
        ),
        Contender(
            f"our pdist, scaled from 1/{SAMPLED} of it",
            sample,
            lambda rows: np.sort(rows)[:, 1 : K + 1],
        ),
        Target(speedup),
        EQUAL,
        slow=True,
        their_share=1 / SAMPLED,
    )


def one_query(source: Source, count: int) -> Race:
    """The last trip is the query, and is not among those searched."""

    def by_index(tracks: Tracks) -> Call:
        trips = tracks.collection()
        index = wk.Index(trips[:-1], wk.Frechet())
        return partial(index.knn, trips[-1], K, **ours.QUIET_AND_SERIAL)

    def by_row(tracks: Tracks) -> Call:
        trips = tracks.collection()
        return partial(wk.cdist, trips[-1], trips[:-1], wk.Frechet(), **ours.QUIET_AND_SERIAL)

    return Race(
        "one Fréchet query on an Index",
        fleet(source, count + 1),
        Contender("", by_index, lambda found: found.distances),
        Contender("our cdist", by_row, lambda row: np.sort(row)[:, :K]),
        Target(100),
        EQUAL,
        slow=True,
    )


def _write_and_discard(trips: wk.Trajectories, measure: Any) -> None:
    with TemporaryDirectory() as folder:
        try:
            wk.pdist_to_zarr(trips, measure, folder, progress=False)
        except ImportError:
            raise Absent("needs `pip install zarr`") from None


def to_zarr(measure: Any) -> Contender:
    """On all cores, so that none is left idle for the writing."""
    return Contender("", lambda tracks: partial(_write_and_discard, tracks.collection(), measure))


def jobs_on(source: Source, scale: float = 1) -> list[Job]:
    """A `scale` below 1 is for trying the jobs out."""

    def of(count: int) -> Data:
        return fleet(source, int(count * scale))

    frechet, fixes = wk.Frechet(), int(5_000_000 * scale)
    speedups = [("Fréchet", frechet, 30), ("discrete Fréchet", wk.DiscreteFrechet(), 30)]
    return [
        *(
            knn_against_pdist(title, measure, of(20_000), speedup)
            for title, measure, speedup in [*speedups, ("DTW", wk.DTW(), 5)]
        ),
        Race(
            "Fréchet knn of ten times the trips",
            of(200_000),
            search(wk.knn, frechet, K),
            search(wk.knn, frechet, K, share=10, name="a tenth of them"),
            takes_at_most(20),
            slow=True,
        ),
        one_query(source, int(1_000_000 * scale)),
        Race(
            "Fréchet within 300 m",
            of(5000),
            within(300),
            peers.cgal_within(300),
            beats_peer(3),
            EQUAL,
        ),
        *(
            MemoryCap(
                f"memory of Fréchet {verb.__name__}, results included",
                fleet_of_fixes(source, fixes),
                search(verb, frechet, extent),
                3 * BYTES_PER_FIX * fixes / 1e6,
                slow=True,
            )
            for verb, extent in [(wk.knn, K), (wk.within, 50)]
        ),
        *(
            Race(
                f"{title} pdist_to_zarr, all cores",
                of(count),
                to_zarr(measure),
                ours.pdist(measure, threads=-1, name="our pdist"),
                takes_at_most(1.3),
                slow=True,
            )
            for title, measure, count in [("DTW", wk.DTW(), 5000), ("Fréchet", frechet, 3000)]
        ),
        *(
            # One cap for matrices of 36 and 576 MB.
            MemoryCap("memory of pdist_to_zarr", of(count), to_zarr(wk.DTW()), 100, slow=True)
            for count in (3000, 12_000)
        ),
    ]


JOBS = [*jobs_on(shifted_taxis), *jobs_on(commuters)]
