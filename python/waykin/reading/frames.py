"""Collections from data frames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from waykin.collection.trajectories import Trajectories
from waykin.reading.build import build
from waykin.reading.neighbours import unwrap
from waykin.reading.query_table import QueryTable, text_table
from waykin.reading.table import Columns, Labels, Options, Times, as_floats, as_labels


def from_frame(
    frame: Any,
    *,
    id: Columns = None,
    time: Columns = None,
    lon: str | None = None,
    lat: str | None = None,
    x: str | None = None,
    y: str | None = None,
    place: str | Literal[False] | None = None,
    person: str | Literal[False] | None = None,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    day_first: bool | None = None,
) -> Trajectories:
    """The trajectories in a data frame; see `Trajectories.from_frame`."""
    options = Options(id, time, lon, lat, x, y, place, person, tz, time_unit, day_first)
    return read_frame(frame, options)


def read_frame(frame: Any, options: Options) -> Trajectories:
    """`from_frame`, with its options gathered."""
    frame, options, shapes = unwrap(frame, options)
    return build(FrameTable(frame), options, shapes)


class FrameTable:
    """Any data frame that narwhals knows. Its text is read just as a file's is."""

    def __init__(self, frame: Any) -> None:
        import narwhals as nw

        wrapped = nw.from_native(frame, pass_through=True)
        if not isinstance(wrapped, nw.DataFrame | nw.LazyFrame):
            raise TypeError(
                f"expected a data frame, not a {type(frame).__name__}: use wk.read for a file, "
                "or Trajectories.from_arrays for arrays"
            )
        self._frame: Any = wrapped
        self.names = list(wrapped.collect_schema())

    def load(self, *, labels: Sequence[str], numbers: Sequence[str], times: Sequence[str]) -> None:
        import narwhals as nw

        if isinstance(self._frame, nw.LazyFrame):
            self._frame = self._frame.select(*{*labels, *numbers, *times}).collect()

    def labels(self, name: str) -> Labels:
        return as_labels(self._masked(name))

    def numbers(self, name: str, *, degrees: bool) -> NDArray[np.float64]:
        if self._frame[name].dtype.is_numeric():
            return as_floats(self._masked(name))
        with self._as_text(name) as table:
            table.load(labels=[], numbers=[name], times=[])
            return table.numbers(name, degrees=degrees)

    def times(self, name: str, date: str | None, options: Options) -> Times:
        import narwhals as nw

        series = self._frame[name]
        if isinstance(series.dtype, nw.Datetime) and series.dtype.time_zone is not None:
            naive = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            return Times(naive.to_numpy(), True)
        if series.dtype in (nw.Datetime, nw.Duration):
            return Times(series.to_numpy())
        if series.dtype.is_integer() or series.dtype.is_float():
            numbers = self._masked(name)
            return Times(as_floats(numbers) if np.ma.is_masked(numbers) else numbers)
        names = [name] if date is None else [name, date]
        with self._as_text(*names) as table:
            table.load(labels=[], numbers=[], times=names)
            return table.times(name, date, options)

    def _masked(self, name: str) -> NDArray[Any]:
        """A column with its gaps masked, where `to_numpy` would round long integers to floats."""
        series = self._frame[name]
        missing = series.is_null()
        if not missing.any():
            return np.asarray(series.to_numpy())
        known = series.filter(~missing).to_numpy()
        column = np.ma.masked_all(len(series), known.dtype)
        column[~missing.to_numpy()] = known
        return column

    @contextmanager
    def _as_text(self, *names: str) -> Iterator[QueryTable]:
        with text_table({name: self._masked(name) for name in names}) as table:
            yield table
