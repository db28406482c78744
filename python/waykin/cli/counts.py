"""The command that forecasts."""

import json
from argparse import Namespace
from typing import Any

import waykin as wk
from waykin._extras import require
from waykin.cli import measure_options, trip_options
from waykin.cli.command import command, option

_MODELS = "routes (default), momentum, clt, disc, heading or linear"


@command(
    "taxis.csv --now 2013-07-01T09:00Z --box -8.62,41.14,-8.60,41.16 --in 10min",
    option("--now", required=True, metavar="TIME", help="no later fix is read"),
    option("--box", nargs="+", metavar="N", help="xmin, ymin, xmax and ymax"),
    option("--zones", metavar="FILE", help="or polygons, such as .geojson or .gpkg: a line each"),
    option("--in", dest="at", required=True, metavar="DURATION", help="how far ahead"),
    option("--model", default="routes", help=_MODELS),
    option("--max-age", default="10min", metavar="DURATION", help="of a known object's last fix"),
    option("--level", type=float, default=0.9, help="of the interval (default: 0.9)"),
    option("--no-calibrate", dest="calibrate", action="store_false", help="skip the backtest"),
    option("--no-arrivals", dest="arrivals", action="store_false", help="only known objects"),
    output=None,
    compares=False,
)
def count(options: Namespace) -> str:
    """Forecast how many objects will be in a zone, with those yet to appear, as JSON."""
    if (options.box is None) == (options.zones is None):
        raise ValueError("give either --box or --zones")
    zones: Any = [measure_options.numbers(" ".join(options.box))] if options.box else []
    labels: list[dict[str, Any]] = [{}]
    trips = trip_options.load(options.files, options)
    if options.zones is not None:
        zones, labels = _read_zones(options.zones, trips.lonlat)
    settings = {name: getattr(options, name) for name in ("now", "model", "calibrate", "max_age")}
    fleet = wk.forecast.fit(
        trips, **settings, level=options.level, tz=options.tz, threads=options.threads
    )
    with trip_options.renaming({"at": "--in"} | ({"zones[0]": "--box"} if options.box else {})):
        counts = fleet.counts(zones, options.at, arrivals=options.arrivals)
    facts = {"level": options.level, "objects": len(fleet), "left_out": fleet.left_out}
    return "\n".join(
        json.dumps(
            label | {"mean": inside.mean, "interval": inside.interval(options.level)} | facts
        )
        for label, inside in zip(labels, counts, strict=True)
    )


def _read_zones(path: str, lonlat: bool) -> tuple[Any, list[dict[str, Any]]]:
    """Each polygon, and its properties under the key ``zone``."""
    try:
        frame = require("geopandas", "geo").read_file(path)
    except RuntimeError as error:
        raise ValueError(f"cannot read the polygons of {path}: {error}") from None
    if not hasattr(frame, "crs"):
        raise ValueError(f"{path} has no polygons: give a .geojson or .gpkg file that has")
    features = json.loads(frame.to_json(default=str))["features"]
    # GeoJSON claims degrees whatever it holds, so planar data goes by the numbers alone.
    zones = frame if lonlat else list(frame.geometry)
    return zones, [{"zone": feature["properties"]} for feature in features]
