"""The columnar storage behind one trajectory or a million."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS = 6_371_008.8
"""Metres."""

LARGEST_COORDINATE = 1e100
"""Beyond this, sums of squared distances could overflow."""


class Clock(Enum):
    """What the times of a collection mean. The values read well in a message."""

    ZONED = "instants with a time zone"
    UNZONED = "instants without a time zone"
    SECONDS = "plain seconds"
    START = "seconds since each trip's start"
    DAY = "seconds since each trip's day began"
    UNIT = "fractions of each trip"


@dataclass(frozen=True, eq=False)
class Fixes:
    """Checked, read-only, C-ordered columns with a row per fix.

    Trajectory k owns rows ``offsets[k]:offsets[k + 1]``: at least one, in order of time.
    """

    offsets: NDArray[np.int64]
    points: NDArray[np.float64] | None = None
    """Finite, of shape (n, 2) or (n, 3). With `lonlat`, degrees of longitude and latitude."""
    lonlat: bool = False
    times: NDArray[Any] | None = None
    """``datetime64[us]`` for instants (in UTC if zoned), else finite ``float64``."""
    clock: Clock | None = None
    places: NDArray[np.int32] | None = None
    """Indices into `place_labels`."""
    place_labels: NDArray[Any] | None = None

    def ticks(self) -> NDArray[np.float64]:
        """The times in millionths of their unit; see `to_ticks`."""
        assert self.times is not None
        if self.times.dtype.kind == "M":
            return self.times.view(np.int64).astype(np.float64)
        return to_ticks(self.times)


def to_ticks(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Microseconds, whole wherever the seconds were written with up to six decimals.

    Whole numbers add exactly, so that 0.7 s and 0.8 s are within a window of 0.1 s.
    """
    ticks = seconds * 1e6
    whole = np.rint(ticks)
    return np.where(whole / 1e6 == seconds, whole, ticks)
