"""The family of boxes, written from its definition, and made-up trips to publish."""

import itertools

import numpy as np
import waykin as wk
from waykin.geometry import METRES_PER_DEGREE

EDGES = ["xmin", "ymin", "xmax", "ymax"]
PLACES = {
    "plane": None,
    "city": (-8.6, 41.1),
    "antimeridian": (179.99, -17),
    "east of 180": (359.99, 51),
    "where cells widen": (20, 35.05),
    "pole": (0, 89.97),
}
CLOCKS = ["none", "seconds", "zoned", "unzoned", "start", "day", "unwrapped day", "unit"]


def smallest_box(cells):
    """The corner and side of the smallest, then most coarsely aligned, box that holds the cells."""
    for side in (2**level for level in itertools.count()):
        step = max(1, side // 4)
        fits = [
            [corner for corner in range(high - side + 1, low + 1) if corner % step == 0]
            for low, high in zip(cells.min(axis=0), cells.max(axis=0), strict=True)
        ]
        if all(fits):
            return [max(corners, key=lambda c: c & -c or np.inf) for corners in fits], side
    raise AssertionError


def located(metres, place):
    """Planar metres, or degrees near one of `PLACES`."""
    if PLACES[place] is None:
        return metres
    lon, lat = PLACES[place]
    points = (lon, lat) + metres / METRES_PER_DEGREE / (np.cos(np.radians(lat)), 1)
    west = 0 if lon > 180 else -180
    return np.stack([(points[..., 0] - west) % 360 + west, points[..., 1].clip(-90, 90)], axis=-1)


def walks(seed, place, count=30):
    """Points and seconds of trips of uneven lengths, around midnight on several days."""
    rng = np.random.default_rng(seed)
    lengths = rng.choice([1, 2, 5, 25], count)
    steps = [rng.normal(0, 400, (length, 2)).cumsum(axis=0) for length in lengths]
    points = [located(walk + rng.normal(0, 1500, 2), place) for walk in steps]
    starts = 86_400 * rng.integers(19_000, 19_003, count) + rng.integers(-4000, 4000, count)
    pauses = [rng.choice([0, 20, 200, 900], length).cumsum() for length in lengths]
    return points, [start + pause for start, pause in zip(starts, pauses, strict=True)]


def collect(points, seconds, place, clock="seconds", persons=None):
    if clock == "unzoned":
        seconds = [np.asarray(times).astype("M8[s]") for times in seconds]
    trips = wk.Trajectories.from_arrays(
        points,
        None if clock == "none" else seconds,
        persons=range(len(points)) if persons is None else persons,
        lonlat=PLACES[place] is not None,
        tz="UTC" if clock in ("zoned", "day", "unwrapped day") else None,
    )
    if clock.endswith("day"):
        return trips.retime("day", tz="UTC", wrap=clock == "day")
    return trips.retime(clock) if clock in ("start", "unit") else trips


def inside(points, box, lonlat):
    xmin, ymin, xmax, ymax = box
    x, y = points[:, 0], points[:, 1]
    if lonlat:
        x = np.where(x >= 180, x - 360, x)
        x = np.where(x < xmin, x + 360, x)
    return (xmin <= x) & (x < xmax) & (ymin <= y) & ((y < ymax) | (lonlat & (y == 90)))


def passes_through(trip, boxes, lonlat, shift=0):
    """Whether it starts in the first box, meets the others in order and ends in the last."""
    meets = np.array([inside(trip.points, box, lonlat) for box in boxes["bounds"]])
    if trip.times is not None:
        times = trip.times + shift if shift else trip.times
        meets &= (boxes["start"][:, None] <= times) & (times < boxes["end"][:, None])
    at = 0
    for row in meets:
        if not row[at:].any():
            return False
        at += row[at:].argmax()
    return meets[0, 0] and meets[-1, -1]


def groups_of(release):
    """The columns of each group."""
    columns = release.to_columns()
    columns["bounds"] = np.column_stack([columns[edge] for edge in EDGES])
    return [
        {name: values[columns["id"] == group] for name, values in columns.items()}
        for group in range(len(release.sizes))
    ]


def published(release, folder):
    release.write(folder / "release.csv")
    return (folder / "release.csv").read_bytes()
