"""What the caller says about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any, Literal

import numpy as np

from waykin.times import Times, to_stored

Columns = str | Sequence[str] | Literal[False] | None
"""One column, several that are read together, False for none, or None for the usual one."""

_AXES = "lon", "lat", "x", "y"


@dataclass(frozen=True)
class Options:
    """The options of `waykin.read`, most of which `Trajectories.from_frame` shares."""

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
    time_format: str | None = None
    keep: bool | str | Sequence[str] = True
    columns: Sequence[str] | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.day_first not in (None, True, False):
            raise TypeError(f"day_first= is True, False or None, not {self.day_first!r}")
        if not (isinstance(self.keep, bool | str) or _are_names(self.keep)):
            raise TypeError(f"keep= is True, False or a list of columns' names, not {self.keep!r}")
        if not (self.columns is None or _are_names(self.columns)):
            raise TypeError('columns= takes a list of names, such as ["id", "time", "lon", "lat"]')
        if self.time_format is not None and "%" not in str(self.time_format):
            raise ValueError(f'time_format= is like "%d/%m/%Y %H:%M:%S", not {self.time_format!r}')
        if self.time_format and self.time_unit:
            raise ValueError("give time_format= for dates, or time_unit= for counts, but not both")
        # Let a wrong zone or unit fail now, and not after a long read.
        to_stored(Times(np.empty(0)), self.tz, self.time_unit)

    @property
    def names_position(self) -> bool:
        """Whether the caller said which columns hold the position."""
        return any(getattr(self, axis) is not None for axis in _AXES)

    @property
    def kept_names(self) -> list[str]:
        """The columns that `keep` asks for by name."""
        if isinstance(self.keep, bool):
            return []
        return [self.keep] if isinstance(self.keep, str) else list(self.keep)

    def with_defaults(self, defaults: Mapping[str, Any]) -> "Options":
        """These options, with what a format settles wherever the caller said nothing."""
        is_planar = self.x is not None or self.y is not None
        unsaid = {
            name: value
            for name, value in defaults.items()
            if getattr(self, name) is None and not (is_planar and name in _AXES)
        }
        return replace(self, **unsaid)


def _are_names(names: Any) -> bool:
    is_list = hasattr(names, "__len__") and not isinstance(names, str)
    return is_list and all(isinstance(name, str) for name in names)
