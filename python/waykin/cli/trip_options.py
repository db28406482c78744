"""The options that read and prepare trajectories."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from waykin.collection.labels import as_column
from waykin.collection.reading import read
from waykin.collection.trajectories import Trajectories, contents_of, fixes_of

_COLUMNS = "id", "time", "lon", "lat", "x", "y", "place", "person"
_FLAGS = {
    "max_speed": "--drop-jumps",
    "radius": "the length of --stops",
    "min_duration": "the duration of --stops",
    "step": "--resample",
    "tolerance": "--simplify",
    "size": "--cells",
}


def add_to(parser: argparse.ArgumentParser) -> None:
    """Add them to one command."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or patterns")

    add = parser.add_argument_group("reading (columns are found by their usual names)").add_argument
    for role in _COLUMNS:
        add(f"--{role}", metavar="COLUMN")
    add("--no-time", dest="time", action="store_const", const=False, help="ignore times")
    add("--columns", type=_names, metavar="A,B,...", help="the columns of a file with no header")
    add("--keep", type=_names, default=True, metavar="A,B,...", help="of the other columns")
    add("--no-keep", dest="keep", action="store_false", help="none of them")
    add("--encoding", metavar="NAME", help="of text not in UTF-8, UTF-16 or Windows-1252")
    add("--tz", metavar="ZONE", help="the zone of times written without one, and of the day")
    add("--time-unit", metavar="UNIT", help="of numbers that count from 1970: s, ms, us or ns")
    add("--time-format", metavar="FORMAT", help="as for strptime, such as %%d.%%m.%%Y %%H:%%M")
    add("--day-first", action="store_const", const=True, help="02/03 is 2 March")
    add("--month-first", dest="day_first", action="store_const", const=False, help="or 3 February")

    add = parser.add_argument_group("preparing (in this order)").add_argument
    add("--drop-jumps", type=float, metavar="SPEED", help="drop fixes reached faster, per second")
    add("--stops", nargs=2, metavar=("LENGTH", "DURATION"), help="keep the legs between stops")
    add("--by", "--split-by", type=_names, metavar="COLUMN", help="split where its value changes")
    add("--gap", "--split-gap", metavar="DURATION", help="split at longer silences")
    add("--every", "--split-every", metavar="DURATION", help="split at each multiple, such as 1d")
    add("--retime", choices=["start", "day", "unit"], help="what a window compares")
    add("--no-wrap", dest="wrap", action="store_false", help="23:58 is far from 00:02")
    add("--day-tz", metavar="ZONE", help="the zone of the day, if it is not --tz")
    add("--day-starts", default=0, metavar="DURATION", help="such as 4h (default: midnight)")
    add("--max-gap", metavar="DURATION", help="longer steps are gaps (default: 10min or more)")
    add("--resample", metavar="DURATION", help="a fix at each such step")
    add("--simplify", type=float, metavar="LENGTH", help="drop fixes that add less than this")
    add("--cells", type=float, metavar="LENGTH", help="make places of grid cells this wide")


def load(files: list[str], options: argparse.Namespace) -> Trajectories:
    """Read `files` and prepare them as the options say."""
    if (options.day_tz or options.day_starts) and options.retime != "day" and not options.every:
        raise ValueError("--day-tz and --day-starts apply only with --retime day or --every")
    names = *_COLUMNS, "tz", "time_unit", "time_format", "day_first", "encoding", "columns", "keep"
    trips = read(files, **{name: getattr(options, name) for name in names})
    if any(getattr(options, name, None) for name in ("queries", "route", "ground")):
        trips = with_places_as_text(trips)
    with renaming(_FLAGS | ({"tz": "--day-tz"} if options.day_tz else {})):
        return _prepare(trips, options)


@contextmanager
def renaming(flags: dict[str, str]) -> Iterator[None]:
    """Where an error starts with one of these parameters, name the flag that gave it."""
    try:
        yield
    except ValueError as error:
        name, *rest = re.split("[= ]", str(error), maxsplit=1)
        if name not in flags:
            raise
        raise ValueError(" ".join([flags[name], *rest])) from error


def _prepare(trips: Trajectories, options: argparse.Namespace) -> Trajectories:
    day = {"tz": options.day_tz, "day_starts": options.day_starts}
    if options.drop_jumps is not None:
        trips = trips.drop_jumps(options.drop_jumps)
    cuts = {name: getattr(options, name) for name in ("gap", "every", "by", "stops")}
    if options.stops is not None:
        cuts["stops"] = trips.stops(_length(options.stops[0]), options.stops[1])
    if any(cut is not None for cut in cuts.values()):
        trips = trips.split(**cuts, **(day if options.every else {}))
    if options.retime == "day":
        trips = trips.retime(
            "day", wrap=options.wrap, **(day | {"tz": options.day_tz or options.tz})
        )
    elif options.retime is not None:
        trips = trips.retime(options.retime)
    if options.resample is not None:
        trips = trips.resample(options.resample, max_gap=options.max_gap)
    if options.simplify is not None:
        trips = trips.simplify(options.simplify, max_gap=options.max_gap)
    if options.cells is not None:
        trips = trips.to_cells(options.cells)
    return trips


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _length(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"--stops starts with a radius, as in 100 2min, not {text!r}") from None


def with_places_as_text(trips: Trajectories) -> Trajectories:
    """Tower 7 is text in a CSV file and a number in Parquet, yet one place in both."""
    if (labels := (fixes := fixes_of(trips)).place_labels) is None:
        return trips
    text = as_column(list(map(str, labels.tolist())))
    return Trajectories(
        **vars(replace(contents_of(trips), fixes=replace(fixes, place_labels=text)))
    )
