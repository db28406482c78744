"""What `anonymize` returns, and its file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._files import replacing
from waykin.collection.display import axis_names, counted
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories
from waykin.reading.sql import database, literal

_FORMATS = {
    ".csv": "FORMAT csv, COMPRESSION none",
    ".csv.gz": "FORMAT csv, COMPRESSION gzip",
    ".parquet": "FORMAT parquet",
}
_SQL_TIMES = {
    Clock.ZONED: "make_timestamp(time)::TIMESTAMPTZ",
    Clock.UNZONED: "make_timestamp(time)",
}


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """One averaged trajectory for each group. It holds no id, person, place or membership.

    Attributes:
        trajectories: The averages, numbered in the order of their own times and positions.
        sizes: The number of different people in each.
        distortion: The mean Fréchet distance from a trip to its group's average, in metres or
            coordinate units, whatever measure formed the groups.
        max_distortion: The largest of those distances.
        time_shift: The mean, over trips, of how far the start or the end moved in time,
            whichever moved more. In seconds, and None without times.
        left_out: The number of trips that were left out as outliers.
        people_left_out: The number of people who have no trip in any group.
    """

    trajectories: Trajectories
    sizes: NDArray[np.int64]
    distortion: float
    max_distortion: float
    time_shift: float | None
    left_out: int
    people_left_out: int

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a ``.csv``, ``.csv.gz`` or ``.parquet`` file, whole or not at all.

        Its columns are ``id`` (the group's number), ``time``, the position and ``people``.
        `waykin.read` reads it.
        """
        import duckdb

        options = file_format(path)
        columns = self._columns()
        time = _SQL_TIMES.get(self.trajectories._fixes.clock or Clock.SECONDS)
        selected = f"* REPLACE ({time} AS time)" if time else "*"
        with replacing(path) as draft, database() as db:
            db.connection.register("fixes", columns)
            try:
                db.run(f"COPY (SELECT {selected} FROM fixes) TO {literal(str(draft))} ({options})")
            except duckdb.IOException as error:
                raise OSError(f"cannot write {path}: {error}") from error

    def _columns(self) -> dict[str, NDArray[Any]]:
        fixes = self.trajectories._fixes
        assert fixes.points is not None
        columns: dict[str, NDArray[Any]] = {"id": fixes.owners()}
        if (times := fixes.times) is not None:
            columns["time"] = times.view(np.int64) if times.dtype.kind == "M" else times
        columns.update(zip(axis_names(fixes), fixes.points.T.copy(), strict=True))
        return columns | {"people": fixes.per_fix(self.sizes)}

    def __repr__(self) -> str:
        unit = " m" if self.trajectories.lonlat else ""
        fewest, most = self.sizes.min(), self.sizes.max()
        return (
            f"<Release: {counted(len(self.sizes), 'group', 'groups')} of "
            f"{fewest if fewest == most else f'{fewest} to {most}'} people, "
            f"distortion {self.distortion:,.5g}{unit} (at most {self.max_distortion:,.6g}{unit}), "
            f"{counted(self.left_out, 'trip', 'trips')} left out>"
        )


def file_format(path: str | os.PathLike[str]) -> str:
    """DuckDB's options for the format that the suffix of `path` names."""
    for suffix, options in _FORMATS.items():
        if Path(path).name.lower().endswith(suffix):
            return options
    raise ValueError(f"cannot tell the format of {path}: end its name in {' or '.join(_FORMATS)}")
