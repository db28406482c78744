"""Choosing which columns hold the id, the time, the position, the place and the person."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from waykin.columns import Column
from waykin.io.cells.positions import Position
from waykin.io.cells.times import When
from waykin.io.choosing.positions import choose_position
from waykin.io.choosing.times import choose_time
from waykin.io.names import (
    GUESSED,
    MOVER,
    PEOPLE,
    PLACE,
    SOURCE,
    TRIP,
    keys_of,
    listed,
    one,
    only,
    open_to_roles,
    plain,
    several,
    usual,
    words,
)
from waykin.io.options import Options
from waykin.io.table import FILE, PART, Geometries, Table, texts_of

_ID_WORDS = keys_of("id identifier no nr num number code key uuid serial name")
_TRIPS = keys_of("trip trajectory traj track journey ride flight voyage storm session")
_MOVERS = keys_of(
    f"{PEOPLE} vehicle veh taxi cab bus car truck van bike scooter vessel ship boat aircraft drone "
    "animal individual agent pedestrian ped player device tracker collar tag imei icao imo "
    "platform particle"
)
_PORTO = {"tripid", "taxiid", "timestamp", "polyline"}
_FLYING = keys_of("icao24 callsign groundspeed squawk")


@dataclass(frozen=True)
class Roles:
    """The columns chosen."""

    id: tuple[str, ...]
    person: str | None
    time: When
    position: Position
    place: str | None
    source: str | None
    """The ids from before a split."""
    service_day: str | None
    """The day on which a timetable's trip runs."""
    outliers: dict[str, str]
    """Movebank's columns that mark fixes as outliers, each with the word that does so."""

    def labels(self) -> list[str]:
        """The columns whose values are names."""
        return list(filter(None, [*self.id, self.person, self.place, self.source]))

    def others(self, table: Table) -> list[str]:
        """The table's columns that have no role."""
        used = {*self.labels(), *self.time.values(), *self.position.columns, FILE, PART, GUESSED}
        return [name for name in table.head if name not in used]

    def described(self, shapes: Geometries | None) -> dict[str, str]:
        """The name of each role's column, for users to check."""
        axes = ("lon", "lat") if self.position.lonlat else ("x", "y", "z")
        chosen = {
            "id": "/".join(self.id),
            "time": " + ".join(self.time.values()),
            **dict(zip(axes, self.position.axes, strict=False)),
            "position": None if shapes is None else shapes.name,
            "place": self.place,
            "person": self.person,
            "source": self.source,
        }
        return {role: name for role, name in chosen.items() if name}


def choose(table: Table, options: Options) -> Roles:
    """Give each role the column that the caller named, or else one whose name and values fit."""
    every, names = list(table.head), open_to_roles(table.head)
    keys = {plain(name): name for name in names}
    position = Position() if table.shapes else choose_position(table.head, options)
    place = one(every, "place", options.place, PLACE)
    if not (position.axes or position.geometry or place or table.shapes):
        raise ValueError(
            f"found no positions among the columns {listed(names)}: name them with lon= and "
            "lat=, x= and y=, or place="
        )
    shape = texts_of(table.head[position.geometry]).tolist() if position.geometry else []
    are_lines = table.shapes.are_lines if table.shapes else any("," in text for text in shape)
    if not are_lines or keys.keys() >= _PORTO:
        time = choose_time(table.head, options)
    elif options.time in (None, False):
        time = {}
    else:
        raise ValueError(
            f"time={options.time!r} has one time for a whole line: leave it out, or pass a table "
            "with a row for each fix"
        )

    ids = _usual_id(table.head, names) if options.id is None else several(every, "id", options.id)
    person: str | None
    if options.person is None and (movers := [name for name in ids if is_mover(name)]):
        # Naming the mover as the id settles a tie among movers too.
        person = usual(names, "person", MOVER[:1]) or movers[0]
    else:
        person = one(every, "person", options.person, MOVER)
    if are_lines and options.id is None and ids == (person,):
        ids = ()  # A mover's lines are separate trips.
    is_timetabled = options.id is None and ids and words(ids[0]) & _TRIPS
    days = [
        key for key in keys if re.fullmatch("(.*trip)?(start|service|operating)(date|day)", key)
    ]
    return Roles(
        ids,
        person,
        time,
        position,
        place,
        source=next((name for name in every if plain(name) == plain(SOURCE)), None),
        service_day=keys[days[0]] if is_timetabled and days else None,
        outliers=_outlier_marks(keys) if "locationlong" in keys else {},
    )


def guessed_from(person: str, columns: Mapping[str, Column]) -> str | None:
    """The name of a vehicle or a device that persons were taken from, unless they are people."""
    if GUESSED in columns and len(marks := texts_of(columns[GUESSED])):
        return str(marks[0])
    is_people = {*words(person), plain(person).removesuffix("id")} & keys_of(PEOPLE)
    return None if is_people else person


def _outlier_marks(keys: Mapping[str, str]) -> dict[str, str]:
    if "visible" in keys:  # It sums up the other marks, and any that overrule them.
        return {keys["visible"]: "false"}
    return {name: "true" for key, name in keys.items() if key.endswith("markedoutlier")}


def _usual_id(head: Mapping[str, Column], names: list[str]) -> tuple[str, ...]:
    names = [name for name in names if not _is_heading(name, head)]
    found = (
        usual(names, "id", (*TRIP, "id", *MOVER))
        or only([name for name in names if _noun(name) in _TRIPS], "id")
        or only(_numbered([name for name in names if is_mover(name)]), "id")
    )
    return (found,) if found else ()


def _noun(name: str) -> str | None:
    """What a name such as ``VehicleNo`` or ``birdid`` numbers, if it says no more than that."""
    rest = words(name) - _ID_WORDS
    return next(iter(rest)).removesuffix("id") if len(rest) == 1 else None


def _numbered(names: list[str]) -> list[str]:
    """Names may repeat where numbers do not, so ``ship_no`` wins over ``ship_name``."""
    return [name for name in names if "name" not in words(name)] or names


def is_mover(name: str) -> bool:
    """Whether this is a name of what moves, such as a person, a vehicle or a device."""
    return plain(name) in keys_of(*MOVER) or _noun(name) in _MOVERS


def _is_heading(name: str, head: Mapping[str, Column]) -> bool:
    """Whether a column called "track" holds a direction of travel, as it does for aircraft."""
    if plain(name) != "track":
        return False
    cells = [str(cell).replace(",", ".") for cell in head[name].to_numpy() if cell == cell and cell]
    if not cells or not all(re.fullmatch(r"\d{1,3}(\.\d*)?", cell) for cell in cells):
        return False
    angles, keys = np.array(cells, float), set(map(plain, head))
    # Trips are numbered from the start, and each has many rows.
    wanders = angles.min() > 1 and 3 * len(set(cells)) > len(cells) and "speed" in "".join(keys)
    return bool(angles.max() <= 360 and ((angles % 1).any() or keys & _FLYING or wanders))
