"""Great circles. Points are (longitude, latitude) in degrees, and distances are metres."""

import math

from .vectors import cross, dot, minus

EARTH_RADIUS = 6_371_008.8


def haversine(p, q):
    """The great-circle distance, in a form that keeps its digits near the antipode too."""
    half_lon = math.radians(q[0] - p[0]) / 2
    lat_p, lat_q = math.radians(p[1]), math.radians(q[1])
    scale = math.cos(lat_p) * math.cos(lat_q)
    near = math.sin((lat_q - lat_p) / 2) ** 2 + scale * math.sin(half_lon) ** 2
    far = math.sin((lat_q + lat_p) / 2) ** 2 + scale * math.cos(half_lon) ** 2  # 1 - near
    return 2 * EARTH_RADIUS * math.atan2(math.sqrt(near), math.sqrt(far))


def unit_vector(point):
    lon, lat = math.radians(point[0]), math.radians(point[1])
    return (math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat))


def along_arc(start, end, share):
    """The unit vector a given share of the way along the great circle from `start` to `end`."""
    angle = haversine(start, end) / EARTH_RADIUS
    before = math.sin((1 - share) * angle) / math.sin(angle)
    after = math.sin(share * angle) / math.sin(angle)
    pairs = zip(unit_vector(start), unit_vector(end), strict=True)
    return tuple(before * x + after * y for x, y in pairs)


def distance_to_arc(point, start, end):
    p, a, b = unit_vector(point), unit_vector(start), unit_vector(end)
    # Differences are taken first so that short arcs keep their digits.
    pole = cross(a, minus(b, a))
    past_start = dot(cross(a, minus(p, a)), pole) > 0
    before_end = dot(cross(minus(p, b), b), pole) > 0
    to_ends = min(haversine(point, start), haversine(point, end))
    # An arc between two spellings of one place has no direction but that of rounding.
    if not (past_start and before_end) or haversine(start, end) < 1e-6:
        return to_ends
    angle = math.atan2(abs(dot(minus(p, a), pole)), math.hypot(*cross(p, pole)))
    return min(to_ends, EARTH_RADIUS * angle)
