"""The verb that writes a matrix to disk, or finishes one."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from waykin._checks import as_count, as_threads
from waykin._extras import require
from waykin._memory import TooLargeError, check_room, in_words
from waykin._progress import Progress
from waykin.collection.fixes import Clock
from waykin.measures import Measure
from waykin.store import blocks, fingerprint, layout
from waykin.store.layout import Grid, PathLike, Store
from waykin.store.stored_matrix import StoredMatrix, describe
from waykin.verbs.inputs import Batch, Many, as_many
from waykin.verbs.matrix import as_float_type, is_single
from waykin.verbs.prepared import Prepared

_MOST_BLOCKS = 10**8
_BLOCKS_IN_MEMORY = 5
"""One being computed, one being written, and Zarr's copies of that."""


def pdist_to_zarr(
    trips: Many,
    measure: Measure,
    path: PathLike,
    *,
    client: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    dtype: DTypeLike = np.float64,
    precision: Literal["double", "single"] = "double",
    block_size: int = 1024,
) -> StoredMatrix:
    """Write the distances of `pdist` to a folder, in blocks.

    If the run is stopped or killed, or a write fails, the same call finishes it, with or without
    a cluster. A path that holds anything else but an empty folder, even a matrix of other trips,
    by another measure or in another `dtype` or `precision`, is refused and left as it is. So is a
    store for which the disk has no room.

    Parameters
    ----------
    trips : Trajectories or list
        As for `pdist`.
    measure : Measure
        How they are compared.
    path : str or path-like
        The folder, on a local or mounted disk.
    client : dask.distributed.Client, optional
        Its workers must see `path` too. By default the work runs on this machine's threads.
    threads : int, optional
        The most threads for each block: by default one per core, or one on a cluster.
    progress : bool, optional
        Whether to show a bar. By default one appears in a terminal or notebook after a second.
    dtype : {numpy.float64, numpy.float32}
        The type in which the distances are stored. ``float32`` halves the files.
    precision : {"double", "single"}
        The numbers in which they are computed. `pdist` states the error of ``"single"``.
    block_size : int
        The most trips along each side of a block. A resumed run keeps its first size.

    Returns
    -------
    StoredMatrix
        The finished matrix, which reads from disk when indexed.

    Notes
    -----
    Memory holds the collection and a few blocks. Two runs of the same call work on the one matrix,
    and may compute a block twice.

    On a cluster each worker gets the collection once, even one that joins late or restarts, and
    the scheduler holds a copy during the run. A worker computes a block on each of its threads and
    writes it itself. Work that is lost with a worker is done again.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> matrix = wk.pdist_to_zarr(trips, wk.Frechet(), "frechet.zarr")
    >>> matrix[2].tolist(), matrix.condensed().tolist()
    ([5.0, 4.0, 0.0], [1.0, 5.0, 4.0])
    """
    batch, folder = as_many(trips, "trips", measure), layout.as_path(path)
    count, threads = len(batch.ids), as_threads(threads)
    grid = _even_grid(count, as_count(block_size, "block_size", 1), as_float_type(dtype))
    total, single = count * (count - 1) // 2, is_single(precision)
    bar = Progress(total, "pairs", progress)
    _check_client(client)
    if count:  # A measure that does not suit these times is refused before anything is written.
        Prepared(batch._replace(fixes=batch.fixes.between(0, 1)), measure)
    origin = {
        "measure": fingerprint.of_measure(measure, single),
        "trips": fingerprint.of_trips(batch, measure),
    }

    if layout.is_vacant(folder):
        _check_size(folder, grid, grid.blocks)
        layout.create(folder, grid, batch.ids, origin)
    layout.unpack(folder)
    store = Store(folder, writable=True)
    _check_origin(store, origin, grid, batch, measure)
    if not len(missing := store.missing()):
        return StoredMatrix(folder)
    _check_size(folder, store.grid, len(missing))

    work = blocks.Work(batch.fixes, measure, store.grid, threads, single)
    earlier = total - sum(map(store.grid.pairs, blocks.each_block(missing)))
    with bar:

        def report(pairs: int) -> None:
            bar(earlier + pairs)

        if client is None:
            blocks.fill(store, work, blocks.each_block(missing), report)
        else:
            from waykin.store import cluster

            cluster.fill(client, store, work, blocks.each_block(missing), report)
    return StoredMatrix(folder)


def _even_grid(count: int, most: int, dtype: np.dtype[Any]) -> Grid:
    """Blocks as equal as can be, since a sliver at the edge takes the disk of a whole block."""
    side = Grid(count, most, dtype).side
    return Grid(count, -(-count // side) if count else 1, dtype)


def _check_client(client: Any) -> None:
    if client is None:
        return
    if not isinstance(client, require("distributed", "cluster").Client) or client.asynchronous:
        raise TypeError(
            f"client must be a synchronous dask.distributed.Client, not {client!r:.60}: "
            "for a cluster, pass cluster.get_client()"
        )
    if client.status != "running":
        raise ValueError(f"client is {client.status}: connect a new one")


def _check_size(folder: Path, grid: Grid, wanted: int) -> None:
    disk = next(parent for parent in (folder, *folder.parents) if parent.exists())
    if (size := wanted * grid.block_bytes) > (free := shutil.disk_usage(disk).free):
        raise TooLargeError(
            f"the matrix of {grid.trajectories:,} trajectories needs {in_words(size)} more at "
            f"{folder}, and {in_words(free)} of disk is free: make room, start one with "
            'dtype="float32", or use knn or within for the near pairs'
        )
    if grid.blocks > _MOST_BLOCKS:
        raise ValueError(
            f"blocks of {grid.size:,} would make {grid.blocks:,} files, and the limit is "
            f"{_MOST_BLOCKS:,}: raise block_size"
        )
    what = f"blocks of {grid.size:,} by {grid.size:,}"
    check_room(_BLOCKS_IN_MEMORY * grid.block_bytes, what, "lower block_size")


def _check_origin(
    store: Store, origin: dict[str, Any], grid: Grid, batch: Batch, measure: Measure
) -> None:
    recorded, remedy = fingerprint.spelled_out(store.header["measure"]), "the same arguments"
    precision = recorded.get("precision", "double")
    if precision != origin["measure"].get("precision", "double"):
        held = f"another precision, {precision!r}"
    elif recorded != origin["measure"]:
        held = f"another measure, {describe(recorded)}"
        if recorded["options"].get("ends") == "wait" != origin["measure"]["options"].get("ends"):
            remedy = 'ends="wait", the default up to waykin 0.2.0, and the same arguments'
    elif store.grid.trajectories != grid.trajectories:
        held = f"other trips, {store.grid.trajectories:,} of them and not {grid.trajectories:,}"
    elif store.header["trips"] != origin["trips"]:
        held = "other trips, which differ in ids, order, positions, times or places"
        unwrapped = batch._replace(fixes=replace(batch.fixes, clock=Clock.DAY))
        if store.header["trips"] == fingerprint.of_trips(unwrapped, measure):
            held = "these trips on a day that does not wrap"
            remedy = 'retime("day", wrap=False) and the same arguments'
    elif store.grid.dtype != grid.dtype:
        held = f"another dtype, {store.grid.dtype}"
    else:
        return
    raise ValueError(
        f"{store.path} holds a matrix of {held}: give another path, or {remedy} as before"
    )
