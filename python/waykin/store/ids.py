"""Ids as an array that Zarr can hold. No pickles, so that opening a store runs no code."""

import json
from collections.abc import Callable
from datetime import date, datetime
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from waykin.collection.labels import as_column, as_python

_TYPES: dict[str, tuple[type, Callable[[str], object]]] = {
    "datetime": (datetime, datetime.fromisoformat),  # First, since a datetime is also a date.
    "date": (date, date.fromisoformat),
    "datetime64": (np.datetime64, np.datetime64),
    "uuid": (UUID, UUID),
}
"""The types that JSON lacks and that can be read back from their text."""


def encode(ids: NDArray[Any], *, typed: bool = False) -> tuple[str, NDArray[Any]]:
    """Their kind, which is "integer", "text" or "json", and their values.

    Unless `typed`, a date or a UUID is only its text.
    """
    labels = as_python(ids)
    if (column := as_column(labels)).dtype == np.int64:
        return "integer", column
    if all(isinstance(label, str) for label in labels):
        return "text", np.array(labels, np.dtypes.StringDType())
    texts = [json.dumps(label, default=_typed if typed else _plain) for label in labels]
    return "json", np.array(texts, np.dtypes.StringDType())


def decode(kind: str, values: NDArray[Any]) -> NDArray[Any]:
    """The ids again. Any of a type that a store does not know come back as text."""
    labels = values.tolist()
    return as_column([_revived(json.loads(text)) for text in labels] if kind == "json" else labels)


def _plain(label: object) -> object:
    is_number = isinstance(label, np.generic) and label.dtype.kind in "biuf"
    return np.asarray(label).item() if is_number else str(label)


def _typed(label: object) -> object:
    for name, (kind, _) in _TYPES.items():
        if isinstance(label, kind):
            return {name: str(label)}
    return _plain(label)


def _revived(value: Any) -> Any:
    if isinstance(value, dict):
        [(name, text)] = value.items()
        return _TYPES[name][1](text)
    return tuple(map(_revived, value)) if isinstance(value, list) else value
