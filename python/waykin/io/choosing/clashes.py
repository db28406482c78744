"""The kept columns that reading would give a role, and that writing must therefore rename."""

import re
from collections.abc import Collection

from waykin.columns import Column
from waykin.io.cells.beside import is_half_of_day
from waykin.io.choosing.positions import is_hemisphere
from waykin.io.choosing.times import may_be_time
from waykin.io.names import (
    GUESSED,
    KEPT,
    LAT,
    LON,
    MOVER,
    PLACE,
    SOURCE,
    TIME,
    TRIP,
    keys_of,
    plain,
    words,
)
from waykin.io.table import FILE, HEAD_ROWS, PART, texts_of

_WKT = re.compile(r"(?i).{0,30}(point|linestring).*\(")


def takes_role(name: str, column: Column, own: Collection[str]) -> bool:
    """Whether the column could change how the columns `own`, which waykin writes, are read back."""
    if name.endswith(KEPT):
        return False
    ranks = [*TRIP, TIME[0], *LON, *LAT, MOVER[0], PLACE[0], *own, "id date", SOURCE, GUESSED]
    ranks += [] if "person" in own else MOVER
    ranks += [] if "place" in own else PLACE
    ranks += [] if "lon" in own else ["x y z polyline easting northing"]
    if name in (FILE, PART) or plain(name) in keys_of(*ranks) or is_half_of_day(column):
        return True
    if "time" not in own and may_be_time(
        name, column.take(slice(HEAD_ROWS)).without_unused_labels()
    ):
        return True
    if "lon" in own:
        return is_hemisphere(name, column)
    is_geometry = "x" not in own and any(map(_WKT.match, texts_of(column)))
    return is_geometry or bool(words(name) & keys_of(*LON, *LAT, "x y"))
