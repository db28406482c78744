"""The usual names of columns, and finding columns by them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from waykin.io.table import FILE, PART

SOURCE = "split_from"
"""The column of ids from before a split, without which a person's pieces would pass for people."""

GUESSED = "person_guessed_from"
"""The column that says which name of a vehicle or a device the persons were taken from."""

KEPT = "_kept"
"""A name with this ending never takes a role unasked."""

# Each role has ranks of names, best first. Two columns in the best rank present are a tie.
TRIP = (
    "trip_id trajectory_id traj_id tid track_id journey_id ride_id flight_id "
    "voyage_id storm_id trip trajectory traj track",
)
MOVER = (
    "person person_id",
    "user_id uid user mmsi taxi_id vehicle_id vehicle driver_id individual-local-identifier "
    "individual_id individual animal_id vessel_id ship_id bus_id car_id agent_id icao24",
    "device_id tag-local-identifier tag_id",
)
TIME = (
    "timestamp datetime base_date_time tracked_at iso_time",
    "time",
    "tst",
    "started_at recorded_at ts t epoch unix_time utc",
    "date",
)
LON = ("lon lng long longitude location-long",)
LAT = ("lat latitude location-lat",)
PLACE = ("place place_id", "location_id venue_id poi_id cell_id tower_id checkpoint")

PEOPLE = "person user uid driver participant subject respondent customer rider passenger"
TIMELIKE = re.compile("time|date|^(year|yr|hour|minute|sec(ond)?s?|ticks?|frame[a-z]{0,6})$")

_EVERY_NAME = *TRIP, *MOVER, *TIME, *LON, *LAT, *PLACE, "id x y polyline"
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$")
_WORD = re.compile(r"[eE]\d\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_IN_DEGREES = re.compile(r"latitude|longitude|(?<=gps)(?:lat|long?|lng)", re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name without its case, spaces, punctuation or bracketed unit."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name)).casefold()


@lru_cache(maxsize=1 << 14)
def words(name: str) -> frozenset[str]:
    """The words of a name in any style, such as ``gps_lat`` or ``LatitudeDegrees``."""
    spaced = _IN_DEGREES.sub(r" \g<0> ", _UNIT.sub("", name))
    return frozenset(word.casefold() for word in _WORD.findall(spaced))


@cache
def keys_of(*ranks: str) -> frozenset[str]:
    """The `plain` form of each name in the ranks."""
    return frozenset(plain(name) for rank in ranks for name in rank.split())


def is_usual(name: str) -> bool:
    """Whether this is a usual name for some role."""
    return plain(name) in keys_of(*_EVERY_NAME) or bool(words(name) & keys_of(*LON, *LAT))


def has_degrees(names: Iterable[str]) -> bool:
    """Whether there are columns with the usual names of longitude and latitude."""
    keys = set(map(plain, names))
    return bool(keys & keys_of(*LON) and keys & keys_of(*LAT))


def open_to_roles(names: Iterable[str]) -> list[str]:
    """The names that may be given a role unasked."""
    return [n for n in names if n not in (FILE, PART, SOURCE, GUESSED) and not n.endswith(KEPT)]


def one(names: Sequence[str], role: str, given: object, ranks: Sequence[str]) -> str | None:
    """The column that the caller gave a role, or else the one with its usual name."""
    if given is False:
        return None
    return usual(open_to_roles(names), role, ranks) if given is None else named(names, role, given)


def several(names: Sequence[str], role: str, given: object) -> tuple[str, ...]:
    """The columns that the caller listed for a role."""
    if given is None or given is False:
        return ()
    wanted = given if isinstance(given, list | tuple) else [given]
    return tuple(named(names, role, name) for name in wanted)


def named(names: Sequence[str], role: str, given: object) -> str:
    """The column that the caller means, whatever its case and punctuation."""
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise TypeError(f"{role}= takes the name of a column, not a {type(given).__name__}")
    wanted, shown = str(given), [name for name in names if name not in (FILE, PART)]
    found = [n for n in names if n == wanted] or [n for n in shown if plain(n) == plain(wanted)]
    if len(found) > 1:
        raise ValueError(f"{role}={given!r} fits the columns {listed(found)}: rename all but one")
    if not found:
        raise ValueError(f"{role}={given!r} is not one of the columns {listed(shown)}")
    return found[0]


def usual(names: Sequence[str], role: str, ranks: Sequence[str]) -> str | None:
    """The column in the best rank present."""
    in_ranks = ([name for name in names if plain(name) in keys_of(rank)] for rank in ranks)
    return only(next(filter(None, in_ranks), []), role)


def only(found: Sequence[str], role: str) -> str | None:
    """The one column found for a role, if any."""
    if len(found) > 1:
        raise ValueError(f"the columns {listed(found)} tie for the {role}: choose one with {role}=")
    return found[0] if found else None


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    shown = ", ".join(repr(name[:60]) for name in names[:40])
    return shown + (f" and {len(names) - 40} more" if len(names) > 40 else "")
