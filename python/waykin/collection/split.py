"""Cutting trajectories between their fixes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_flag
from waykin.collection.arguments import duration_ticks, need_times, period_ticks
from waykin.collection.fixes import Fixes, offsets_of, ranges
from waykin.collection.gaps import find_gaps, inherit
from waykin.collection.kept import column_of
from waykin.collection.retime import day_start_ticks, local_ticks
from waykin.collection.stops import Stops
from waykin.columns import Column
from waykin.times.zones import DAY

Cuts = NDArray[np.bool_]
"""Whether each fix starts a piece."""

_FIRST_MONDAY = 4 * DAY


def split(
    fixes: Fixes,
    gap: object,
    periods: tuple[object, str | tzinfo | None, object] | None,
    by: str | Sequence[str] | None,
    stops: Stops | None,
    connect: object,
) -> tuple[Fixes, NDArray[np.int64]]:
    """The pieces, and the trajectory that each was cut from."""
    if gap is None and periods is None and by is None and stops is None:
        raise TypeError('split needs gap= or every=, such as gap="30min", or else by= or stops=')
    if as_flag(connect, "connect") and periods is None:
        raise TypeError("connect=True keeps the steps that every= cuts: give every= too")
    cuts, joints = fixes.is_first(), np.zeros(fixes.offsets[-1], bool)
    if gap is not None or stops is not None:
        cuts |= _at_gaps(fixes, gap)
    if by is not None:
        cuts |= _at_changes(fixes, by)
    if stops is not None:
        cuts |= _within_stops(fixes, stops)
    if periods is not None:
        new_period = _at_periods(fixes, *periods)
        if connect:
            joints = new_period & ~cuts & ~_at_gaps(fixes, gap)
        cuts |= new_period

    offsets = np.append(np.flatnonzero(cuts), len(cuts))
    starts, lengths = offsets[:-1], np.diff(offsets)
    if not connect and stops is None:
        return replace(fixes, offsets=offsets), fixes.owners_of(starts)
    lengths[:-1] += joints[starts[1:]]
    if stops is not None:
        starts, lengths = starts[lengths > 1], lengths[lengths > 1]
    rows = ranges(starts, lengths)
    return inherit(fixes.take(rows, offsets_of(lengths)), fixes, rows), fixes.owners_of(starts)


def _at_gaps(fixes: Fixes, gap: object) -> Cuts:
    """After each step longer than `gap`, or by default after each gap."""
    if gap is not None:
        need_times(fixes, "split(gap=)")
        duration_ticks(gap, "gap", fixes)  # So that an error names the argument as given.
    return find_gaps(fixes, gap, quiet=True)


def _at_periods(fixes: Fixes, every: object, tz: str | tzinfo | None, day_starts: object) -> Cuts:
    """After each multiple of `every` on the clock of `tz`."""
    times = need_times(fixes, "split(every=)")
    period, origin = period_ticks(every, "every", fixes), day_start_ticks(day_starts)
    if period % (7 * DAY) == 0 and (times.dtype.kind == "M" or tz is not None):
        origin += _FIRST_MONDAY
    periods = (local_ticks(fixes, tz) - origin) // period
    return np.asarray(np.diff(periods, prepend=periods[:1]) != 0)


def _at_changes(fixes: Fixes, by: str | Sequence[str]) -> Cuts:
    """Wherever one of the named columns takes a new value."""
    names = list(by) if isinstance(by, list | tuple) else [by]
    cuts = np.zeros(fixes.offsets[-1], bool)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(
                f"by must name a kept column, and is {by!r:.60}: give the values a name first, "
                'as in trips.assign(state=values).split(by="state")'
            )
        if name == "place" and fixes.places is not None and name not in fixes.columns:
            cuts[1:] |= np.diff(fixes.places) != 0
        else:
            cuts[1:] |= column_of(fixes, name).changes()
    return cuts


def _within_stops(fixes: Fixes, stops: Stops) -> Cuts:
    """At every step of every stop, which leaves its inner fixes as pieces of one."""
    times = need_times(fixes, "split(stops=)")
    firsts, lasts = fixes.offsets[stops.i] + stops.first, fixes.offsets[stops.i] + stops.last
    if (lasts >= fixes.offsets[stops.i + 1]).any() or not np.array_equal(times[lasts], stops.end):
        raise ValueError(
            "these stops were found before the collection's last step: call stops() again on it"
        )
    cuts = np.zeros(len(times), bool)
    cuts[ranges(firsts + 1, lasts - firsts)] = True
    return cuts


def number_pieces(ids: NDArray[Any], parents: NDArray[np.int64]) -> NDArray[np.object_]:
    """``"a_0"``, ``"a_1"`` and so on for ``ids[parents]``. Ids that print alike share a count."""
    used, parents = np.unique(parents, return_inverse=True)
    names = Column.from_texts([f"{name}_" for name in ids[used]])
    stems = names.values[parents]
    counts = np.bincount(stems)
    numbers = np.empty(len(stems), np.int64)
    numbers[np.argsort(stems, kind="stable")] = ranges(np.zeros_like(counts), counts)
    digits = np.array(list(map(str, range(counts.max(initial=0)))), object)
    return np.asarray(names.take(parents).to_numpy() + digits[numbers])
