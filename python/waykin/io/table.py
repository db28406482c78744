"""The one kind of table that every file, frame and geometry becomes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._sql import HAS_DIGIT
from waykin.columns import Column, is_missing

FILE = "<file>"
"""The column that says which file each row came from."""

PART = "<part>"
"""A format's own grouping of rows, which gives the ids if no column does."""

HEAD_ROWS = 2000
"""How many rows are looked at in choosing columns."""

Cells = Sequence[Any] | NDArray[Any] | Column
"""A list with None for empty cells, an array that is masked there, or a finished column."""


class Geometries(NamedTuple):
    """The vertices of a table's points or lines, one row's after another's."""

    name: str
    vertices: NDArray[np.float64]
    counts: NDArray[np.int64]
    """How many vertices each row has, which may be none."""
    lonlat: bool
    times: Cells | None = None
    """A time for each vertex, if the lines carry any."""
    along: Mapping[str, Cells] = {}
    """Other columns with a cell for each vertex."""

    @property
    def are_lines(self) -> bool:
        """Whether each row is a trajectory rather than a fix."""
        return self.times is not None or bool((self.counts > 1).any())


class Shortcuts(NamedTuple):
    """SQL that types plainly written text during a scan, which spares judging it afterwards.

    ``{cell}`` stands for the text. A source is free to ignore these.
    """

    forms: Sequence[str] = ()
    """Each is null for any spelling but its own. The first that fits every cell is used."""
    filled: str = HAS_DIGIT
    """Whether a cell has a value, and so must fit."""
    fit_head: bool = False
    """Whether the first form is known to fit the first rows, which spares trying it on them."""


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, which are loaded once their roles are known."""

    head: Mapping[str, Column]
    """The first rows of every column."""
    load: Callable[[Mapping[str, Shortcuts]], dict[str, Column]]
    """All rows of the columns named, in one pass."""
    roles: Mapping[str, Any] = field(default_factory=dict)
    """The options that the format settles, unless the caller gives them."""
    shapes: Geometries | None = None
    zones: Mapping[str, str | tzinfo] = field(default_factory=dict)
    """The zones that columns of instants were given in."""
    lacking: Mapping[str, str] = field(default_factory=dict)
    """For each column that only some of the files have, a file without it."""
    is_typed: bool = False
    """Whether text is text by its owner's choice, and not because the format has nothing else."""

    @classmethod
    def of(
        cls,
        columns: Mapping[str, Cells],
        roles: Mapping[str, Any] | None = None,
        shapes: Geometries | None = None,
    ) -> "Table":
        """Columns that are in memory."""
        whole = {name: to_column(cells) for name, cells in columns.items()}
        head = {
            name: column.take(slice(HEAD_ROWS)).without_unused_labels()
            for name, column in whole.items()
        }
        return cls(head, lambda names: {n: whole[n] for n in names}, roles or {}, shapes)


def to_column(cells: Cells, *, utc: bool = False) -> Column:
    """The cells as a column. Its labels may be any objects, so that ids stay as they are."""
    if isinstance(cells, Column):
        return cells
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iufbmM":
        if cells.dtype.kind == "f":  # Their width says how many digits an id may have lost.
            return Column(np.ma.filled(cells, np.nan))
        return Column.from_numpy(cells, utc=utc and cells.dtype.kind == "M")
    items = cells.tolist() if isinstance(cells, np.ndarray) else cells
    try:
        column = _coded(items)
    except TypeError:  # Lists and the like have no hash.
        column = _coded([None if is_missing(item) else str(_listed(item)) for item in items])
    assert column.labels is not None
    kinds = set(map(type, column.labels))
    if kinds and (kinds == {bool} or kinds <= {int, float, np.int64, np.float64}):
        values = np.array(column.labels.tolist())
        if values.tolist() == column.labels.tolist() and values.dtype.kind in "bif":
            return Column.from_numpy(np.ma.array(values[column.values], mask=column.is_null()))
    return column


def relabel(codes: NDArray[Any], labels: Sequence[Any]) -> Column:
    """A column from indices into labels, some of which may be equal or empty."""
    merged = _coded(labels)
    return Column(np.append(merged.values, np.int32(-1))[codes], merged.labels)


def as_text(column: Column) -> Column:
    """A column of labels, with each written out."""
    assert column.labels is not None
    is_text = set(map(type, column.labels)) <= {str}
    return column if is_text else relabel(column.values, [str(_listed(x)) for x in column.labels])


def texts_of(column: Column) -> NDArray[np.object_]:
    """The distinct texts of a column, which has none if it is of another kind."""
    labels = None if column.labels is None else as_text(column).labels
    return np.empty(0, object) if labels is None else labels


def says(column: Column, *words: str) -> NDArray[np.bool_]:
    """Whether each cell is one of these words, which are given in lower case."""
    column = as_text(column.to_text())
    saying = [text.strip().lower() in words for text in texts_of(column)]
    return np.asarray(np.array([*saying, False])[column.values])


def _coded(items: Sequence[Any]) -> Column:
    index = dict.fromkeys(items, -1)
    labels = [item for item in index if (item if type(item) is str else not is_missing(item))]
    index.update(zip(labels, range(len(labels)), strict=True))
    codes = np.fromiter(map(index.__getitem__, items), np.int32, len(items))
    return Column(codes, np.fromiter(labels, object, len(labels)))


def _listed(item: Any) -> Any:
    """Nested lists in place of arrays, whose own text is rounded and shortened."""
    if isinstance(item, np.ndarray):
        item = item.tolist()
    return list(map(_listed, item)) if isinstance(item, list | tuple) else item
