"""Who travelled together."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core, _memory
from waykin._checks import as_count, as_threads
from waykin.collection.episodes import (
    Episodes,
    Setting,
    counted_trajectories,
    own_times,
    time_columns,
)
from waykin.collection.fixes import Clock, Fixes, offsets_of, ranges
from waykin.collection.trajectories import Trajectories, zone_of
from waykin.durations import Duration
from waykin.geometry import Floats
from waykin.io.writing.sheet import Shapes
from waykin.together.days import starting_in_the_day, timelines
from waykin.together.parts import lines_of, parts_of
from waykin.together.terms import (
    as_side,
    as_terms,
    number_alike,
    owners_of,
    searching,
    timed_fixes,
)

MOST_MEMBERS = 20_000_000
"""Over all convoys. The groups within a milling crowd grow as the cube of its size."""

_BYTES_PER_MEMBER = 100
"""In a convoy of two, which has an array to itself."""

_BYTES_PER_VERTEX = 100


@dataclass(frozen=True, eq=False, repr=False)
class Convoys(Episodes):
    """The groups that `convoys` finds, in order of `start`.

    A mask, a slice or a list of rows selects some of them. On a map, a convoy is the path of its
    first member.

    Attributes
    ----------
    members : ndarray of ndarray
        For each convoy, the rows of its trajectories, rising.
    start, end : ndarray
        When it forms and when it parts, in the collection's own form.
    ids, persons : ndarray or None
        Those of the whole collection, which the members index.

    Examples
    --------
    >>> import waykin as wk
    >>> paths = [[(0, y), (900, y)] for y in (0, 40, 80)]
    >>> boats = wk.Trajectories.from_arrays(paths, [[0, 600]] * 3, ids=["a", "b", "c"])
    >>> wk.convoys(boats, radius=50, min_duration="5min", min_speed=1).to_frame()
         members        ids  size  start    end  duration
    0  [0, 1, 2]  [a, b, c]     3    0.0  600.0     600.0
    """

    members: NDArray[np.object_]
    _tracks: Fixes = field(kw_only=True)
    """Those of the first members."""
    _track: NDArray[np.int64] = field(kw_only=True)

    _PER_ROW = "members", "_track"

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of members of each convoy."""
        return np.fromiter(map(len, self.members), np.int64, len(self))

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table as arrays, with a row for each convoy.

        Returns
        -------
        dict of ndarray
            Lists of the ``members``, their ``ids`` and their ``persons`` if known; then ``size``,
            ``start``, ``end`` and ``duration`` in seconds.

        Examples
        --------
        >>> import waykin as wk
        >>> pair = wk.Trajectories.from_arrays([[(0, 0), (99, 0)]] * 2, [[0, 60]] * 2, ids=[7, 8])
        >>> found = wk.convoys(pair, radius=10, min_duration=60, min_speed=1, min_size=2)
        >>> found.to_columns()["ids"].tolist()
        [[7, 8]]
        """
        names = {"members": np.arange(len(self.ids)), "ids": self.ids, "persons": self.persons}
        lists = {
            name: np.fromiter((values[rows].tolist() for rows in self.members), object, len(self))
            for name, values in names.items()
            if values is not None
        }
        return lists | {"size": self.sizes} | time_columns(self)

    def _shapes(self) -> Shapes:
        fixes, rows, spans = self._tracks, self._track, np.column_stack([self.start, self.end])
        numbers = np.empty(spans.shape)
        for line, row in enumerate(rows.tolist()):
            numbers[line] = _fix_numbers(fixes.between(row, row + 1), spans[line])
        size = _BYTES_PER_VERTEX * np.diff(numbers).sum()
        _memory.check_room(size, "the paths of these convoys", "select fewer of them")
        return lines_of(parts_of(fixes, rows, numbers))

    def _scope(self) -> str:
        return f"among {counted_trajectories(self.ids)}"


def convoys(
    trips: Trajectories,
    *,
    radius: float,
    min_duration: Duration,
    min_speed: float,
    min_size: int = 3,
    max_break: Duration | None = None,
    max_gap: Duration | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Convoys:
    """The groups that travel together.

    At each moment, link the pairs that are in an encounter. A convoy is a set of trajectories that
    stay connected by such links, even through others, for an interval; and no other convoy has all
    its members for all its time. So three that travel for an hour, joined by a fourth for part of
    it, are two convoys. These are the maximal groups of Buchin, Buchin, van Kreveld, Speckmann and
    Staals, *Trajectory Grouping Structure* (2013).

    Parameters
    ----------
    trips : Trajectories
        With positions and times.
    radius : float
        The longest link: in metres for longitude and latitude, else in the coordinates' unit.
    min_duration : duration
        The shortest time together.
    min_speed : float
        Both ends of a link must move this fast, in that unit per second. With 0, neighbours at
        rest are convoys too.
    min_size : int, default 3
        The fewest members, from 2 up.
    max_break, max_gap, threads, progress : optional
        As for `encounters`.

    Returns
    -------
    Convoys
        A row for each group.

    Raises
    ------
    TooLargeError
        If the convoys have more than 20 million members in all, or more than memory holds.

    Examples
    --------
    >>> import waykin as wk
    >>> paths = [[(0, y), (900, y)] for y in (0, 40, 80, 500)]
    >>> boats = wk.Trajectories.from_arrays(paths, [[0, 600]] * 4)
    >>> wk.convoys(boats, radius=50, min_duration="5min", min_speed=1).members[0].tolist()
    [0, 1, 2]
    """
    fixes, threads = timed_fixes(trips, "trips", "convoys"), as_threads(threads)
    terms = as_terms(fixes, radius, min_duration, min_speed, max_break)
    most = min(MOST_MEMBERS, _memory.available() // _BYTES_PER_MEMBER)
    wanted = as_count(min_size, "min_size", 2), terms.min_duration, most
    (line,) = timelines([fixes], max_gap)
    side = as_side(line, number_alike(owners_of(trips))[0], threads)
    with searching(terms, "lower it, raise min_speed", progress) as report:
        # However brief a link is, it may hold a group together.
        links = terms._replace(min_duration=0)
        found = _core.convoys(side, fixes.geometry, links, wanted, (threads, report))
    if found is None:
        raise _memory.TooLargeError(
            f"these convoys have more than {most:,} members in all, too many to list: in a crowd, "
            "every mover that joins or leaves makes new groups. Lower radius, or raise "
            "min_duration or min_speed"
        )
    (sizes, rows), (start, end) = found
    if fixes.clock is Clock.WRAPPING_DAY:
        kept = starting_in_the_day(start)
        rows = rows[ranges(offsets_of(sizes)[kept], sizes[kept])]
        sizes, start, end = sizes[kept], start[kept], end[kept]
    offsets = offsets_of(sizes)
    leaders, track = np.unique(rows[offsets[:-1]], return_inverse=True)
    rows = line.rows[rows]
    members = (rows[first:last] for first, last in pairwise(offsets.tolist()))
    bare = replace(line.fixes, columns={}, sampling=None, places=None, place_labels=None)
    return Convoys(
        own_times(start, fixes),
        own_times(end, fixes),
        trips.ids,
        trips.persons,
        np.fromiter(members, object, len(sizes)),
        _setting=Setting.of(fixes, zone_of(trips)),
        _tracks=bare.select(leaders),
        _track=track,
    )


def _fix_numbers(track: Fixes, times: NDArray[Any]) -> Floats:
    """The fractional numbers of the fixes of one trajectory at some of its times."""
    assert track.times is not None
    steps = track.times[1:-1].searchsorted(times, "right")
    before, after = track.times[steps], track.times[steps + 1]
    return np.asarray(
        steps
        + np.divide(times - before, after - before, out=np.zeros(len(times)), where=after > before)
    )
