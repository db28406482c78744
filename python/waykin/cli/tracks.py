"""The commands about parts of tracks."""

from argparse import Namespace

import waykin as wk
from waykin.cli.command import chosen, command, load, load_other, option
from waykin.cli.output import MAP, write
from waykin.cli.trip_options import with_places_as_text

_RADIUS = option("-r", "--radius", type=float, required=True, help="metres for lon/lat")
_MAX_BREAK = option("--max-break", metavar="DURATION", help="join encounters across less")
_TOGETHER = "radius", "min_duration", "min_speed", "max_break", "max_gap"


@command("log.csv --stops 100 2min -o legs.gpkg", output=MAP, compares=False)
def trips(options: Namespace) -> str:
    """Read a log, cut and prepare it, and write its trips."""
    return write(load(options), options.output)


@command(
    "log.csv --radius 100 --min-duration 2min -o stops.csv",
    _RADIUS,
    option("--min-duration", required=True, metavar="DURATION", help="the shortest stop"),
    output=MAP,
    compares=False,
)
def stops(options: Namespace) -> str:
    """Write where and when each trajectory stays in one place."""
    silence = {} if options.max_gap is None else {"max_gap": options.max_gap}
    found = load(options).stops(options.radius, options.min_duration, **silence)
    return write(found, options.output)


@command(
    "ais.csv --radius 200 --min-duration 10min --min-speed 1 -o meetings.csv",
    _RADIUS,
    option("--min-duration", metavar="DURATION", help="the shortest encounter"),
    option("--min-speed", type=float, metavar="SPEED", help="of both movers, per second"),
    _MAX_BREAK,
    option("--others", metavar="FILE", help="pair the trajectories with these, not each other"),
    output=MAP,
    compares=False,
)
def encounters(options: Namespace) -> str:
    """Write every interval in which two movers are within a radius."""
    movers = load(options), load_other(options.others, options)
    return write(wk.encounters(*movers, **chosen(options, *_TOGETHER)), options.output)


@command(
    "ais.csv --radius 300 --min-duration 5min --min-speed 1 -o convoys.csv",
    _RADIUS,
    option("--min-duration", required=True, metavar="DURATION", help="the shortest convoy"),
    option("--min-speed", type=float, required=True, metavar="SPEED", help="per second"),
    option("--min-size", type=int, help="the fewest members (default: 3)"),
    _MAX_BREAK,
    output=MAP,
    compares=False,
)
def convoys(options: Namespace) -> str:
    """Write the groups that travel together."""
    found = wk.convoys(load(options), **chosen(options, *_TOGETHER, "min_size"))
    return write(found, options.output)


@command(
    "taxis.csv --route bridge.gpx --radius 60 -o passes.csv",
    option("--route", required=True, metavar="FILE", help="a file of one trajectory or line"),
    _RADIUS,
    output=MAP,
)
def find(options: Namespace) -> str:
    """Write every pass along a route."""
    route = with_places_as_text(wk.read(options.route, time=False, keep=False))
    if len(route) != 1:
        raise ValueError(f"{options.route} holds {len(route):,} trajectories: --route needs one")
    settings = chosen(options, "radius", "max_gap")
    passes = wk.find(route[0], load(options), options.measure, **settings)
    return write(passes, options.output)
