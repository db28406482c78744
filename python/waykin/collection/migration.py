"""Opening what earlier releases pickled."""

import re
from collections.abc import Mapping

_VEHICLE_OR_DEVICE = re.compile(
    "mmsi|icao24|vehicle|taglocalidentifier|(taxi|vehicle|vessel|ship|bus|car|device|tag)id"
)
"""The columns of things, not people, from which 0.2.0 took persons unasked."""


def guessed_persons(roles: Mapping[str, str]) -> str | None:
    """The column of persons if it names vehicles or devices. 0.2.0 did not record who chose it."""
    name = roles.get("person", "")
    letters = re.sub(r"[(\[].*|[\W_]", "", name).casefold()
    return name if _VEHICLE_OR_DEVICE.fullmatch(letters) else None
