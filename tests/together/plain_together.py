"""Encounters and convoys by their definitions, slowly."""

from itertools import combinations, pairwise
from pathlib import Path

import duckdb
import numpy as np
import waykin as wk
from scipy.sparse.csgraph import connected_components

QUERY = (Path(__file__).parents[1] / "cases" / "encounters.sql").read_text("utf-8")


def wanderers(seed, count=12, fixes=40, side=300, step=25, axes=2):
    """Random walks that start at their own times and are sampled unevenly, with some gaps."""
    rng = np.random.default_rng(seed)
    points, times = [], []
    for length in rng.integers(1, fixes, count):
        moves = rng.normal(0, step, (length, axes)) * (rng.random((length, 1)) < 0.8)
        points.append(rng.uniform(0, side, axes) + moves.cumsum(0))
        pauses = rng.choice([3, 7, 10, 31, 200], length, p=[0.3, 0.3, 0.25, 0.1, 0.05])
        times.append(rng.integers(100) + pauses.cumsum().astype(float))
    return wk.Trajectories.from_arrays(points, times)


def by_query(trips, radius, max_gap):
    """Rows of i, j, start and end, from DuckDB."""
    points = np.concatenate([trip.points for trip in trips])
    table = {
        "i": np.repeat(np.arange(len(trips)), trips.lengths),
        "t": np.concatenate([trip.times for trip in trips]),
        "x": points[:, 0].copy(),
        "y": points[:, 1].copy(),
    }
    with duckdb.connect(config={"threads": 1}) as db:
        db.register("fixes", table)
        rows = db.execute(QUERY, {"radius": radius, "max_gap": max_gap, "cell": 20 * radius})
        return np.array(rows.fetchall(), float).reshape(-1, 4)


def position(trip, times):
    """Along lines, or along great circles as unit vectors."""
    step = np.clip(np.searchsorted(trip.times, times, "right") - 1, 0, len(trip) - 2)
    share = ((times - trip.times[step]) / np.diff(trip.times)[step])[:, None]
    if not trip.lonlat:
        return trip.points[step] * (1 - share) + trip.points[step + 1] * share
    a, b = unit(trip.points[step]), unit(trip.points[step + 1])
    turn = angle(a, b)[:, None] / np.pi
    from_a, from_b = (1 - share) * np.sinc((1 - share) * turn), share * np.sinc(share * turn)
    return (a * from_a + b * from_b) / np.sinc(turn)


def unit(degrees):
    lon, lat = np.radians(degrees).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def angle(a, b):
    return 2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))


def apart(a, b, times):
    here, there = position(a, times), position(b, times)
    return 6_371_008.8 * angle(here, there) if a.lonlat else np.linalg.norm(here - there, axis=1)


def maximal_groups(count, links, min_size, min_duration):
    """Every (start, end, members), by trying each subset. `links` has rows of i, j, start, end."""
    events = np.unique(links[:, 2:])
    moments = np.sort(np.r_[events, [(a + b) / 2 for a, b in pairwise(events)]])
    components = []
    for moment in moments:
        graph = np.zeros((count, count), bool)
        i, j = links[(links[:, 2] <= moment) & (moment <= links[:, 3]), :2].astype(int).T
        graph[i, j] = True
        components.append(connected_components(graph, directed=False)[1])
    components, groups = np.reshape(components, (-1, count)), []
    for size in range(min_size, count + 1):
        for members in combinations(range(count), size):
            together = np.ptp(components[:, members], axis=1) == 0
            edges = np.flatnonzero(np.diff(np.r_[False, together, False])).reshape(-1, 2)
            spans = ((moments[first], moments[after - 1]) for first, after in edges)
            groups += [(a, b, members) for a, b in spans if b - a >= min_duration]
    return sorted(
        (start, end, members)
        for start, end, members in groups
        if not any(a <= start and end <= b and set(members) < set(more) for a, b, more in groups)
    )
