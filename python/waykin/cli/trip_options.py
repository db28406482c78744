"""The options that read and prepare trajectories."""

import argparse
from dataclasses import replace

from waykin.collection.labels import as_column
from waykin.collection.trajectories import Trajectories
from waykin.io.files import read

_COLUMNS = "id", "time", "lon", "lat", "x", "y", "place", "person"


def add_to(parser: argparse.ArgumentParser) -> None:
    """Add them to one command."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or patterns")

    add = parser.add_argument_group("reading (columns are found by their usual names)").add_argument
    for role in _COLUMNS:
        add(f"--{role}", metavar="COLUMN")
    add("--no-time", dest="time", action="store_const", const=False, help="ignore times")
    add("--columns", metavar="A,B,...", help="the columns of a file with no header")
    add("--encoding", metavar="NAME", help="of text not in UTF-8, UTF-16 or Windows-1252")
    add("--tz", metavar="ZONE", help="the zone of times written without one, and of the day")
    add("--time-unit", metavar="UNIT", help="of numbers that count from 1970: s, ms, us or ns")
    add("--day-first", action="store_const", const=True, help="02/03 is 2 March")
    add("--month-first", dest="day_first", action="store_const", const=False, help="or 3 February")

    add = parser.add_argument_group("preparing (in this order)").add_argument
    add("--drop-jumps", type=float, metavar="SPEED", help="drop fixes reached faster, per second")
    add("--gap", "--split-gap", metavar="DURATION", help="split at longer silences")
    add("--every", "--split-every", metavar="DURATION", help="split at each multiple, such as 1d")
    add("--retime", choices=["start", "day", "unit"], help="what a window compares")
    add("--day-tz", metavar="ZONE", help="the zone of the day, if it is not --tz")
    add("--day-starts", default=0, metavar="DURATION", help="such as 4h (default: midnight)")
    add("--resample", metavar="DURATION", help="a fix at each such step")
    add("--simplify", type=float, metavar="LENGTH", help="drop fixes that add less than this")
    add("--cells", type=float, metavar="LENGTH", help="make places of grid cells this wide")


def load(files: list[str], options: argparse.Namespace) -> Trajectories:
    """Read `files` and prepare them as the options say."""
    if (options.day_tz or options.day_starts) and options.retime != "day" and not options.every:
        raise ValueError("--day-tz and --day-starts apply only with --retime day or --every")
    names = *_COLUMNS, "tz", "time_unit", "day_first", "encoding"
    columns = options.columns and [name.strip() for name in options.columns.split(",")]
    trips = read(files, columns=columns, **{name: getattr(options, name) for name in names})
    if getattr(options, "queries", None) or getattr(options, "ground", None):
        trips = _with_places_as_text(trips)
    day = {"tz": options.day_tz, "day_starts": options.day_starts}
    if options.drop_jumps is not None:
        trips = trips.drop_jumps(options.drop_jumps)
    if options.gap is not None or options.every is not None:
        trips = trips.split(options.gap, options.every, **(day if options.every else {}))
    if options.retime == "day":
        trips = trips.retime("day", **(day | {"tz": options.day_tz or options.tz}))
    elif options.retime is not None:
        trips = trips.retime(options.retime)
    if options.resample is not None:
        trips = trips.resample(options.resample)
    if options.simplify is not None:
        trips = trips.simplify(options.simplify)
    if options.cells is not None:
        trips = trips.to_cells(options.cells)
    return trips


def _with_places_as_text(trips: Trajectories) -> Trajectories:
    """Tower 7 is text in a CSV file and a number in Parquet, yet one place in both."""
    if (labels := trips._fixes.place_labels) is None:
        return trips
    text = as_column(list(map(str, labels.tolist())))
    return trips._with(replace(trips._fixes, place_labels=text))
