"""What the colours of an interactive map stand for."""

from typing import Any, TypeAlias

import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from waykin.collection.labels import as_column, as_list
from waykin.columns import Column
from waykin.geometry import Floats
from waykin.io.writing.plain import in_seconds, to_plain
from waykin.io.writing.sheet import Sheet, typed
from waykin.plot.canvas import LONGEST_LEGEND, RED, SCALE, as_groups, colors_of

Legend: TypeAlias = dict[str, Floats | None]
"""Lines of text, with the colour that each explains."""

_SCALED_PERCENTILES = 2, 98
"""Beyond these the colour stays, so that a few wild values do not take the whole scale."""


class Coloring:
    """The `color` of `explore`, as a value for each row of a sheet or for each of its vertices."""

    def __init__(self, color: Any, sheet: Sheet, *, overlay: bool) -> None:
        assert sheet.shapes is not None
        count = len(next(iter(sheet.columns.values())))
        color, self._overlay = None if overlay else color, overlay
        self._name = color if isinstance(color, str) else None if color is None else "color"
        self.along: Column | None = None
        if color is None:
            self._values = Column(np.arange(count) * (sheet.shapes.kind == "lines"))
        elif not isinstance(color, str):
            self._values = typed(as_column(as_list(getattr(color, "labels", color), "color", "")))
            if len(self._values) != count:
                raise ValueError(
                    f"color has {len(self._values):,} values for {count:,} trajectories or rows: "
                    "give one for each, or assign values per fix to a column and give its name"
                )
        elif color in sheet.columns:
            self._values = typed(sheet.columns[color])
        elif color in sheet.shapes.along:
            self._values = self.along = typed(sheet.shapes.along[color])
        else:
            names = ", ".join(map(repr, [*sheet.columns, *sheet.shapes.along]))
            raise ValueError(f"there is no column {color!r} to colour by: choose from {names}")

    def grey_first(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The order of drawing, in which rows with no value lie underneath."""
        if self.along is not None:
            return rows
        values = self._values.take(rows)
        is_grey = values.is_null() | ((values.kind == "integer") and values.values == -1)
        return rows[np.argsort(~is_grey, kind="stable")]

    def for_tooltips(self) -> dict[str, Column]:
        """The values, if each row has one."""
        return {} if self._name is None or self.along is not None else {self._name: self._values}

    def colors(
        self, rows: NDArray[np.int64], vertices: NDArray[np.int64], legend: Legend
    ) -> Floats:
        """RGBA for the rows or the vertices that are drawn. Adds their meaning to `legend`."""
        if self._overlay:
            return to_rgba_array([RED] * len(rows))
        values = in_seconds(self._values.take(rows if self.along is None else vertices))
        is_scaled = values.kind in ("number", "instant")
        colors, entries = _on_a_scale(values) if is_scaled else _as_hues(values)
        if self._name is not None and len(entries) <= LONGEST_LEGEND:
            legend |= {self._name: None} | entries
        return colors


def _as_hues(values: Column) -> tuple[Floats, Legend]:
    codes, names = as_groups(to_plain(values), len(values))
    hues = colors_of(np.arange(len(names)))
    return colors_of(codes), dict(zip(map(str, names), hues, strict=True))


def _on_a_scale(values: Column) -> tuple[Floats, Legend]:
    numbers = values.to_floats()
    if not (known := numbers[np.isfinite(numbers)]).size:
        return SCALE(numbers), {}
    low, high = np.percentile(known, _SCALED_PERCENTILES)
    if low == high:
        low, high = known.min(), known.max()
    marks = np.linspace(high, low, 5)
    if values.kind == "instant":
        labels = [f"{mark.astype('M8[s]')}" for mark in marks.astype("M8[us]")]
    else:
        labels = [f"{mark:.4g}" for mark in marks]
    colors, shown = (SCALE((part - low) / (high - low or 1)) for part in (numbers, marks))
    return colors, dict(zip(labels, shown, strict=True))
