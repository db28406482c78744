"""Matrices of ERP, EDR, LCSS, Hausdorff and SSPD."""

import waykin as wk

from benches import data, ours, peers
from benches.job import CLOSE, Race, beats_peer

ORIGIN = (0.0, 0.0)
TOLERANCE = 200.0

JOBS = [
    Race(type(measure).__name__, tracks, ours.pdist(measure), peer, beats_peer(12), check)
    for measure, peer, check in [
        # The peer's ERP and EDR fill as many cells as ours, but by other recurrences.
        (wk.ERP(ORIGIN), peers.traj_dist_pdist("erp", ORIGIN), None),
        (wk.EDR(TOLERANCE), peers.traj_dist_pdist("edr", TOLERANCE), None),
        (wk.LCSS(TOLERANCE), peers.traj_dist_pdist("lcss", TOLERANCE), CLOSE),
        (wk.Hausdorff(), peers.traj_dist_pdist("hausdorff"), CLOSE),
        (wk.SSPD(), peers.traj_dist_pdist("sspd"), CLOSE),
    ]
    for tracks in (data.SHIPS, data.TAXIS)
]
