"""One function per command. Each returns the line to print, and its docstring is its help."""

import json
import os
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

import waykin as wk
from waykin._files import check_writable, replacing
from waykin.cli import measure_options, trip_options
from waykin.io.formats.paths import find_files
from waykin.io.writing.files import ending_of, write_sheet
from waykin.io.writing.sheet import Sheet


def pdist(options: Namespace) -> str:
    """Write the distance between every two trajectories."""
    if options.output.suffix.lower() == ".zarr":
        trips, measure = _start(options)
        wk.pdist_to_zarr(trips, measure, options.output, dtype=options.dtype, **_running(options))
        return f"Wrote the matrix of {len(trips):,} trajectories to {options.output}"
    (ids,) = _beside_matrix(options, "ids")
    trips, measure = _start(options, options.output, ids)
    matrix = wk.pdist(trips, measure, dtype=options.dtype, **_running(options))
    return _write_matrix(matrix, options.output, {ids: trips})


def cdist(options: Namespace) -> str:
    """Write the distance from each query to each trajectory."""
    ids, query_ids = _beside_matrix(options, "ids", "query_ids")
    trips, measure = _start(options, options.output, ids, query_ids)
    queries = trip_options.load([options.queries], options)
    matrix = wk.cdist(queries, trips, measure, dtype=options.dtype, **_running(options))
    return _write_matrix(matrix, options.output, {ids: trips, query_ids: queries})


def knn(options: Namespace) -> str:
    """Write the k nearest trajectories to each."""
    trips, measure = _start_table(options)
    found = wk.knn(trips, measure, options.k, queries=_queries(options), **_running(options))
    return _write_pairs(found.to_columns(), options.output)


def within(options: Namespace) -> str:
    """Write the pairs of trajectories that are within a radius."""
    trips, measure = _start_table(options)
    found = wk.within(
        trips, measure, options.radius, queries=_queries(options), **_running(options)
    )
    return _write_pairs(found.to_columns(), options.output)


def gather(options: Namespace) -> str:
    """Put the trajectories into tight groups of at least k."""
    trips, measure = _start_table(options)
    settings = {name: getattr(options, name) for name in ("k", "outliers", "refine", "exact")}
    groups = wk.k_gather(trips, measure, **settings, **_running(options))
    groups.write(options.output)
    return f"Wrote {groups!r} to {options.output}"


def anonymize(options: Namespace) -> str:
    """Write one averaged trajectory for each group of at least k people."""
    trips, measure = _start_table(options)
    settings = {name: getattr(options, name) for name in ("k", "outliers", "ids_are_persons")}
    release = wk.anonymize(trips, measure, **settings, **_running(options))
    release.write(options.output)
    return f"Wrote {release!r} to {options.output}"


def count(options: Namespace) -> str:
    """Forecast how many of the tracked objects will be in a box, as JSON."""
    box = measure_options.numbers(" ".join(options.box))
    settings = {name: getattr(options, name) for name in ("now", "model", "calibrate", "max_age")}
    trips = trip_options.load(options.files, options)
    fleet = wk.forecast.fit(trips, **settings, level=options.level, tz=options.tz)
    inside = fleet.count(box, options.at)
    return json.dumps(
        {
            "mean": inside.mean,
            "interval": inside.interval(options.level),
            "level": options.level,
            "objects": len(fleet),
            "left_out": fleet.left_out,
        }
    )


def _start(options: Namespace, *outputs: Path) -> tuple[wk.Trajectories, wk.Measure]:
    """Everything that can be refused quickly is refused before the trips are read."""
    measure = measure_options.choose(options)
    others = filter(None, [getattr(options, "queries", None), options.ground])
    inputs = find_files([*options.files, *others])
    for output in outputs:
        if output.exists() and any(map(output.samefile, inputs)):
            raise ValueError(f"{output} is one of the inputs: choose another name for the output")
        check_writable(output)
    return trip_options.load(options.files, options), measure


def _start_table(options: Namespace) -> tuple[wk.Trajectories, wk.Measure]:
    ending_of(options.output)
    return _start(options, options.output)


def _running(options: Namespace) -> dict[str, Any]:
    return {"threads": options.threads, "progress": options.progress}


def _queries(options: Namespace) -> wk.Trajectories | None:
    return None if options.queries is None else trip_options.load([options.queries], options)


def _beside_matrix(options: Namespace, *names: str) -> list[Path]:
    if options.output.suffix.lower() != ".npy":
        raise ValueError(f"a matrix is written as .npy, so {options.output} must end in that")
    return [options.output.with_suffix(f".{name}.csv") for name in names]


def _write_matrix(matrix: NDArray[Any], path: Path, ids: dict[Path, wk.Trajectories]) -> str:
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


def _write_pairs(columns: dict[str, NDArray[Any]], path: Path) -> str:
    write_sheet(Sheet(columns), path)
    return f"Wrote {len(columns['distance']):,} pairs to {path}"
