"""Collections from files."""

import glob
import os
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path
from typing import Literal

from waykin.collection.trajectories import Trajectories
from waykin.reading.build import build
from waykin.reading.query_table import QueryTable
from waykin.reading.sql import database, literal
from waykin.reading.table import Columns, Options


def read(
    path: str | os.PathLike[str],
    *,
    id: Columns = None,
    time: Columns = None,
    lon: str | None = None,
    lat: str | None = None,
    x: str | None = None,
    y: str | None = None,
    place: str | Literal[False] | None = None,
    person: str | Literal[False] | None = None,
    columns: Sequence[str] | None = None,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    day_first: bool | None = None,
) -> Trajectories:
    """The trajectories in a CSV or Parquet file."""
    options = Options(id, time, lon, lat, x, y, place, person, tz, time_unit, day_first)
    name = literal(glob.escape(str(Path(path).resolve(strict=True))))
    with database() as db:
        if Path(path).suffix == ".parquet":
            return build(QueryTable(db, f"FROM read_parquet({name})"), options)
        names = f", names = [{', '.join(map(literal, columns))}]" if columns else ""
        return build(QueryTable(db, f"FROM read_csv({name}, all_varchar = true{names})"), options)
