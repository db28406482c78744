"""Columns as ids, persons and places."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.io.table import relabel


def as_labels(column: Column, name: str) -> Column:
    """A column as codes and labels of any type. Text has one Unicode form."""
    if column.labels is not None:
        labels = column.labels.tolist()
        if set(map(type, labels)) != {str} or "".join(labels).isascii():
            return column
        return relabel(column.values, [unicodedata.normalize("NFC", label) for label in labels])
    known, codes = ~column.is_null(), np.full(len(column), -1, np.int32)
    values, codes[known] = np.unique(column.values[known], return_inverse=True)
    if values.dtype.kind == "f" and (values == np.floor(values)).all():  # A gap made them floats.
        if (np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)).any():
            raise ValueError(
                f"the column {name!r} holds floats such as {values[np.abs(values).argmax()]}, "
                "whose last digits are lost: load it as text or integers"
            )
        values = values.astype(np.int64)
    return Column(codes, values)


def joined(parts: Sequence[Column], mark: str = "/") -> Column:
    """One label for each combination, such as "ann/3"."""
    whole, *others = parts
    for other in others:
        width = max(len(labels_of(other)), 1)
        missing = whole.is_null() | other.is_null()
        pairs = as_labels(Column(whole.values * np.int64(width) + other.values, None, missing), "")
        left, right = np.divmod(labels_of(pairs), width)
        both = zip(labels_of(whole)[left], labels_of(other)[right], strict=True)
        whole = relabel(pairs.values, [f"{a}{mark}{b}" for a, b in both])
        if len(labels_of(whole)) < len(left):
            raise ValueError(
                f'different ids read the same when joined by "{mark}": make one column'
            )
    return whole


def labels_of(column: Column) -> NDArray[Any]:
    """The labels of a column that has some."""
    assert column.labels is not None
    return column.labels
