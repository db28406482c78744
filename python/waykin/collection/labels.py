"""Columns of users' own names: ids, persons and places."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import is_missing


def as_list(values: Any, name: str, content: str) -> list[Any]:
    """The items of an ordered collection. Text, sets and mappings are taken as mistakes."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of {content}, not {type(values).__name__}")
    return as_python(values)


def as_python(values: Iterable[Any]) -> list[Any]:
    """The items, as Python's own numbers and text where they come from a flat array."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind not in "mM":
        return list(values.tolist())
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)


def as_column(labels: list[Any]) -> NDArray[Any]:
    """A flat array that changes no label: 1 stays apart from "1", and a tuple stays whole."""
    kinds = set(map(type, labels))
    if kinds <= {int, np.int64, np.int32}:
        try:
            return np.array(labels, np.int64)
        except OverflowError:
            pass
    return np.fromiter(labels, object, len(labels))


def ids_and_persons(count: int, ids: Any, persons: Any) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The checked ids, by default 0, 1, 2 and so on, and persons of `count` trajectories."""
    return (
        np.arange(count) if ids is None else _names(count, ids, "ids", distinct=True),
        None if persons is None else _names(count, persons, "persons", distinct=False),
    )


def _names(count: int, values: Any, name: str, *, distinct: bool) -> NDArray[Any]:
    labels = as_list(values, name, "labels")
    if len(labels) != count:
        raise ValueError(
            f"{name} has {len(labels):,} values for {count:,} trajectories: give one for each"
        )
    try:
        different = set(labels)
    except TypeError as error:
        raise TypeError(f"{name} must be numbers, text or tuples ({error})") from None
    if any(map(is_missing, different)):
        row = next(row for row, label in enumerate(labels) if is_missing(label))
        raise ValueError(f"{name}[{row}] is missing: give every trajectory a value")
    if distinct and len(different) < count:
        seen: dict[Any, int] = {}
        row = next(row for row, label in enumerate(labels) if seen.setdefault(label, row) != row)
        raise ValueError(
            f"trajectories {seen[labels[row]]} and {row} share the id {labels[row]!r}: "
            "give each its own id, and say who made them with persons="
        )
    return as_column(labels)
