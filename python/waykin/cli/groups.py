"""The commands that put trajectories into groups."""

from argparse import Namespace

import waykin as wk
from waykin.cli.command import chosen, command, load, option
from waykin.cli.output import BOXES, MAP, TABLE, write


def count_or_fraction(text: str) -> float:
    """5 is a count and 0.05 a fraction."""
    return int(text) if text.isdecimal() else float(text)


_OUTLIERS = option("--outliers", type=count_or_fraction, help="a count or a fraction to leave out")


@command(
    "log.csv --stops 100 2min --radius 300 -o routes.html",
    option("-r", "--radius", type=float, required=True, help="from a trip to its route's centre"),
    option("--min-size", type=int, help="the fewest trips on a route (default: 5)"),
    output=MAP,
)
def routes(options: Namespace) -> str:
    """Write the route of each trip: as a table, or on a map with the trips."""
    trips = load(options)
    found = wk.routes(trips, options.measure, **chosen(options, "radius", "min_size"))
    if TABLE.allows(options.output):
        return write(found, options.output)
    write(trips.assign(route=found.labels), options.output, color="route")
    return f"Wrote {found!r} to {options.output}"


@command(
    "trips.csv --window 15min --retime start -k 10 -o groups.csv",
    option("-k", "--k", type=int, required=True, help="the fewest trips in a group"),
    _OUTLIERS,
    option("--exact", action="store_true", help="find the optimum, for a small set"),
    option("--no-refine", dest="refine", action="store_false", help="stop at the 2-approximation"),
    output=TABLE,
)
def gather(options: Namespace) -> str:
    """Put the trajectories into tight groups of at least k."""
    settings = chosen(options, "k", "outliers", "refine", "exact")
    return write(wk.k_gather(load(options), options.measure, **settings), options.output)


@command(
    "trips.csv --person user -k 10 -o release.csv",
    option("-k", "--k", type=int, required=True, help="the fewest people in a group"),
    option("--cell", type=float, metavar="LENGTH", help="the finest box (lon/lat default: 250 m)"),
    option("--slot", metavar="DURATION", help="the finest range of time (default: 15min)"),
    option("--fixes", type=int, metavar="N", help="the most boxes in a group (default: 8)"),
    _OUTLIERS,
    option("--ids-are-persons", action="store_true", help="each id is a different person"),
    output=BOXES,
)
def anonymize(options: Namespace) -> str:
    """Write groups of at least k people, each as a sequence of boxes."""
    settings = chosen(options, "k", "cell", "slot", "fixes", "outliers", "ids_are_persons")
    return write(wk.anonymize(load(options), options.measure, **settings), options.output)
