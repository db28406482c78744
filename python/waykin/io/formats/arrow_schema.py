"""What Parquet's own types leave out: the zones of instants and the units of durations.

Writers keep them in an Arrow schema, a FlatBuffer laid out by Arrow's Message.fbs and Schema.fbs.
DuckDB does not read it, and pyarrow is too large to require for two fields.
"""

import base64
import struct
from typing import NamedTuple

_TIMESTAMP, _DURATION = 10, 18
_UNITS = "s", "ms", "us", "ns"


class Temporal(NamedTuple):
    """Columns by name."""

    zones: dict[str, str]
    """The zone of each column of instants, which is empty if it has none."""
    units: dict[str, str]
    """The unit of each column of durations."""


def temporal_columns(encoded: bytes) -> Temporal:
    """Those in the value of a file's key ``ARROW:schema``."""
    # Before the message come a marker, which old writers omit, and its length.
    buffer = base64.b64decode(encoded).removeprefix(b"\xff" * 4)[4:]

    def number(kind: str, at: int) -> int:
        return int(struct.unpack_from(f"<{kind}", buffer, at)[0])

    def follow(at: int) -> int:
        return at + number("I", at)

    def field(table: int, index: int) -> int:
        """Where a table's field is, or 0 if it has its default."""
        slots, slot = table - number("i", table), 4 + 2 * index
        offset = number("H", slots + slot) if slot < number("H", slots) else 0
        return offset and table + offset

    def text(at: int) -> str:
        return buffer[follow(at) + 4 :][: number("I", follow(at))].decode() if at else ""

    found = Temporal({}, {})
    columns = follow(field(follow(field(follow(0), 2)), 1))
    for column in (follow(columns + 4 + 4 * k) for k in range(number("I", columns))):
        name, kind = text(field(column, 0)), number("B", field(column, 2))
        if kind == _TIMESTAMP:
            found.zones[name] = text(field(follow(field(column, 3)), 1))
        elif kind == _DURATION:
            unit = field(follow(field(column, 3)), 0)
            found.units[name] = _UNITS[number("h", unit)] if unit else "ms"
    return found
