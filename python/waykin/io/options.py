"""What the caller says about a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

import numpy as np

from waykin.collection.clock import as_times

Columns = str | Sequence[str] | Literal[False] | None
"""One column, several that are read together, False for none, or None for the usual one."""


@dataclass(frozen=True)
class Options:
    """The options that `waykin.read` and `Trajectories.from_frame` share."""

    id: Columns = None
    time: Columns = None
    lon: str | None = None
    lat: str | None = None
    x: str | None = None
    y: str | None = None
    place: str | Literal[False] | None = None
    person: str | Literal[False] | None = None
    tz: str | tzinfo | None = None
    time_unit: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.day_first not in (None, True, False):
            raise TypeError(f"day_first= is True, False or None, not {self.day_first!r}")
        # Let a wrong zone or unit fail now, and not after a long read.
        as_times(np.empty(0), tz=self.tz, time_unit=self.time_unit)

    @property
    def names_position(self) -> bool:
        """Whether the caller said which columns hold the position."""
        return any(name is not None for name in (self.lon, self.lat, self.x, self.y))
