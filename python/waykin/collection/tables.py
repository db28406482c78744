"""Collections as tables: a row for each fix, or a line for each trajectory."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.display import axis_names
from waykin.collection.fixes import Fixes
from waykin.collection.split import number_pieces
from waykin.collection.summary import constant_columns, totals
from waykin.columns import Column
from waykin.io.choosing.clashes import takes_role
from waykin.io.labelling import look_like_a_spreadsheets
from waykin.io.names import GUESSED, KEPT, SOURCE
from waykin.io.table import FILE, PART
from waykin.io.writing.sheet import Cells, Shapes, Sheet, typed, unused_name


@dataclass(frozen=True, eq=False)
class Contents:
    """All that a collection holds, under the names that its constructor takes."""

    fixes: Fixes
    ids: NDArray[Any]
    persons: NDArray[Any] | None
    sources: NDArray[Any]
    dropped: Mapping[str, int]
    roles: Mapping[str, str]
    zone: tzinfo | None
    guessed_persons: str | None


def fix_sheet(trips: Contents, *, as_given: bool = False) -> Sheet:
    """A row for each fix. Its labels are typed for a file, unless wanted `as_given`."""
    fixes, owners, names = trips.fixes, trips.fixes.owners(), _name_columns(trips)

    def spread(labels: NDArray[Any], rows: NDArray[Any]) -> Cells:
        return labels[rows] if as_given else typed(labels).take(rows)

    columns: dict[str, Cells] = {
        name: spread(names.pop(name), owners) for name in ("id", "trajectory") if name in names
    }
    if fixes.times is not None:
        columns["time"] = fixes.times
    if fixes.points is not None:
        columns.update(zip(axis_names(fixes), fixes.points.T, strict=True))
    if fixes.places is not None and fixes.place_labels is not None:
        columns["place"] = spread(fixes.place_labels, fixes.places)
    columns |= {name: spread(labels, owners) for name, labels in names.items()}
    return Sheet(columns | _renamed(fixes.columns, columns), fixes.shown_zone(trips.zone))


def map_sheet(trips: Contents, geometry: str) -> Sheet:
    """A point for each fix, or a line for each trajectory with the columns of its summary."""
    fixes = trips.fixes
    if geometry not in ("points", "lines"):
        raise ValueError(f'geometry must be "points" or "lines", not {geometry!r}')
    if fixes.points is None:
        raise ValueError(
            "these trajectories have places but no positions to put on a map: give from_places "
            "their coords=, or use .parquet, .csv or to_frame()"
        )
    if geometry == "points":
        sheet = fix_sheet(trips)
        columns = {n: cells for n, cells in sheet.columns.items() if n not in axis_names(fixes)}
        return Sheet(columns, sheet.zone, Shapes.points(fixes.points, fixes.lonlat))

    names = _name_columns(trips)
    along: dict[str, Cells] = {} if fixes.times is None else {"time": fixes.times}
    if fixes.places is not None and fixes.place_labels is not None:
        along["place"] = typed(fixes.place_labels).take(fixes.places)
    derived = totals(fixes, quiet=True)
    own = [*names, *derived, *along, *axis_names(fixes), "coordTimes", "coordinateProperties"]
    kept = _renamed(fixes.columns, own)
    constant = constant_columns(replace(fixes, columns=kept))
    along |= {name: column for name, column in kept.items() if name not in constant}
    shapes = Shapes("lines", fixes.points, fixes.lonlat, fixes.offsets, along)
    return Sheet(
        {**names, **derived, **constant}, fixes.shown_zone(trips.zone), shapes, list(derived)
    )


def _name_columns(trips: Contents) -> dict[str, NDArray[Any]]:
    """For each trajectory: its id, and whatever else is needed to read back whose it is."""
    ids, columns = trips.ids, {"id": trips.ids}
    has_copies = len(set(map(str, ids.tolist())) - {""}) < len(ids)
    if has_copies:  # Or they would be read back as one.
        columns["trajectory"] = number_pieces(ids, np.arange(len(ids)))
    if trips.persons is not None:
        columns["person"] = trips.persons
        if trips.guessed_persons is not None:
            columns[GUESSED] = np.full(len(ids), trips.guessed_persons, object)
    looks_numbered = 1 < len(ids) == trips.fixes.offsets[-1]  # As if the ids were the rows'.
    is_doubtful = looks_numbered or any(map(look_like_a_spreadsheets, columns.values()))
    if has_copies or is_doubtful or ids.tolist() != trips.sources.tolist():
        columns[SOURCE] = trips.sources
    return columns


def _renamed(kept: Mapping[str, Column], own: Collection[str]) -> dict[str, Column]:
    """The kept columns, under names that reading will take for nothing more."""
    taken, renamed = {*own, "geometry", FILE, PART}, {}
    for name, column in kept.items():
        safe = unused_name(name + KEPT if takes_role(name, column, own) else name, taken)
        taken.add(safe.lower())
        renamed[safe] = column
    return renamed
