"""Collections as long tables."""

from datetime import tzinfo
from typing import Any

from numpy.typing import NDArray

from waykin._extras import require
from waykin.collection.display import axis_names
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.split import number_pieces

SOURCE = "split_from"
"""The column of ids from before a split, without which a person's pieces would pass for people."""


def to_frame(
    fixes: Fixes,
    ids: NDArray[Any],
    persons: NDArray[Any] | None,
    sources: NDArray[Any],
    zone: tzinfo | None,
) -> Any:
    """A pandas frame with a row per fix, which shares no memory with the collection."""
    pandas = require("pandas", "pandas")
    columns: dict[str, Any] = {"id": fixes.per_fix(ids)}
    has_copies = pandas.Series(ids).duplicated().any()
    if has_copies:  # Or the copies would be read back as one.
        columns["trajectory"] = fixes.per_fix(number_pieces(ids))
    if fixes.clock is Clock.ZONED:
        columns["time"] = pandas.DatetimeIndex(fixes.times, tz="UTC").tz_convert(zone or "UTC")
    elif fixes.times is not None:
        columns["time"] = fixes.times
    if fixes.points is not None:
        columns.update(zip(axis_names(fixes), fixes.points.T, strict=True))
    if fixes.places is not None and fixes.place_labels is not None:
        columns["place"] = fixes.place_labels[fixes.places]
    if persons is not None:
        columns["person"] = fixes.per_fix(persons)
    if has_copies or ids.tolist() != sources.tolist():
        columns[SOURCE] = fixes.per_fix(sources)
    return pandas.DataFrame(columns, copy=True)
