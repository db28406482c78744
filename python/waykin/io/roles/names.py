"""The usual names of columns."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from waykin.io.options import Options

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
    "started_at recorded_at ts t epoch unix_time utc",
    "date",
)
LON = ("lon lng long longitude location-long",)
LAT = ("lat latitude location-lat",)
PLACE = ("place place_id", "location_id venue_id poi_id cell_id tower_id checkpoint")

_EVERY_NAME = " ".join([*TRIP, *MOVER, *TIME, *LON, *LAT, *PLACE, "id x y polyline"])
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$")


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name without its case, spaces, punctuation or bracketed unit."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name)).casefold()


@cache
def keys_of(rank: str) -> frozenset[str]:
    """The `plain` form of each name in a rank."""
    return frozenset(map(plain, rank.split()))


def header_score(cells: Sequence[str], options: Options) -> int:
    """How many of these cells are names that were given, or are usual, for some role."""
    given = (
        options.id,
        options.time,
        options.lon,
        options.lat,
        options.x,
        options.y,
        options.place,
    )
    wanted = keys_of(_EVERY_NAME) | {plain(name) for name in given if isinstance(name, str)}
    return len(wanted & {plain(cell) for cell in cells if len(cell) < 200})


def has_degrees(names: Sequence[str]) -> bool:
    """Whether there are columns with the usual names of longitude and latitude."""
    keys = set(map(plain, names))
    return bool(keys & keys_of(*LON) and keys & keys_of(*LAT))
