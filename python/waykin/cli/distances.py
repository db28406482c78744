"""The commands that compare whole trajectories."""

import os
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

import waykin as wk
from waykin._files import replacing
from waykin.cli import trip_options
from waykin.cli.command import chosen, command, load, load_other, option
from waykin.cli.output import TABLE, Output, is_store, write
from waykin.io.writing.files import write_sheet
from waykin.io.writing.sheet import Sheet

_NUMBERS = (
    option("--dtype", choices=["float64", "float32"], help="of the file (default: float64)"),
    option("--precision", choices=["double", "single"], help="single is faster, but not exact"),
)
_QUERIES = option("--queries", metavar="FILE", help="search for these, not for each trip")


@command(
    "trips.parquet --measure frechet --window 5min --retime start -o d.npy",
    *_NUMBERS,
    output=Output(
        (".npy", ".zarr"),
        ".npy is in SciPy's condensed order, with the ids beside it in .ids.csv, and .zarr is a "
        "store, which resumes if it is interrupted",
        id_files=("ids",),
    ),
)
def pdist(options: Namespace) -> str:
    """Write the distance between every two trajectories."""
    trips, settings = load(options), chosen(options, "dtype", "precision")
    if is_store(options.output):
        wk.pdist_to_zarr(trips, options.measure, options.output, **settings)
        return f"Wrote the matrix of {len(trips):,} trajectories to {options.output}"
    return _write_matrix(wk.pdist(trips, options.measure, **settings), options, trips)


@command(
    "week.csv --queries today.csv --measure dtw -o d.npy",
    option("--queries", metavar="FILE", required=True, help="the trips that give the rows"),
    *_NUMBERS,
    output=Output(
        (".npy",),
        "the ids go beside it in .ids.csv and .query_ids.csv",
        id_files=("ids", "query_ids"),
    ),
)
def cdist(options: Namespace) -> str:
    """Write the distance from each query to each trajectory."""
    trips, queries = load(options), trip_options.load([options.queries], options)
    matrix = wk.cdist(queries, trips, options.measure, **chosen(options, "dtype", "precision"))
    return _write_matrix(matrix, options, trips, queries)


@command(
    "trips.csv --measure dtw -k 10 -o nearest.csv",
    option("-k", "--k", type=int, required=True, help="how many neighbours"),
    _QUERIES,
    output=TABLE,
)
def knn(options: Namespace) -> str:
    """Write the k nearest trajectories to each."""
    trips, queries = load(options), load_other(options.queries, options)
    found = wk.knn(trips, options.measure, queries=queries, **chosen(options, "k"))
    return write(found, options.output)


@command(
    "trips.csv --radius 200 -o pairs.parquet",
    option("-r", "--radius", type=float, required=True, help="inclusive; metres for lon/lat"),
    option("--no-distances", dest="distances", action="store_false", help="only pairs: faster"),
    _QUERIES,
    output=TABLE,
)
def within(options: Namespace) -> str:
    """Write the pairs of trajectories that are within a radius."""
    trips, queries = load(options), load_other(options.queries, options)
    settings = chosen(options, "radius", "distances")
    return write(wk.within(trips, options.measure, queries=queries, **settings), options.output)


def _write_matrix(matrix: NDArray[Any], options: Namespace, *sides: wk.Trajectories) -> str:
    path = options.output
    ids = dict(zip(options.command.output.beside(path), sides, strict=True))
    try:
        # No file replaces an old one until all are on disk, so that a matrix keeps its own ids.
        with ExitStack() as drafts:
            _save(matrix, drafts.enter_context(replacing(path)))
            for beside, trips in ids.items():
                write_sheet(Sheet({"id": trips.ids}), drafts.enter_context(replacing(beside)))
    except OSError as error:
        raise OSError(f"cannot write {path} and its ids: {error.__cause__ or error}") from error
    return (
        f"Wrote {matrix.size:,} distances to {path}, and the ids to {' and '.join(map(str, ids))}"
    )


def _save(matrix: NDArray[Any], path: Path) -> None:
    """``numpy.save``, which itself can report success when the disk fills at the last write."""
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(matrix))
        file.write(matrix.reshape(-1).data)
        file.flush()
        os.fsync(file.fileno())
