"""The verbs that give every distance."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from waykin import _core
from waykin._checks import as_threads
from waykin._memory import allocate
from waykin._progress import Progress
from waykin.measures import Measure
from waykin.verbs.inputs import Many, as_many
from waykin.verbs.prepared import Prepared


def pdist(
    trips: Many,
    measure: Measure,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    dtype: DTypeLike = np.float64,
) -> NDArray[np.floating[Any]]:
    """The distance of every pair, in SciPy's condensed order: (0, 1), (0, 2), ..., (1, 2), ...

    Args:
        trips: A collection, or a list of planar arrays or of strings of places.
        threads: The most threads to use. By default, one per core.
        progress: Whether to show a bar. By default one appears in a terminal or notebook after
            a second.
        dtype: ``float32`` halves the memory. Distances are still computed in ``float64``.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> wk.pdist(trips, wk.Frechet()).tolist()
    [1.0, 5.0, 4.0]
    """
    batch, threads = as_many(trips, "trips", measure), as_threads(threads)
    count = len(batch.ids)
    out = allocate(
        (count * (count - 1) // 2,),
        as_float_type(dtype),
        f"the matrix of {count:,} trajectories",
        "use knn or within for the near pairs, or pdist_to_zarr to write it to disk",
    )
    with Progress(out.size, "pairs", progress) as report:
        if count:
            prepared = Prepared(batch, measure, threads)
            _core.pdist(prepared.kernel, prepared.curves, out, (threads, report))
    return out


def cdist(
    a: Many,
    b: Many,
    measure: Measure,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    dtype: DTypeLike = np.float64,
) -> NDArray[np.floating[Any]]:
    """The distance from each of `a` (rows) to each of `b` (columns).

    Either may be one `Trajectory`. The options are those of `pdist`.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> wk.cdist(trips[0], trips, wk.DTW()).tolist()
    [[0.0, 2.0, 10.0]]
    """
    rows, columns = as_many(a, "a", measure), as_many(b, "b", measure)
    threads, shape = as_threads(threads), (len(rows.ids), len(columns.ids))
    out = allocate(
        shape,
        as_float_type(dtype),
        f"the matrix of {shape[0]:,} by {shape[1]:,} trajectories",
        "use knn or within with queries= for the near pairs, or take the rows in slices",
    )
    with Progress(out.size, "pairs", progress) as report:
        if out.size:
            prepared = Prepared(columns, measure, threads, against=rows)
            cells, control = out.reshape(-1), (threads, report)
            _core.cdist(prepared.kernel, prepared.other(rows), prepared.curves, cells, control)
    return out


def as_float_type(dtype: DTypeLike) -> np.dtype[Any]:
    """One of the two types that a matrix can have."""
    checked = np.dtype(dtype)
    if checked not in (np.dtype(np.float64), np.dtype(np.float32)):
        raise ValueError(f"dtype must be float64 or float32, not {checked}")
    return checked
