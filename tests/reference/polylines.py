"""Measures of how far each curve's fixes lie from the other's polyline."""

import math
from itertools import pairwise
from statistics import fmean

from .sphere import distance_to_arc
from .vectors import as_points, between, foot


def hausdorff(a, b, *, lonlat=False):
    return max(_gaps(a, b, lonlat) + _gaps(b, a, lonlat))


def sspd(a, b, *, lonlat=False):
    return (fmean(_gaps(a, b, lonlat)) + fmean(_gaps(b, a, lonlat))) / 2


def _gaps(fixes, polyline, lonlat):
    distance = distance_to_arc if lonlat else _distance_to_segment
    corners = as_points(polyline)
    segments = list(pairwise(corners + corners[-1:]))
    return [min(distance(fix, *segment) for segment in segments) for fix in as_points(fixes)]


def _distance_to_segment(point, start, end):
    share = 0.0 if start == end else min(1.0, max(0.0, foot(point, start, end)))
    return math.dist(point, between(start, end, share))
