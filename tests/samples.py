"""Seeded trajectories that provoke ties and corner cases, and each measure with its reference."""

from functools import partial

import numpy as np
import reference
import waykin as wk

KINDS = ["walks", "grid", "copies", "solid", "city"]


def points_of(kind, rng, length, route):
    if kind == "grid":  # Repeated points, collinear points and exact ties.
        return rng.integers(0, 4, (length, 2)).astype(float)
    if kind == "copies":  # Noise makes the order along a segment matter.
        return route[np.sort(rng.integers(0, len(route), length))] + rng.normal(0, 0.7, (length, 2))
    axes = 3 if kind == "solid" else 2
    walk = rng.normal(0, 2, axes) + rng.normal(0, 1, (length, axes)).cumsum(axis=0)
    if rng.random() < 0.1:
        walk[:] = walk[0]
    return [179.999, 60] + walk * 1e-3 if kind == "city" else walk


def collection(kind, seed, count=9, longest=12):
    """Timed trajectories with places. Some have one fix, never move, or repeat a time."""
    rng = np.random.default_rng(seed)
    route = rng.normal(0.3, 1, (longest, 2)).cumsum(axis=0)
    lengths = [1, *rng.integers(1, longest + 1, count - 1)]
    points = [points_of(kind, rng, length, route) for length in lengths]
    times = [rng.choice([0, 0, 2, 40]) + rng.integers(0, 4, n).cumsum() for n in lengths]
    points[-1], times[-1] = points[1], times[1]
    places = [[tuple(point) for point in curve] for curve in points]
    coords = {place: place for string in places for place in string}
    return wk.Trajectories.from_places(places, coords, times=times, lonlat=kind == "city")


def measures(trips):
    """Every measure in every form, scaled to `trips`."""
    unit = 100 if trips.lonlat else 1
    return [
        wk.Frechet(),
        *(wk.Frechet(w, speed=speed) for w in (0, 3) for speed in ("constant", "varying")),
        wk.Frechet(3, ends="wait"),
        wk.Frechet(3, ends="strict"),
        *(
            kind(**options)
            for kind in (wk.DiscreteFrechet, wk.DTW)
            for options in (
                {},
                {"window": 0},
                {"window": 3},
                {"window": 3, "ends": "wait"},
                {"window": 3, "ends": "strict"},
                {"band": 0},
                {"band": 2},
            )
        ),
        wk.MetricEdit(),
        wk.MetricEdit("insert_first"),
        wk.Edit(),
        wk.Edit(normalize=True),
        wk.Jaccard(1),
        wk.Jaccard(3),
        wk.ERP(trips[0].points[0]),
        wk.EDR(unit),
        wk.LCSS(unit),
        wk.Hausdorff(),
        wk.SSPD(),
    ]


def ground_of(trip):
    return (
        reference.haversine
        if trip.lonlat
        else lambda p, q: float(np.linalg.norm(np.subtract(p, q)))
    )


def expected(a, b, measure):
    """The distance between two `Trajectory` objects by the plain reference."""
    if "places" in measure.needs:
        strings = a.places.tolist(), b.places.tolist()
        if isinstance(measure, wk.Edit):
            return reference.edit(*strings, measure.normalize)
        return reference.jaccard(*strings, measure.shingle)
    curves, ground = (a.points.tolist(), b.points.tolist()), ground_of(a)
    match measure:
        case wk.Frechet():
            plain = reference.frechet_on_sphere if a.lonlat else reference.frechet
            plain = partial(plain, speed=measure.speed)
        case wk.DTW() | wk.DiscreteFrechet():
            plain = reference.dtw if isinstance(measure, wk.DTW) else reference.discrete_frechet
            plain = partial(plain, band=measure.band, ground=ground)
        case wk.MetricEdit(order="any"):
            return reference.metric_edit_any(*curves, ground=ground)
        case wk.MetricEdit():
            return reference.metric_edit_insert_first(*curves, ground=ground)
        case wk.ERP():
            return reference.erp(*curves, measure.reference, ground=ground)
        case wk.EDR() | wk.LCSS():
            plain = reference.edr if isinstance(measure, wk.EDR) else reference.lcss
            return plain(*curves, measure.tolerance, ground=ground)
        case _:
            plain = reference.hausdorff if isinstance(measure, wk.Hausdorff) else reference.sspd
            return plain(*curves, lonlat=a.lonlat)
    times = [None if measure.window is None else trip.times.tolist() for trip in (a, b)]
    return plain(*curves, *times, window=measure.window, ends=measure.ends)


def tolerance(trips, measure):
    """What the manual promises, as keywords for `pytest.approx`."""
    if trips.lonlat and isinstance(measure, wk.Frechet):
        return {"rel": 1e-4, "abs": 1}
    return {"rel": 1e-9, "abs": 1e-6 if trips.lonlat else 1e-9}


def nearest_by_matrix(matrix, k):
    """What `knn` must return for these rows of distances."""
    padded = np.pad(matrix, ((0, 0), (0, k)), constant_values=np.inf)
    indices = np.argsort(padded, axis=1, kind="stable")[:, :k]
    distances = np.take_along_axis(padded, indices, axis=1)
    return np.where(np.isinf(distances), -1, indices), distances
