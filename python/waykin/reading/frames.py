"""Collections from data frames."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.trajectories import Trajectories
from waykin.reading.arrays import ArrayTable
from waykin.reading.build import build
from waykin.reading.neighbours import unwrap
from waykin.reading.table import Options, Times

_ZONE_NAME = re.compile(r"[A-Z]\w+(/[\w+-]+)+")


def read_frame(frame: Any, options: Options) -> Trajectories:
    """The trajectories in a data frame; see `Trajectories.from_frame`."""
    frame, options, shapes = unwrap(frame, options)
    return build(FrameTable(frame), options, shapes)


class FrameTable(ArrayTable):
    """Any data frame that narwhals knows. Only the columns in use are converted."""

    def __init__(self, frame: Any) -> None:
        import narwhals as nw

        self._frame: Any = nw.from_native(frame, pass_through=True)
        if not isinstance(self._frame, nw.DataFrame | nw.LazyFrame):
            raise TypeError(
                f"expected a data frame, not a {type(frame).__name__}: use wk.read for a file, "
                "or Trajectories.from_arrays for arrays"
            )
        schema = self._frame.collect_schema()
        self.names = list(schema)
        self.instants = [name for name, kind in schema.items() if kind == nw.Datetime]

    def load(self, *, labels: Sequence[str], numbers: Sequence[str], times: Sequence[str]) -> None:
        import narwhals as nw

        super().load(labels=labels, numbers=numbers, times=times)
        if isinstance(self._frame, nw.LazyFrame):
            self._frame = self._frame.select(*{*labels, *numbers, *times}).collect()

    def times(self, name: str, date: str | None, options: Options) -> Times:
        series = self._frame[name]
        if name in self.instants and series.dtype.time_zone is not None:
            in_utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            zone = series.dtype.time_zone
            return Times(in_utc.to_numpy(), True, zone if _ZONE_NAME.fullmatch(zone) else None)
        return super().times(name, date, options)

    def _column(self, name: str) -> NDArray[Any]:
        """A column with its gaps masked, where `to_numpy` would round long integers to floats."""
        series = self._frame[name]
        missing = series.is_null()
        if not missing.any():
            return np.asarray(series.to_numpy())
        known = series.filter(~missing).to_numpy()
        cells = np.zeros(len(series), known.dtype)
        mask = missing.to_numpy()
        cells[~mask] = known
        return np.ma.array(cells, mask=mask)
