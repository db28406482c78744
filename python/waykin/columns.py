"""Kept columns: whatever a table holds beside ids, times and positions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

_EXACT_IN_A_FLOAT = 2**53


@dataclass(frozen=True, eq=False)
class Column:
    """A typed value for each row, any of which may be null, with no Python object per row.

    | `kind`   | `values`          | A null is                    |
    |----------|-------------------|------------------------------|
    | number   | float64           | NaN                          |
    | integer  | int64             | 0, and true in `missing`     |
    | boolean  | bool              | False, and true in `missing` |
    | instant  | datetime64[us]    | NaT                          |
    | duration | timedelta64[us]   | NaT                          |
    | text     | int32 codes       | -1                           |

    >>> from waykin.columns import Column
    >>> Column.from_texts(["tug", None, "tug"]).to_numpy().tolist()
    ['tug', None, 'tug']
    """

    values: NDArray[Any]
    labels: NDArray[np.object_] | None = None
    """The distinct strings that the codes of a text column stand for."""
    missing: NDArray[np.bool_] | None = None
    """The nulls of integers and booleans, which have no value to spare."""
    utc: bool = False
    """Whether instants had a time zone, and so are in UTC."""

    @classmethod
    def from_numpy(cls, array: NDArray[Any], *, utc: bool = False) -> "Column":
        """A flat array, which may be masked and may be shared. Other types become text."""
        values, nulls = np.ma.getdata(array), np.ma.getmaskarray(array)
        kind = values.dtype.kind
        if kind not in _STORED or (kind == "u" and values[~nulls].max(initial=0) >= 2**63):
            return cls.from_texts(array.tolist())
        dtype, null = _STORED[kind]
        values = values.astype(dtype, copy=False)
        if not nulls.any():
            return cls(values, utc=utc)
        return cls(np.where(nulls, null, values), None, nulls if kind in "biu" else None, utc)

    @classmethod
    def from_texts(cls, texts: Sequence[Any]) -> "Column":
        """The text of each item, with None as null."""
        codes: dict[str, int] = {}
        coded = (-1 if text is None else codes.setdefault(str(text), len(codes)) for text in texts)
        return cls(np.fromiter(coded, np.int32, len(texts)), np.array(list(codes), object))

    @classmethod
    def nulls(cls, count: int) -> "Column":
        """A column that a table lacks. `concat` gives it the kind of the other parts."""
        return cls(np.full(count, np.nan))

    @classmethod
    def concat(cls, parts: Sequence["Column"]) -> "Column":
        """One after another. Integers join numbers if no digit is lost; other mixtures are text."""
        nulls = [part.is_null() for part in parts]
        known = [part for part, null in zip(parts, nulls, strict=True) if not null.all()]
        first = (known or parts)[0]
        if first.kind != "text" and all((p.kind, p.utc) == (first.kind, first.utc) for p in known):
            arrays = [
                np.zeros(len(part), first.values.dtype) if null.all() else part.values
                for part, null in zip(parts, nulls, strict=True)
            ]
            joined = np.ma.array(np.concatenate(arrays), mask=np.concatenate(nulls))
            return cls.from_numpy(joined, utc=first.utc)
        if all(part.kind == "number" or part._fits_floats() for part in known or [first]):
            return cls(np.concatenate([part.to_floats() for part in parts]))
        return cls._join_texts([part.to_text().without_unused_labels() for part in parts])

    @property
    def kind(self) -> str:
        """Number, integer, boolean, instant, duration or text."""
        return "text" if self.labels is not None else _KINDS[self.values.dtype.kind]

    def __len__(self) -> int:
        return len(self.values)

    def is_null(self) -> NDArray[np.bool_]:
        """Whether each row has no value."""
        if self.missing is not None:
            return self.missing
        return np.asarray(np.isnan(self.values) if self.labels is None else self.values < 0)

    def take(self, rows: NDArray[Any] | slice) -> "Column":
        """The given rows."""
        missing = None if self.missing is None else self.missing[rows]
        return Column(self.values[rows], self.labels, missing, self.utc)

    def changes(self) -> NDArray[np.bool_]:
        """Whether each row but the first differs from the one before. Nulls are all alike."""
        nulls = self.is_null()
        differs = (self.values[1:] != self.values[:-1]) & ~nulls[1:]
        return np.asarray(differs | (nulls[1:] != nulls[:-1]))

    def to_masked(self) -> "np.ma.MaskedArray[Any, Any]":
        """`values`, masked where null."""
        return np.ma.array(self.values, mask=self.is_null())

    def to_numpy(self) -> NDArray[Any]:
        """The values as users see them, which may be `values` itself.

        Text is objects, with None for null. Integers with nulls are floats with NaN; booleans
        with nulls, and integers that floats would change, are objects too.
        """
        if self.labels is not None:
            if not len(self.labels):
                return np.full(len(self), None)
            texts = self.labels[self.values]
            texts[self.values < 0] = None
            return np.asarray(texts)
        if self.missing is None or not self.missing.any():
            return self.values
        if self._fits_floats():
            return self.to_floats()
        return np.where(self.missing, np.array(None), self.values)

    def to_floats(self) -> NDArray[np.float64]:
        """Numbers as floats, with NaN for nulls. They may be `values` itself."""
        floats = self.values.astype(np.float64, copy=False)
        return floats if self.kind == "number" else np.where(self.is_null(), np.nan, floats)

    def to_text(self) -> "Column":
        """The same values, written out."""
        if self.labels is not None:
            return self
        distinct, codes = np.unique(self.values, return_inverse=True)
        labels = np.array([f"{value}{'Z' * self.utc}" for value in distinct], object)
        return Column(np.where(self.is_null(), -1, codes).astype(np.int32), labels)

    def without_unused_labels(self) -> "Column":
        """The same values. A selection otherwise shares all its parent's labels."""
        if self.labels is None:
            return self
        used = np.zeros(len(self.labels) + 1, bool)
        used[self.values] = True
        codes = np.full(len(used), -1, np.int32)
        rows = np.flatnonzero(used[:-1])
        codes[rows] = np.arange(len(rows))
        return replace(self, values=codes[self.values], labels=self.labels[rows])

    def _fits_floats(self) -> bool:
        return self.kind == "integer" and bool(
            self.values.min(initial=0) >= -_EXACT_IN_A_FLOAT
            and self.values.max(initial=0) <= _EXACT_IN_A_FLOAT
        )

    @classmethod
    def _join_texts(cls, parts: Sequence["Column"]) -> "Column":
        codes: dict[str, int] = {}
        recoded = []
        for part in parts:
            assert part.labels is not None
            new_codes = [codes.setdefault(label, len(codes)) for label in part.labels]
            recoded.append(np.array([*new_codes, -1], np.int32)[part.values])
        return cls(np.concatenate(recoded), np.array(list(codes), object))


_KINDS = {"f": "number", "i": "integer", "b": "boolean", "M": "instant", "m": "duration"}
_STORED: dict[str, tuple[str, Any]] = {
    "f": ("f8", np.nan),
    "i": ("i8", 0),
    "u": ("i8", 0),
    "b": ("?", False),
    "M": ("M8[us]", np.datetime64("NaT", "us")),
    "m": ("m8[us]", np.timedelta64("NaT", "us")),
}
"""The stored type and its null, by NumPy's kind."""


def is_missing(value: Any) -> bool:
    """Whether `value` is None or, like NaN, NaT and pandas' NA, does not equal itself."""
    if isinstance(value, np.ndarray):
        return False
    same = value == value
    return value is None or (same is not True and same is not np.True_)
