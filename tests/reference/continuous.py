"""The continuous Fréchet distance, by bisection on the free-space decision."""

import heapq
import math
from itertools import pairwise
from typing import NamedTuple

from .sphere import EARTH_RADIUS, along_arc, haversine, unit_vector
from .vectors import as_points, between, foot
from .windows import ends_forbid, valid_cell


class Vertex(NamedTuple):
    point: tuple
    time: float
    segment: int
    """The segment of the given curve that leaves this vertex; -1 for the wait at the start."""


def frechet(a, b, s=None, t=None, *, window=None, speed="constant", ends="wait"):
    """The distance between planar curves with two or three axes, to about 1e-12 relative."""
    if ends_forbid(s, t, window, ends):
        return math.inf
    return _bisect(_vertices(a, s), _vertices(b, t), s, t, window, speed, precision=1e-12)


def frechet_on_sphere(a, b, s=None, t=None, *, window=None, speed="constant", ends="wait"):
    """Metres between curves of (longitude, latitude), to about 2e-5 relative plus 0.2 m.

    Each great-circle segment is replaced by chords, which are shortened until their dip below
    the surface no longer matters at the distance found.
    """
    if ends_forbid(s, t, window, ends):
        return math.inf
    piece = 400_000.0
    while True:
        p, q = _chords(_vertices(a, s), piece), _chords(_vertices(b, t), piece)
        chord = _bisect(p, q, s, t, window, speed, precision=1e-10)
        half_angle = math.asin(min(1.0, chord / 2))
        distance = 2 * EARTH_RADIUS * half_angle
        longest = max(math.dist(u.point, v.point) for c in (p, q) for u, v in pairwise(c + c[-1:]))
        dip = EARTH_RADIUS * longest**2 / 8
        # A dip adds to a short distance in quadrature, and shrinks a long one with the radius.
        error = math.hypot(distance, dip) - distance + 2 * dip * min(math.tan(half_angle), 20)
        if dip <= 0.1 or (distance > 2 * dip and error <= 2e-5 * distance + 0.2):
            return distance
        piece /= 2


def _vertices(curve, times):
    times = [0.0] * len(curve) if times is None else map(float, times)
    fixes = zip(as_points(curve), times, strict=True)
    return [Vertex(point, time, segment) for segment, (point, time) in enumerate(fixes)]


def _chords(curve, longest):
    """The curve as unit vectors, with no segment over `longest` metres."""
    chords = []
    for start, end in pairwise(curve + curve[-1:]):
        chords.append(start._replace(point=unit_vector(start.point)))
        pieces = math.ceil(haversine(start.point, end.point) / longest)
        for k in range(1, pieces):
            point = along_arc(start.point, end.point, k / pieces)
            time = start.time + k / pieces * (end.time - start.time)
            chords.append(Vertex(point, time, start.segment))
    return chords


def _bisect(p, q, s, t, window, speed, precision):
    assert speed in ("constant", "varying")
    first, last = min(p[0].time, q[0].time), max(p[-1].time, q[-1].time)
    p, q = ([Vertex(c[0].point, first, -1), *c, c[-1]._replace(time=last)] for c in (p, q))
    clip = window if speed == "constant" else None

    def is_valid(i, j):
        return valid_cell(s, t, p[i].segment, q[j].segment, window)

    low = max(math.dist(p[0].point, q[0].point), math.dist(p[-1].point, q[-1].point))
    if _can_walk(p, q, low, is_valid, clip):
        return low
    high = 3 * max(math.dist(p[0].point, vertex.point) for vertex in p + q)
    assert _can_walk(p, q, high, is_valid, clip)
    for _ in range(80):
        if high - low <= precision * high:
            break
        middle = (low + high) / 2
        if _can_walk(p, q, middle, is_valid, clip):
            high = middle
        else:
            low = middle
    return high


def _can_walk(p, q, leash, is_valid, window):
    """Whether a monotone path crosses the free space, given that both its end points are free.

    ``left[i, j]`` is the lowest reachable point on that cell's left edge, as a share of the edge,
    and ``bottom[i, j]`` likewise. A cell's free space is convex, so nothing else is needed.
    """
    left, bottom = {(0, 0): 0.0}, {(0, 0): 0.0}
    cells = [(0, 0)]
    while cells:
        i, j = heapq.heappop(cells)
        if (i, j) in cells or i == len(p) - 1 or j == len(q) - 1 or not is_valid(i, j):
            continue
        if (i, j) == (len(p) - 2, len(q) - 2):
            return True

        low, high = _free_interval(p[i + 1], q[j], q[j + 1], leash, window)
        if (i, j) not in bottom:
            low = max(low, left[i, j])
        if low <= high:
            left[i + 1, j] = low
            heapq.heappush(cells, (i + 1, j))

        low, high = _free_interval(q[j + 1], p[i], p[i + 1], leash, window)
        if (i, j) not in left:
            low = max(low, bottom[i, j])
        if low <= high:
            bottom[i, j + 1] = low
            heapq.heappush(cells, (i, j + 1))
    return False


EVERYWHERE = (0.0, 1.0)
NOWHERE = (math.inf, -math.inf)


def _free_interval(vertex, start, end, leash, window):
    """The shares of a segment that are close to a vertex in both space and time."""
    near = _near_in_space(vertex.point, start.point, end.point, leash)
    soon = _near_in_time(vertex.time, start.time, end.time, window)
    return max(0.0, near[0], soon[0]), min(1.0, near[1], soon[1])


def _near_in_space(point, start, end, leash):
    if start == end:
        return EVERYWHERE if math.dist(point, start) <= leash else NOWHERE
    middle = foot(point, start, end)
    gap = math.dist(point, between(start, end, middle))
    if gap > leash:
        return NOWHERE
    half = math.sqrt((leash - gap) * (leash + gap)) / math.dist(start, end)
    return middle - half, middle + half


def _near_in_time(time, start, end, window):
    if window is None:
        return EVERYWHERE
    if start == end:
        return EVERYWHERE if abs(time - start) <= window else NOWHERE
    return (time - window - start) / (end - start), (time + window - start) / (end - start)
