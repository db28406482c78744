"""Slow, plain geometry and seeded walks, which share no code with the library."""

import math

import numpy as np
import waykin as wk

RADIUS = 6_371_008.8


def distance(a, b, lonlat):
    if not lonlat:
        return math.dist(a, b)
    lon1, lat1, lon2, lat2 = map(math.radians, (*a, *b))
    haversine = (
        math.sin((lat2 - lat1) / 2) ** 2
        + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * RADIUS * math.asin(min(1, math.sqrt(haversine)))


def between(a, b, fraction, lonlat):
    """On the globe: set out from `a` on the initial bearing to `b`."""
    if not lonlat:
        return [p + (q - p) * fraction for p, q in zip(a, b, strict=True)]
    lon1, lat1, lon2, lat2 = map(math.radians, (*a, *b))
    bearing = math.atan2(
        math.sin(lon2 - lon1) * math.cos(lat2),
        math.cos(lat1) * math.sin(lat2) - math.sin(lat1) * math.cos(lat2) * math.cos(lon2 - lon1),
    )
    arc = distance(a, b, True) / RADIUS * fraction
    north, east = math.sin(arc) * math.cos(bearing), math.sin(arc) * math.sin(bearing)
    up = math.sin(lat1) * math.cos(arc) + math.cos(lat1) * north
    out = math.cos(lat1) * math.cos(arc) - math.sin(lat1) * north
    lat, turn = math.atan2(up, math.hypot(out, east)), math.atan2(east, out)
    return [math.degrees(lon1 + turn), math.degrees(lat)]


def seconds(trip):
    elapsed = trip.times - trip.times[0]
    return elapsed / np.timedelta64(1, "s") if elapsed.dtype.kind == "m" else elapsed


def position_at(points, times, moment, lonlat):
    latest = int(np.searchsorted(times, moment, side="right")) - 1
    if latest == len(times) - 1:
        return points[latest]
    fraction = (moment - times[latest]) / (times[latest + 1] - times[latest])
    return between(points[latest], points[latest + 1], fraction, lonlat)


def walks(seed, lonlat, *, count=40, longest=30, least_pause=0):
    """Steps of about 100 m, across the antimeridian if `lonlat`, with repeated time stamps."""
    rng = np.random.default_rng(seed)
    lengths = [1, 2, *rng.integers(1, longest, count - 2)]
    points = [rng.normal(0, 100, (n, 2)).cumsum(axis=0) for n in lengths]
    if lonlat:
        points = [(walk / 1e5 + [360, 220]) % 360 - 180 for walk in points]
    times = [rng.integers(least_pause, 20, n).cumsum() + rng.integers(1000) for n in lengths]
    return wk.Trajectories.from_arrays(points, times, lonlat=lonlat)
