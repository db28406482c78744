"""Results that have rows."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from typing import Any

from numpy.typing import NDArray

from waykin.io.writing import frames
from waykin.io.writing.files import write_sheet
from waykin.io.writing.sheet import Sheet


class Tabular(ABC):
    """A result with rows."""

    @abstractmethod
    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table in a form that any frame library takes.

        Returns
        -------
        dict of str to numpy.ndarray
            The columns by name.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.k_gather([[0, 1], [1, 0]], k=2).to_columns()["label"].tolist()
        [0, 0]
        """

    def to_frame(self) -> Any:
        """The table as a pandas frame.

        Returns
        -------
        pandas.DataFrame
            The columns of `to_columns`. Times that have a zone are shown in it.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.k_gather([[0, 1], [1, 0]], k=2).to_frame().columns.tolist()
        ['id', 'label', 'center', 'distance']
        """
        return frames.to_frame(self._sheet())

    def to_geopandas(self) -> Any:
        """The table with a geometry for each row, if its rows have a place on the map.

        Returns
        -------
        geopandas.GeoDataFrame
            The columns of `to_frame`. The CRS is WGS 84, or None for planar data.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(3, 4), (3, 4), (900, 4)]], [[0, 600, 660]])
        >>> trips.stops(radius=50, min_duration="5min").to_geopandas().geometry[0].wkt
        'POINT (3 4)'
        """
        return frames.to_geopandas(self._sheet())

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            Its ending gives the format: ``.csv``, ``.csv.gz``, ``.parquet``, ``.gpkg``,
            ``.geojson`` or ``.gpx``. The last two take no planar positions, and GPX only points
            (as waypoints) and lines. A table with no positions has no geometry in a map file.
            A file that is already there is replaced.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.k_gather([[0, 1], [1, 0]], k=2).write("groups.csv")
        >>> with open("groups.csv") as file:
        ...     print(file.readline().strip())
        id,label,center,distance
        """
        write_sheet(self._sheet(), path)

    def _sheet(self) -> Sheet:
        """A table with zoned times, or with a place on the map, says so here."""
        return Sheet(self.to_columns())


def sheet_of(table: Tabular) -> Sheet:
    """A result's columns, with their zone and their shapes."""
    return table._sheet()
