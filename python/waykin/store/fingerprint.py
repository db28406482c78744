"""What a store was computed from. Any change here would stop older stores from resuming."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Clock, Fixes
from waykin.measures import Measure
from waykin.measures.base import table_rows
from waykin.measures.ground import Ground
from waykin.store import ids
from waykin.verbs.inputs import Batch


def of_measure(measure: Measure, single: bool = False) -> dict[str, Any]:
    """Its name and options, as JSON. Defaults are left out, so that options can be added.

    The precision is part of it, so that a release that knows of none refuses to resume the store.
    """
    options = {
        field.name: _digest([value.matrix]) if isinstance(value, Ground) else value
        for field in dataclasses.fields(measure)
        if (value := getattr(measure, field.name)) != field.default or field.name == "ends"
    }
    record = {"name": type(measure).__name__, "options": json.loads(json.dumps(options))}
    return spelled_out({**record, "precision": "single"} if single else record)


def spelled_out(record: dict[str, Any]) -> dict[str, Any]:
    """A measure's record, with `ends` just if it has a window. Up to 0.2.0 "wait" was left out."""
    options = dict(record["options"])
    ends = options.pop("ends", "wait")
    return {**record, "options": {**options, "ends": ends} if "window" in options else options}


def of_trips(batch: Batch, measure: Measure) -> str:
    """A digest of the ids and of every column, however the collection came to hold them."""
    return _digest(_parts(batch, measure))


def _parts(batch: Batch, measure: Measure) -> Iterator[NDArray[Any] | str]:
    fixes = batch.fixes
    kind, encoded = ids.encode(batch.ids)
    yield from (kind, json.dumps(encoded.tolist()), fixes.offsets)
    if fixes.points is not None:
        yield from ("lonlat" if fixes.lonlat else "planar", fixes.points)
    if fixes.times is not None and fixes.clock is not None:
        times, clock = fixes.times, fixes.clock
        if clock is Clock.WRAPPING_DAY and "times" not in measure.needs:
            clock = Clock.DAY  # The distances are the same, so a store from 0.2.0 may resume.
        yield from (clock.name, times.view(np.int64) if times.dtype.kind == "M" else times)
    if fixes.places is not None:
        rows = table_rows(measure, fixes)
        yield from ("places", _first_visits(fixes) if rows is None else rows)


def _first_visits(fixes: Fixes) -> NDArray[np.int64]:
    """Each place as the row where it first occurs. Labels can be anything, with any repr."""
    assert fixes.places is not None
    assert fixes.place_labels is not None
    first = np.full(len(fixes.place_labels), len(fixes.places), np.int64)
    np.minimum.at(first, fixes.places, np.arange(len(fixes.places)))
    return first[fixes.places]


def _digest(parts: Iterable[NDArray[Any] | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        array = np.frombuffer(part.encode(), np.uint8) if isinstance(part, str) else part
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(array.reshape(-1).data)
    return f"sha256:{digest.hexdigest()}"
