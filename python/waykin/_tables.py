"""Results that have rows."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC
from typing import Any

from numpy.typing import NDArray

from waykin.io.writing import frames
from waykin.io.writing.files import ending_of, write_sheet
from waykin.io.writing.sheet import Sheet


class Tabular(ABC):
    """A result with rows."""

    @abstractmethod
    def to_columns(self) -> dict[str, NDArray[Any]]:
        """Its columns by name, which any frame library takes."""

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

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            Its ending gives the format: ``.csv``, ``.csv.gz`` or ``.parquet``. A file that is
            already there is replaced.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import waykin as wk
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "groups.csv")
        ...     wk.k_gather([[0, 1], [1, 0]], k=2).write(file)
        ...     print(file.read_text().splitlines()[0])
        id,label,center,distance
        """
        write_sheet(self._sheet(), path)

    def _sheet(self) -> Sheet:
        """A table with zoned times, or with a place on the map, says so here."""
        return Sheet(self.to_columns())


file_format = ending_of


def write_table(
    columns: Mapping[str, NDArray[Any]], path: str | os.PathLike[str], *, utc: bool = False
) -> None:
    """Write the file whole or not at all. With `utc`, instants are marked as being in UTC."""
    write_sheet(Sheet(columns, UTC if utc else None), path)
