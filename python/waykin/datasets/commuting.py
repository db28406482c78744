"""Simulated commuters, whose true groups are known."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count, as_flag, one_of
from waykin._memory import check_room
from waykin.collection.fixes import Clock, Fixes, offsets_of
from waykin.collection.trajectories import Trajectories
from waykin.datasets.city import Indices, Positions, Roads, Routes, Towers, as_points
from waykin.geometry import EARTH_RADIUS, Floats

Observation = Literal["gps", "towers"]

_CENTER = np.array([10.0, 52.0])
_ZONE = "Europe/Berlin"
_MONDAY = np.datetime64("2024-03-03T23:00", "us")
"""Local midnight, in UTC, at the start of a week in which the clocks do not change."""

_HOUR, _DAY = 3600, 86_400
_WEEKDAYS = 5
_PEOPLE_PER_GROUP = 10
_SHARE_LEAVING_AT = {5: 0.05, 6: 0.2, 7: 0.35, 8: 0.25, 9: 0.1, 10: 0.05}
_SHORTEST_COMMUTE, _LONGEST_COMMUTE = 3_000, 13_000
_FEWEST_FIXES_PER_DRIVE, _MOST_FIXES_PER_DRIVE = 10, 100
_NOISE = {"gps": 5.0, "towers": 80.0}
"""Metres along each axis. A phone near the edge of a cell flickers between towers."""

_BYTES_PER_TRIP = 1_600
_TRIPS_PER_CHUNK = 1 << 10


@overload
def commuters(
    n: int,
    *,
    seed: int | None = ...,
    observe: Observation = ...,
    lonlat: bool = ...,
    return_groups: Literal[False] = ...,
) -> Trajectories: ...
@overload
def commuters(
    n: int,
    *,
    seed: int | None = ...,
    observe: Observation = ...,
    lonlat: bool = ...,
    return_groups: Literal[True],
) -> tuple[Trajectories, Indices]: ...
def commuters(
    n: int,
    *,
    seed: int | None = 0,
    observe: Observation = "gps",
    lonlat: bool = False,
    return_groups: bool = False,
) -> Trajectories | tuple[Trajectories, Indices]:
    """Simulate `n` trips from home to work and back, on the roads of a made-up city.

    Each person makes a trip a day from Monday to Friday, of 20 to 200 fixes. A group is about
    ten people who share a home area, a work area and an hour.

    Parameters
    ----------
    n : int
        The number of trips.
    seed : int or None, default 0
        The same `n` and `seed` give the same journeys however they are observed. None gives new
        ones.
    observe : {"gps", "towers"}
        With ``"towers"`` each fix is a cell tower, as a place with a position.
    lonlat : bool, default False
        Whether positions are degrees, and not metres from the city's centre.
    return_groups : bool, default False
        Whether to return the groups too.

    Returns
    -------
    trips : Trajectories
        With persons, and times in the zone of Berlin.
    groups : numpy.ndarray of int
        The group of each trip, numbered from 0, if asked for.

    Notes
    -----
    The roads are a crooked grid around 10° E, 52° N, with blocks of 400 m. Side streets allow about
    8 m/s and every fifth road 15 m/s. Areas are 1.6 km apart, and work favours the centre. Speed
    varies from fix to fix, and about 8% of the steps are stops. Fixes come at irregular whole
    seconds, with Gaussian noise of 5 m along each axis. Towers are about 800 m apart, and serve a
    position after 80 m of noise, so phones flicker at the edge of a cell. Repeats are kept.

    Rows ``5p`` to ``5p + 4`` are person ``p``'s trips, from 4 to 8 March 2024. Each has their
    own doors, pace and rate of sampling. Groups leave between 05:00 and 11:00, their members within
    7 minutes of each other, and set off home 7.5 to 9.5 hours later. Groups are smaller below 500
    trips, so that there are several, and larger beyond about three million.

    A smaller `n` is not the start of a larger one, and a new version of NumPy may draw other
    numbers. An `n` too large for memory is refused at once.

    Examples
    --------
    >>> import waykin as wk
    >>> trips, groups = wk.datasets.commuters(500, return_groups=True)
    >>> len(trips), len(set(trips.persons)), len(set(groups))
    (500, 100, 10)
    >>> pairs = wk.within(trips.retime("day"), wk.Frechet(window="15min"), 800)
    >>> bool((groups[pairs.i] == groups[pairs.j]).all())
    True
    """
    n = as_count(n, "n", 1)
    one_of(observe, "observe", *_NOISE)
    lonlat, return_groups = as_flag(lonlat, "lonlat"), as_flag(return_groups, "return_groups")
    rng = np.random.default_rng(None if seed is None else as_count(seed, "seed", 0))
    check_room(n * _BYTES_PER_TRIP, f"{n:,} simulated trips", "ask for fewer")

    roads_rng, towers_rng = rng.spawn(2)
    people = _populate(Roads(roads_rng), math.ceil(n / _WEEKDAYS), rng)
    towers = Towers(towers_rng) if observe == "towers" else None
    ids = np.arange(n)
    persons, days = np.divmod(ids, _WEEKDAYS)

    fixes_per_drive = _count_fixes(people, persons, rng)
    offsets = offsets_of(fixes_per_drive.sum(axis=1))
    points, times = np.empty((offsets[-1], 2)), np.empty(offsets[-1], "M8[us]")
    places = None if towers is None else np.empty(offsets[-1], np.int32)
    for first in range(0, n, _TRIPS_PER_CHUNK):
        last = min(first + _TRIPS_PER_CHUNK, n)
        chunk, rows = slice(first, last), slice(offsets[first], offsets[last])
        positions, seconds = _drive(
            people, persons[chunk], days[chunk], fixes_per_drive[chunk], rng
        )
        positions += _NOISE[observe] * rng.standard_normal(2 * len(positions)).view(complex)
        if towers is not None and places is not None:
            places[rows] = towers.serving(positions)
            positions = towers.sites[places[rows]]
        points[rows] = _to_degrees(positions) if lonlat else as_points(positions)
        times[rows] = _MONDAY + np.rint(seconds).astype(np.int64).view("m8[s]")

    labels = None if towers is None else np.arange(len(towers.sites))
    fixes = Fixes(offsets, points, lonlat, times, Clock.ZONED, places, labels)
    trips = Trajectories(fixes, ids, persons=persons, zone=_ZONE)
    return (trips, people.group[persons]) if return_groups else trips


@dataclass(frozen=True, eq=False)
class _People:
    """A route per group, and a row per person. Two columns are the drives out and back."""

    routes: Routes
    group: Indices
    leaves: Floats
    """Seconds after midnight at which each drive usually starts."""
    doors: Floats
    """Seconds along the route at which each drive starts: the home, and the workplace."""
    pace: Floats
    """Usual speed, as a multiple of the limit."""
    interval: Floats
    """Usual seconds of driving between fixes."""


def _populate(roads: Roads, count: int, rng: np.random.Generator) -> _People:
    # A small city has smaller groups, so that it still has several.
    wanted = count // min(_PEOPLE_PER_GROUP, math.isqrt(count))
    homes, works, hours = _choose_commutes(roads.areas, wanted, rng)
    routes = roads.routes(homes, works)
    # The minute belongs to the home area, so that groups on one route are whole hours apart.
    mornings = _HOUR * (hours + rng.random(len(roads.areas))[homes])
    evenings = mornings + _HOUR * rng.uniform(7.5, 9.5, len(hours))

    group = rng.permutation(count) % len(hours)
    doors = rng.uniform(0, 20, (count, 2))
    doors[:, 1] = routes.durations[group] - doors[:, 1]
    return _People(
        routes,
        group,
        leaves=np.column_stack([mornings, evenings])[group] + rng.uniform(-120, 120, (count, 2)),
        doors=doors,
        pace=rng.uniform(0.9, 1.1, count),
        interval=rng.lognormal(math.log(33), 0.4, count).clip(6, 50),
    )


def _choose_commutes(
    areas: Positions, count: int, rng: np.random.Generator
) -> tuple[Indices, Indices, Indices]:
    """Up to `count` different triples of home area, work area and hour. Work favours the centre."""
    apart = np.abs(areas[:, None] - areas)
    homes, works = np.nonzero((apart >= _SHORTEST_COMMUTE) & (apart <= _LONGEST_COMMUTE))
    hours, shares = zip(*_SHARE_LEAVING_AT.items(), strict=True)
    weights = np.outer(np.exp(-np.abs(areas[works]) / 3_000), shares).ravel()
    chosen = rng.choice(
        len(weights), min(count, len(weights)), replace=False, p=weights / weights.sum()
    )
    pairs, slots = np.divmod(chosen, len(hours))
    return homes[pairs], works[pairs], np.array(hours)[slots]


def _count_fixes(people: _People, persons: Indices, rng: np.random.Generator) -> Indices:
    """The fixes in each trip's drives out and back."""
    usual = people.routes.durations[people.group] / people.interval
    counts = np.rint(usual[persons, None] * rng.uniform(0.85, 1.15, (len(persons), 2)))
    return counts.clip(_FEWEST_FIXES_PER_DRIVE, _MOST_FIXES_PER_DRIVE).astype(np.int64)


def _drive(
    people: _People, persons: Indices, days: Indices, counts: Indices, rng: np.random.Generator
) -> tuple[Positions, Floats]:
    """The true position of each fix of these trips, and its seconds since Monday began."""
    offsets = offsets_of(counts.ravel())
    firsts, lasts, size = offsets[:-1], offsets[1:] - 1, offsets[-1]

    def per_fix(per_drive: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(np.broadcast_to(per_drive, counts.shape), counts.ravel())

    def running_total(steps: Floats) -> tuple[Floats, Floats]:
        total = np.cumsum(steps)
        total -= np.repeat(total[firsts], counts.ravel())
        return total, total[lasts].reshape(counts.shape)

    # Gaps are in arbitrary units, scaled below so that each drive ends at its door.
    gaps = rng.uniform(0.5, 1.5, size)
    speeds = rng.uniform(0.75, 1.25, size)
    event = rng.random(size)
    speeds[event < 0.08] = 0  # A red light or a queue.
    gaps[event > 0.97] *= 2  # A missed fix.
    speeds[lasts] = 1  # Whatever the draws, every drive moves.
    elapsed, _ = running_total(gaps)
    covered, whole = running_total(gaps * speeds)

    origins = people.doors[persons]
    scale = (origins[:, ::-1] - origins) / whole
    along = per_fix(origins) + covered * per_fix(scale)
    positions = people.routes.locate(per_fix(people.group[persons, None]), along)
    leaves = _DAY * days[:, None] + people.leaves[persons] + rng.uniform(-90, 90, counts.shape)
    seconds = per_fix(leaves) + elapsed * per_fix(np.abs(scale) / people.pace[persons, None])
    return positions, seconds


def _to_degrees(positions: Positions) -> Floats:
    radii = EARTH_RADIUS * np.array([math.cos(math.radians(_CENTER[1])), 1])
    degrees: Floats = _CENTER + np.degrees(as_points(positions) / radii)
    return degrees
