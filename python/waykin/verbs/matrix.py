"""The verbs that give every distance, and their result as a frame."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from waykin import _core
from waykin._checks import as_threads, one_of
from waykin._extras import require
from waykin._memory import allocate, check_room
from waykin._progress import Progress
from waykin.collection.labels import as_column, as_list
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
    precision: Literal["double", "single"] = "double",
) -> NDArray[np.floating[Any]]:
    """The distance of every pair, in SciPy's condensed order: (0, 1), (0, 2), ..., (1, 2), ...

    Parameters
    ----------
    trips : Trajectories or list
        A collection, or a list of trajectories, of planar arrays or of strings of places.
    measure : Measure
        How they are compared.
    threads : int, optional
        The most threads to use. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears in a terminal or notebook after a second.
    dtype : {numpy.float64, numpy.float32}
        The type in which the distances are stored. ``float32`` halves the memory.
    precision : {"double", "single"}
        The numbers in which they are computed. ``"single"`` is quicker, and off by at most 1e-5 of
        the distance plus 1e-6 of the two trips' extents (the diagonals of their boxes; for a sum,
        once per fix), anywhere on the globe. Windows, and the counts of `EDR` and `LCSS`, stay
        exact. The last digits may depend on the CPU and on the other trips in the call.

        A pair stays in double precision where single could miss the bound or would be no quicker:
        `Frechet` with a window, times finer than a millisecond, and long trips. The manual's page
        on distances gives each measure's limit.

    Returns
    -------
    numpy.ndarray
        The n(n - 1)/2 distances, in the measure's unit: metres for longitude and latitude.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> wk.pdist(trips, wk.Frechet()).tolist()
    [1.0, 5.0, 4.0]
    """
    batch, threads = as_many(trips, "trips", measure), as_threads(threads)
    count, single = len(batch.ids), is_single(precision)
    out = allocate(
        (count * (count - 1) // 2,),
        as_float_type(dtype),
        f"the matrix of {count:,} trajectories",
        "use knn or within for the near pairs, or pdist_to_zarr to write it to disk",
    )
    with Progress(out.size, "pairs", progress) as report:
        if count:
            prepared = Prepared(batch, measure, threads)
            _core.pdist(prepared.kernel, prepared.curves, out, (threads, report), single)
    return out


def cdist(
    a: Many,
    b: Many,
    measure: Measure,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    dtype: DTypeLike = np.float64,
    precision: Literal["double", "single"] = "double",
) -> NDArray[np.floating[Any]]:
    """The distance from each of `a` to each of `b`.

    Parameters
    ----------
    a, b : Trajectories, Trajectory or list
        The rows and the columns. Lists are as for `pdist`.
    measure : Measure
        How they are compared.
    threads : int, optional
        The most threads to use. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears in a terminal or notebook after a second.
    dtype : {numpy.float64, numpy.float32}
        The type in which the distances are stored. ``float32`` halves the memory.
    precision : {"double", "single"}
        The numbers in which they are computed. `pdist` states the error of ``"single"``.

    Returns
    -------
    numpy.ndarray
        Of shape ``(len(a), len(b))``, in the measure's unit.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> wk.cdist(trips[0], trips, wk.DTW()).tolist()
    [[0.0, 2.0, 10.0]]
    """
    rows, columns = as_many(a, "a", measure), as_many(b, "b", measure)
    single = is_single(precision)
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
            _core.cdist(
                prepared.kernel, prepared.other(rows), prepared.curves, cells, control, single
            )
    return out


def matrix_frame(
    distances: ArrayLike, ids: Iterable[Hashable], column_ids: Iterable[Hashable] | None = None
) -> Any:
    """A matrix of distances as a pandas frame, labelled by ids.

    Parameters
    ----------
    distances : array
        A result of `pdist` or `cdist`.
    ids : sequence
        The ids of the rows, such as ``trips.ids``.
    column_ids : sequence, optional
        For a result of `cdist`, the ids of the columns.

    Returns
    -------
    pandas.DataFrame
        The whole matrix, also where `distances` is condensed.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(3, 4)]], ids=["a", "b"])
    >>> wk.matrix_frame(wk.pdist(trips, wk.Frechet()), trips.ids)
         a    b
    a  0.0  5.0
    b  5.0  0.0
    """
    from scipy.spatial.distance import squareform

    pandas, matrix = require("pandas", "pandas"), np.asarray(distances)
    rows = _as_ids(ids, "ids")
    columns = rows if column_ids is None else _as_ids(column_ids, "column_ids")
    shape = len(rows), len(columns)
    is_condensed = column_ids is None and matrix.shape == (len(rows) * (len(rows) - 1) // 2,)
    if not is_condensed and matrix.shape != shape:
        raise ValueError(
            f"distances of shape {matrix.shape} do not fit {shape[0]:,} by {shape[1]:,} ids: pass "
            "the ids of the trips given to pdist, or both lists of ids for cdist"
        )
    check_room(
        shape[0] * shape[1] * matrix.itemsize,
        f"a frame of {shape[0]:,} by {shape[1]:,} distances",
        "use within(...).to_frame() for the near pairs",
    )
    if is_condensed:
        matrix = squareform(matrix)[: shape[0], : shape[1]]  # SciPy takes no pairs for one trip.
    return pandas.DataFrame(matrix, index=rows, columns=columns, copy=not is_condensed)


def _as_ids(ids: Any, name: str) -> NDArray[Any]:
    if hasattr(ids, "ids"):
        raise TypeError(f"{name} must be a list of ids: pass trips.ids")
    return as_column(as_list(ids, name, "ids"))


def as_float_type(dtype: DTypeLike) -> np.dtype[Any]:
    """One of the two types that a matrix can have."""
    checked = np.dtype(dtype)
    if checked not in (np.dtype(np.float64), np.dtype(np.float32)):
        raise ValueError(f"dtype must be float64 or float32, not {checked}")
    return checked


def is_single(precision: object) -> bool:
    """Whether `precision` asks for single precision."""
    one_of(precision, "precision", "double", "single")
    return precision == "single"
