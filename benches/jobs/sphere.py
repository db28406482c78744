"""What longitude and latitude cost over the plane, in a harbour and across oceans."""

import numpy as np
import waykin as wk

from benches import data, ours
from benches.job import Call, Contender, Race, takes_at_most
from benches.tracks import Tracks

MEASURES = {
    "Fréchet": wk.Frechet(),
    "Fréchet, 5 min window": wk.Frechet("5min"),
    "Discrete Fréchet": wk.DiscreteFrechet(),
    "DTW": wk.DTW(),
    "DTW, 5 min window": wk.DTW("5min"),
    "MetricEdit, insert first": wk.MetricEdit("insert_first"),
    "MetricEdit, any order": wk.MetricEdit(),
    "EDR": wk.EDR(200),
    "LCSS": wk.LCSS(200),
    "Hausdorff": wk.Hausdorff(),
    "SSPD": wk.SSPD(),
}


def erp(*, lonlat: bool) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        middle = np.median(np.concatenate(tracks.points(lonlat)), axis=0)
        return ours.pdist(wk.ERP(tuple(middle)), lonlat=lonlat).prepare(tracks)

    return Contender("the plane", prepare)


SIDES = {
    name: (ours.pdist(measure, lonlat=True), ours.pdist(measure, name="the plane"))
    for name, measure in MEASURES.items()
} | {"ERP": (erp(lonlat=True), erp(lonlat=False))}

JOBS = [
    Race(f"{name} on lon/lat", tracks, on_sphere, on_plane, takes_at_most(1.6))
    for name, (on_sphere, on_plane) in SIDES.items()
    for tracks in (data.SHIPS, data.STORMS)
]
