"""The checked inputs of a search for encounters, which convoys are built from too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin import _core, _memory
from waykin._progress import Progress
from waykin.collection.arguments import (
    as_amount,
    duration_ticks,
    length_unit,
    need_points,
    need_times,
)
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.trajectories import Trajectories, fixes_of
from waykin.together.days import Timeline

_BYTES_PER_ENCOUNTER = 200
"""At the peak, while they are sorted and turned into columns."""

_BREAK_WITH_SPEED = 60
"""Seconds. The speeds of single steps are noisy, so a test of speed alone shreds a walk."""


class Terms(NamedTuple):
    """What counts as an encounter, with times in ticks."""

    radius: float
    min_speed: float
    min_duration: float
    max_break: float
    owners_are_sure: bool
    most: int


def as_terms(
    fixes: Fixes, radius: object, min_duration: object, min_speed: object, max_break: object
) -> Terms:
    """The users' options, checked."""
    unit = length_unit(fixes)
    speed = as_amount(min_speed, "min_speed", f"{unit} per second", zero=True)
    if max_break is None:
        max_break = _BREAK_WITH_SPEED if speed else 0
    return Terms(
        as_amount(radius, "radius", unit),
        speed / 1e6,
        duration_ticks(min_duration, "min_duration", fixes),
        duration_ticks(max_break, "max_break", fixes),
        owners_are_sure=True,
        most=_memory.available() // _BYTES_PER_ENCOUNTER,
    )


def timed_fixes(trips: object, name: str, verb: str) -> Fixes:
    """The fixes of a collection that has positions, and times that say who is where when."""
    if not isinstance(trips, Trajectories):
        raise TypeError(
            f"{name} must be a collection with times, not {type(trips).__name__}: make one with "
            "wk.read or wk.Trajectories.from_arrays, or select one trajectory as in trips[[0]]"
        )
    fixes = fixes_of(trips)
    need_points(fixes, verb)
    need_times(fixes, verb)
    if fixes.clock is Clock.UNIT:
        raise ValueError(
            f'after retime("unit") no two trajectories share a clock: call {verb} before it'
        )
    return fixes


def number_alike(*labels: NDArray[Any]) -> list[NDArray[np.int64]]:
    """A number for each label, which equal labels share across the arrays.

    A column that is numbers in Parquet is text in CSV, so beside text, numbers count as text.
    """
    if all(column.dtype == np.int64 for column in labels):
        return [np.ascontiguousarray(column) for column in labels]
    lists = [column.tolist() for column in labels]
    if any(names and all(isinstance(name, str) for name in names) for names in lists):
        lists = [list(map(str, names)) for names in lists]
    numbers: dict[Any, int] = {}
    return [
        np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        for names in lists
    ]


def owners_of(trips: Trajectories) -> NDArray[Any]:
    """Who made each trajectory, as far as is known."""
    return trips.sources if trips.persons is None else trips.persons


def as_side(
    line: Timeline, owners: NDArray[np.int64], threads: int | None
) -> tuple[_core.Curves, NDArray[np.bool_], NDArray[np.int64]]:
    """Tracks as Rust searches them. `owners` has a number for each row of the collection."""
    return line.fixes.to_curves(line.fixes.ticks(), threads), line.gaps, owners[line.rows]


@contextmanager
def searching(terms: Terms, remedy: str, progress: bool | None) -> Iterator[Callable[[int], None]]:
    """Show the progress of a search, and explain if it finds too much."""
    with Progress(1000, "‰", progress) as report:
        try:
            yield report
        except MemoryError:
            raise _memory.TooLargeError(
                f"radius={terms.radius:g} gives more than {terms.most:,} encounters, which is all "
                f"that {_memory.in_words(terms.most * _BYTES_PER_ENCOUNTER)} of free memory "
                f"holds: {remedy}, or search a shorter time with clip(start=, end=)"
            ) from None
