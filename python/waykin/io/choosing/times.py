"""Choosing the columns that say when."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

import numpy as np

from waykin.columns import Column
from waykin.io.cells import numbers
from waykin.io.cells.times import UTC, When
from waykin.io.names import (
    TIME,
    TIMELIKE,
    keys_of,
    listed,
    only,
    open_to_roles,
    plain,
    several,
    usual,
    words,
)
from waykin.io.options import Options

_PARTS = "year", "month", "day", "hour", "minute", "second"
_SHORT = {
    "yr": "year",
    "mon": "month",
    "mo": "month",
    "dy": "day",
    "hr": "hour",
    "min": "minute",
    "sec": "second",
}
_DAY = r"\d{1,4}[-/. ]\w{1,9}[-/., ]+\d{2,4}|[a-z]{3,9} \d\d?\b,? \d{4}"
_DATE = rf"([a-z]+,? )?({_DAY}|(19|20)\d\d[01]\d[0-3]\d)"
_LOOKS = {
    "clock": r"((1899-12-3.|1900-01-01).)?\d\d?:\d\d[\d:.,]* ?([ap]\.?m\.?)? ?(z|utc|[+-][\d:]+)?",
    "date": rf"{_DATE}(\.0|.0?0:00[:0.+z]*)?",
    "epoch": r"\d{9,}(\.\d*)?|\d\.\d+e\+1\d",
    "number": numbers.ANY_SPELLING,
    "instant": rf"{_DATE}(.{{1,5}}\d:\d\d|t\d{{4}}).*|[a-z ]+\d+ \d+:.* \d{{4}}",
}
_TIME_WORDS = keys_of("time timestamp datetime ts epoch unix unixtime utc millis now")
_BESIDE_ELAPSED = keys_of("rel relative sim simulation s ms")
_ELAPSED = keys_of("time t elapsed sec secs second seconds") | _BESIDE_ELAPSED
_COUNTS = keys_of("step iteration iter tick frame day days doy week month hours minutes mins")
_BESIDE_COUNT = keys_of("sim simulation elapsed no nr num number index idx id")
_TIME_OF_DAY = re.compile("time(?!zone)|clock|^(hour|hr|hhmm(ss)?)$")


def choose_time(head: Mapping[str, Column], options: Options) -> When:
    """The columns that the caller named, or else those whose names and values fit."""
    given = several(list(head), "time", options.time)
    looks = {name: _look(head[name]) for name in [*open_to_roles(head), *given]}
    if len(given) > len(_PARTS):
        raise ValueError("time= takes one column; a date and a time of day; or year, month, day...")
    if len(given) > 1 and _part(given[1]) == "hour" and looks[given[1]] == "number":
        return dict(zip(("date", *_PARTS[3:]), given, strict=False))
    if len(given) > 1:
        return dict(zip(("date", "time") if len(given) == 2 else _PARTS, given, strict=False))
    if options.time is False:
        return {}
    when = {"time": given[0]} if given else _likeliest(looks, head)
    if list(when) != ["time"] or looks[time := when["time"]] in ("instant", "epoch", "date"):
        return when
    dates = [name for name in looks if name != time and plain(name) == "date"]
    if looks[time] == "clock" and not dates:
        dates = _best([name for name in looks if looks[name] == "date"], like=time)
        if not dates and (days := _in_parts(looks, _PARTS[:3])):
            return days | when
    return {"date": dates[0], "time": time} if len(dates) == 1 else when


def may_be_time(name: str, column: Column) -> bool:
    """Whether a table with no times would be given some, or be refused, for having this column."""
    try:
        return _look(column) in ("date", "clock") or bool(choose_time({name: column}, Options()))
    except ValueError:
        return True


def _likeliest(looks: Mapping[str, str | None], head: Mapping[str, Column]) -> When:
    """The best name wins if its values fit. Then come instants, dates with clocks, and seconds."""

    def having(look: str, among: Iterable[str] = looks) -> list[str]:
        return [name for name in among if looks[name] == look]

    best = usual(list(looks), "time", TIME[:-1])
    # Ts and T are also the symbols of temperatures, and an epoch may be any count.
    if best and (best == "t" or plain(best) not in ("t", "ts", "epoch") or looks[best] != "number"):
        return {"time": best}
    date = usual(list(looks), "time", TIME[-1:])
    if date and looks[date] in ("instant", "epoch"):
        return {"time": date}
    worded = [name for name in looks if words(name) & _TIME_WORDS or TIMELIKE.search(plain(name))]
    days = _in_parts(looks, _PARTS[:3])
    for found in (
        having("instant", worded) or (not date and having("instant")),
        (date or days or having("date")) and having("clock"),
        not date and having("epoch", worded),
    ):
        if found:
            return {"time": str(only(_best(found), "time"))}

    dated = [name for name in having("date") if name in worded or head[name].kind == "instant"]
    date = date or (dated[0] if len(dated) == 1 and not days else None)
    if (date or days) and (clock := _in_parts(looks, _PARTS[3:], at_least=1)):
        return ({"date": date} if date else days) | clock
    clocks = [name for name in looks if name != date and _TIME_OF_DAY.search(plain(name))]
    if (date or days) and clocks:
        named = date or list(days.values())
        raise ValueError(
            f"{named!r} has no times of day, though {clocks[0]!r} may hold them: pass "
            f"time={[date or 'date', clocks[0]]!r}, or time={named!r} for the dates alone"
        )
    if days or (date and plain(date) == "date"):
        return {"time": date} if date else days
    elapsed = [n for n in having("number") if words(n) <= _ELAPSED and words(n) - _BESIDE_ELAPSED]
    if time := best or only([] if "minute" in map(_part, looks) else elapsed, "time") or date:
        _check_not_temperature(head[time], time)
        return {"time": time}
    # The steps beside a box's edges are those of a release, which may have no times.
    counts = [n for n in having("number") if _counts_time(n, head[n]) and "xmin" not in head]
    if alike := [name for name in looks if name in dated + counts or TIMELIKE.search(plain(name))]:
        raise ValueError(
            f"no column has a usual name for the time, though {listed(alike)} may hold it: "
            "name it with time=, or pass time=False"
        )
    return {}


def _counts_time(name: str, column: Column) -> bool:
    """Whether it may count time in a unit that is not the second. A step may also be a length."""
    rest = words(name) - _BESIDE_COUNT
    if len(rest) != 1 or not rest <= _COUNTS or not column.changes().any():
        return False
    return rest != {"step"} or not any(re.search(r"[.,]\d*[1-9]", t) for t in _cells(column))


def _check_not_temperature(column: Column, name: str) -> None:
    if name in ("T", "Ts", "TS"):
        falls = np.diff(numbers.parse_numbers(column, name, ".")) < 0
        if name == "Ts" or 5 * falls.sum() > len(falls):
            raise ValueError(
                f"the column {name!r} may be a temperature and not a time: "
                f"pass time={name!r} if it holds seconds, or else time=False"
            )


def _look(column: Column) -> str | None:
    """What the first values are: instant, date, clock, epoch, number, or none of these."""
    if column.kind in ("duration", "boolean"):
        return None
    cells = _cells(column)
    for look, pattern in _LOOKS.items():
        # One cell in another spelling may be a fault, but one time of day makes dates instants.
        needed = len(cells) if look == "date" else len(cells) // 2 + 1
        if cells and sum(bool(re.fullmatch(pattern, cell)) for cell in cells) >= needed:
            return look
    return None


def _cells(column: Column) -> list[str]:
    """A sample of the values that have a digit, as text in lower case."""
    values = column.values[~column.is_null()] if column.labels is None else column.labels
    sample = values[:: len(values) // 20 + 1]
    return [c for cell in sample if re.search(r"\d", c := str(cell)[:80].strip().lower())]


def _best(names: Sequence[str], like: str = "") -> list[str]:
    """Of several columns, those that share a word with `like`, or else those in UTC."""
    alike = [name for name in names if words(name) & words(like)]
    return alike or [name for name in names if UTC.search(name)] or list(names)


def _part(name: str) -> str | None:
    key = plain(UTC.sub("", name)).removesuffix("s")
    return key if key in _PARTS else _SHORT.get(key)


def _in_parts(looks: Mapping[str, str | None], parts: Sequence[str], at_least: int = 3) -> When:
    """The columns of numbers for the first of these parts, if there are enough."""
    found = {_part(name): name for name in looks if looks[name] == "number"}
    when = {part: found[part] for part in takewhile(found.__contains__, parts)}
    return when if len(when) >= at_least else {}
