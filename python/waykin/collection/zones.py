"""Moved to `waykin.times.zones`."""

from waykin.times.zones import DAY, as_zone, to_local, to_utc

__all__ = ["DAY", "as_zone", "to_local", "to_utc"]
