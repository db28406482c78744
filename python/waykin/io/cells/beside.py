"""The columns that may hold a part of the time: AM or PM, a fraction of a second, or the zone."""

import re
from collections.abc import Mapping

import numpy as np

from waykin._warnings import warn
from waykin.columns import Column
from waykin.io.names import open_to_roles, plain
from waykin.io.options import Options
from waykin.io.table import says, texts_of
from waykin.times import Times

_FRACTION = re.compile(
    r"(?i)(.*(time|stamp)[._ ])?([mun]s(ecs?)?|(milli|micro|nano)(s|secs?|seconds?))"
)
_ZONE = re.compile("(timezone|tz)(name|id|offset)?|(utc|gmt)offset")


def bears_on_time(name: str, column: Column) -> bool:
    """Whether the checks below need the column, even if it is not kept."""
    return is_half_of_day(column) or bool(_FRACTION.fullmatch(name) or _ZONE.fullmatch(plain(name)))


def is_half_of_day(column: Column) -> bool:
    """Whether the column says only AM and PM."""
    if column.labels is None or not 0 < len(column.labels) <= 4:
        return False
    return {text.lower() for text in texts_of(column)} <= {"am", "pm"}


def check_halves(times: Times, others: Mapping[str, Column], options: Options) -> None:
    """Refuse times whose hours run from 1 to 12, if AM or PM beside them would change any."""
    if times.values.dtype.kind != "M" or np.any(times.in_utc):
        return
    for name in open_to_roles(others):
        if not is_half_of_day(column := others[name]):
            continue
        hours = (times.values - times.values.astype("M8[D]")) / np.timedelta64(1, "h")
        differs = np.where(says(column, "pm"), hours < 12, says(column, "am") & (hours >= 12))
        if differs.any() and not ((hours < 1) | (hours >= 13)).any():
            doubt = f'the times may need the column {name!r}: join it to them, as in "5:05 PM"'
            if options.time is None:
                raise ValueError(f"{doubt}, or name theirs with time= if they run to 24 hours")
            warn(doubt)


def warn_of_unapplied(times: Times, others: Mapping[str, Column], options: Options) -> None:
    """Neither is applied unasked: ``ms`` may be a delay, and a zone may stand beside UTC."""
    values, are_instants = times.values, times.values.dtype.kind == "M"
    for name in open_to_roles(others):
        if _ZONE.fullmatch(plain(name)) and not others[name].is_null().all():
            if are_instants and options.tz is None and not np.any(times.in_utc):
                warn(
                    f"the times have no zone, as the column {name!r} was not applied to them: "
                    'pass tz= if they share one, or join offsets to them, as in "08:30+02:00"'
                )
        elif _FRACTION.fullmatch(name) and _holds_counts(others[name]) and not options.time_unit:
            whole = values.astype("M8[s]") if are_instants else values
            if not (values > (np.floor(whole) if whole.dtype.kind == "f" else whole)).any():
                warn(
                    f"the times are whole seconds, as the column {name!r} was not added to them: "
                    "if it holds their fractions, add it in a data frame and use from_frame"
                )


def _holds_counts(column: Column) -> bool:
    digits = "".join(texts_of(column.to_text().without_unused_labels()))
    return digits.isdecimal() and bool(digits.strip("0"))
