"""Ids as an array that Zarr can hold. No pickles, so that opening a store runs no code."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.labels import as_column, as_python


def encode(ids: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    """Their kind, which is "integer", "text" or "json", and their values."""
    labels = as_python(ids)
    if (column := as_column(labels)).dtype == np.int64:
        return "integer", column
    if all(isinstance(label, str) for label in labels):
        return "text", np.array(labels, np.dtypes.StringDType())
    texts = [json.dumps(label, default=_plain) for label in labels]
    return "json", np.array(texts, np.dtypes.StringDType())


def decode(kind: str, values: NDArray[Any]) -> NDArray[Any]:
    """The ids again. Any that were not numbers, text or tuples of them come back as text."""
    labels = values.tolist()
    return as_column([_tupled(json.loads(text)) for text in labels] if kind == "json" else labels)


def _plain(label: object) -> object:
    is_number = isinstance(label, np.generic) and label.dtype.kind in "biuf"
    return np.asarray(label).item() if is_number else str(label)


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
