"""Benchmark input as plain arrays, from which each contender builds the form it likes best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import waykin as wk
from numpy.typing import NDArray
from waykin.geometry import METRES_PER_DEGREE

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Track:
    lonlat: Floats
    seconds: Floats
    places: NDArray[np.int64] | None = None

    def __len__(self) -> int:
        return len(self.seconds)

    def stretch(self, start: int, length: int) -> "Track":
        """Consecutive fixes, with their times counted from the first of them."""
        rows = slice(start, start + length)
        places = None if self.places is None else self.places[rows]
        return Track(self.lonlat[rows], self.seconds[rows] - self.seconds[start], places)


class Tracks:
    def __init__(self, tracks: list[Track]) -> None:
        self.tracks = tracks
        self.lonlat = [track.lonlat for track in tracks]
        self.seconds = [track.seconds for track in tracks]
        self.places = [track.places.tolist() for track in tracks if track.places is not None]

    def __str__(self) -> str:
        lengths = [len(track) for track in self.tracks]
        span = dict.fromkeys(f"{length:,}" for length in (min(lengths), max(lengths)))
        return f"{len(lengths):,} of {'-'.join(span)} fixes"

    @cached_property
    def metres(self) -> list[Floats]:
        """An equirectangular projection that is true to scale at the middle of the data."""
        middle = np.median(np.concatenate(self.lonlat), axis=0)
        scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(middle[1])), 1])
        return [(np.unwrap(points, period=360, axis=0) - middle) * scale for points in self.lonlat]

    def points(self, lonlat: bool = False) -> list[Floats]:
        return self.lonlat if lonlat else self.metres

    def collection(self, lonlat: bool = False) -> wk.Trajectories:
        points = self.points(lonlat)
        if not self.places:
            return wk.Trajectories.from_arrays(points, self.seconds, lonlat=lonlat)
        coords = dict(zip(np.concatenate(self.places), np.concatenate(points), strict=True))
        return wk.Trajectories.from_places(self.places, coords, times=self.seconds, lonlat=lonlat)
