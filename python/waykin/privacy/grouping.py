"""Choosing the groups, from snapped trips alone."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._progress import Progress
from waykin.collection.trajectories import Trajectories
from waykin.gather.solve import k_gather
from waykin.measures import ERP, Measure, MetricEdit
from waykin.measures.windowed import window_of
from waykin.privacy.snapping import Ints, Resolution, Snapped

_WIDEST_WINDOW = 2**31
"""Slots. The kernel counts no further."""


def group(
    snapped: Snapped,
    resolution: Resolution,
    measure: Measure,
    *,
    ids: NDArray[Any],
    k: int,
    outliers: float,
    threads: int | None,
    progress: bool | None,
) -> Ints:
    """A label for each trip, or -1, such that each label has `k` people. `ids` are for messages."""
    if isinstance(measure, MetricEdit) and measure.ground is not None:
        raise ValueError(
            "anonymize reads cells and never the names of places, so it cannot use ground=: "
            "leave that out"
        )
    if isinstance(measure, ERP):
        # The trips have lost their heights.
        measure = replace(measure, reference=measure.reference[:2])
    fixes = snapped.to_fixes(resolution)
    trips = Trajectories(fixes, ids)
    if "places" in measure.needs:
        # Fine enough that no two cells of ours become one place.
        trips = trips.to_cells(resolution.cell / 2)
    window = None if fixes.times is None else window_of(measure, fixes)
    slots = (
        None if window is None else math.ceil(min(window.width / resolution.slot, _WIDEST_WINDOW))
    )
    is_strict = window is not None and window.ends == "strict"

    def gather(width: int | None) -> Ints:
        whole = {} if width is None else {"window": width * resolution.slot / 1e6}
        try:
            return k_gather(
                trips,
                replace(measure, **whole),
                k=k,
                outliers=outliers,
                persons=snapped.people,
                threads=threads,
                progress=progress,
            ).labels
        except ValueError:
            # Some trip has too few others at its hour. Its boxes will simply last longer.
            if width is None or is_strict or width >= np.ptp(snapped.visits[:, 2]):
                raise
        return gather(max(1, 4 * width))

    labels = gather(slots)
    with Progress(len(labels), "trips", progress) as report:
        return resolution.grid.regroup(snapped, labels, k, slots, (threads, report))
