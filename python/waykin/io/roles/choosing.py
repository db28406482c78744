"""Choosing which column holds the id, the time, the position, the place and the person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from waykin.collection.tables import SOURCE
from waykin.io.options import Columns, Options
from waykin.io.roles.names import LAT, LON, MOVER, PLACE, TIME, TRIP, keys_of, plain
from waykin.io.tables.shapes import Shapes
from waykin.io.tables.table import FILE, Table

_PORTO = {"tripid", "taxiid", "timestamp", "polyline"}
_TIMELIKE = re.compile("time|date|^(year|hour)$")
_MEASUREMENT = re.compile(
    "(x|y|z|ele|elevation|alt|altitude|height|depth|speed|velocity|sog|cog|course|heading|bearing"
    "|accuracy|[hvp]dop|sat|satellites|distance|seq|ew|ns|index|unnamed0|date|time|geometry)?"
)


@dataclass(frozen=True)
class Roles:
    """The columns chosen."""

    id: tuple[str, ...]
    person: str | None
    time: str | None
    date: str | None
    position: tuple[str, ...]
    lonlat: bool
    hemispheres: tuple[str, ...]
    polyline: str | None
    place: str | None
    source: str | None
    """The ids from before a split."""


def choose(table: Table, options: Options, shapes: Shapes | None) -> Roles:
    """Give each role the column that the caller named, or else the one with its usual name."""
    names = [name for name in table.names if name != FILE]
    position, lonlat = ((), False) if shapes else _position(names, options)
    sides = [name for key in ("ew", "ns") for name in names if plain(name) == key]
    hemispheres = tuple(sides) if lonlat and len(sides) == 2 else ()
    polyline = None if shapes or position else _usual(names, "position", ["polyline"])
    place = _one(names, "place", options.place, PLACE)
    if not (position or place or shapes or polyline):
        raise ValueError(
            f"found no positions among the columns {_listed(names)}: name them with lon= and "
            "lat=, x= and y=, or place="
        )
    has_lines = polyline is not None or (shapes is not None and shapes.rows is not None)
    if not has_lines or (polyline and set(map(plain, names)) >= _PORTO):
        time, date = _time(names, options.time, table.instants)
    elif options.time in (None, False):
        time = date = None
    else:
        raise ValueError(
            f"time={options.time!r} has one time for a whole line: leave it out, or pass a table "
            "with a row for each fix"
        )
    ids = _several(table.names, "id", options.id)
    if options.id is None:
        found = _usual(names, "id", (*TRIP, "id", *MOVER))
        ids = (found,) if found else ()
    person: str | None
    if options.person is None and (movers := [n for n in ids if _usual([n], "person", MOVER)]):
        # Naming the mover as the id settles a tie among movers too.
        person = _usual(names, "person", MOVER[:1]) or movers[0]
    else:
        person = _one(names, "person", options.person, MOVER)
    if has_lines:
        if options.id is None and ids == (person,):
            ids = ()  # A mover's lines are separate trips.
    elif not ids:
        if options.id is None:
            _check_one_trajectory(names, {time, date, place, *position})
        ids = (FILE,) if FILE in table.names else ()
    source = next((name for name in names if plain(name) == plain(SOURCE)), None)
    return Roles(ids, person, time, date, position, lonlat, hemispheres, polyline, place, source)


def _check_one_trajectory(names: Sequence[str], used: set[str | None]) -> None:
    """Refuse to join all rows into one trajectory if some column might tell them apart."""
    others = [n for n in names if n not in used and not _MEASUREMENT.fullmatch(plain(n))]
    if others:
        raise ValueError(
            f"none of the columns {_listed(others)} has a usual name for an id: name it with "
            "id=, or pass id=False if the rows are all one trajectory"
        )


def _position(names: Sequence[str], options: Options) -> tuple[tuple[str, ...], bool]:
    geographic = options.lon is not None or options.lat is not None
    planar = options.x is not None or options.y is not None
    if geographic and planar:
        raise ValueError("give lon= and lat= for degrees, or x= and y= for a plane, but not both")
    if not planar and (pair := _pair(names, lon=(options.lon, LON), lat=(options.lat, LAT))):
        return pair, True
    pair = _pair(names, x=(options.x, ("x",)), y=(options.y, ("y",)))
    height = _usual(names, "z", ("z",)) if pair and not planar else None
    return (*pair, height) if height else pair, False


def _pair(names: Sequence[str], **axes: tuple[str | None, Sequence[str]]) -> tuple[str, ...]:
    found = {role: _one(names, role, *axis) for role, axis in axes.items()}
    pair = tuple(name for name in found.values() if name is not None)
    if len(pair) == 1:
        missing = next(role for role, name in found.items() if name is None)
        raise ValueError(
            f"found {pair[0]!r} but no {missing} among the columns {_listed(names)}: "
            f"name it with {missing}="
        )
    if pair and pair[0] == pair[1]:
        raise ValueError(f"{' and '.join(axes)} are both the column {pair[0]!r}: name each")
    return pair


def _time(
    names: Sequence[str], given: Columns, instants: Sequence[str]
) -> tuple[str | None, str | None]:
    """The column of times, and the column of dates that may complete them."""
    if given is not None:
        match _several(names, "time", given):
            case ():
                return None, None
            case (date, time):
                return time, date
            case (time,):
                pass
            case _:
                raise ValueError("time= takes one column, or two: the date and the time of day")
    elif found := _usual(names, "time", TIME):
        time = found
    elif len(instants) == 1:
        time = instants[0]
    else:
        alike = [name for name in names if name in instants or _TIMELIKE.search(plain(name))]
        if alike:
            raise ValueError(
                f"no column has a usual name for the time, though {_listed(alike)} may hold it: "
                "name it with time=, or pass time=False"
            )
        return None, None
    dates = [name for name in names if plain(name) == "date" and name != time]
    return time, dates[0] if len(dates) == 1 else None


def _several(names: Sequence[str], role: str, given: Columns) -> tuple[str, ...]:
    if given is None or given is False:
        return ()
    wanted = given if isinstance(given, list | tuple) else [given]
    return tuple(_named(names, role, name) for name in wanted)


def _one(names: Sequence[str], role: str, given: object, ranks: Sequence[str]) -> str | None:
    if given is False:
        return None
    return _usual(names, role, ranks) if given is None else _named(names, role, given)


def _named(names: Sequence[str], role: str, given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise TypeError(f"{role}= takes the name of a column, not a {type(given).__name__}")
    wanted = str(given)
    found = [n for n in names if n == wanted] or [n for n in names if plain(n) == plain(wanted)]
    if len(found) > 1:
        raise ValueError(f"{role}={given!r} fits the columns {_listed(found)}: rename all but one")
    if not found:
        raise ValueError(f"{role}={given!r} is not one of the columns {_listed(names)}")
    return found[0]


def _usual(names: Sequence[str], role: str, ranks: Sequence[str]) -> str | None:
    for rank in ranks:
        found = [name for name in names if plain(name) in keys_of(rank)]
        if len(found) > 1:
            raise ValueError(
                f"the columns {_listed(found)} tie for the {role}: choose one with {role}="
            )
        if found:
            return found[0]
    return None


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:40])
    return shown + (f" and {len(names) - 40} more" if len(names) > 40 else "")
