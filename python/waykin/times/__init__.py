"""The one place where times are read: `parse_times` as written, and then `to_stored`."""

from waykin.times.stored import to_stored
from waykin.times.written import Times, parse_times

__all__ = ["Times", "parse_times", "to_stored"]
