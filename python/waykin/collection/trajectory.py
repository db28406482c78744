"""One trajectory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection import display
from waykin.collection.fixes import Fixes, read_only


class Trajectory:
    """One trajectory of a collection, as given by ``trips[i]``. Its arrays are read-only.

    >>> import waykin as wk
    >>> trip = wk.Trajectories.from_arrays([[(0, 0), (3, 4)]], [[0, 60]], ids=["a"])[0]
    >>> trip
    <Trajectory 'a': 2 fixes, x/y, plain seconds>
    >>> trip.times
    array([ 0., 60.])
    """

    __slots__ = ("_fixes", "_id", "_person")

    def __init__(self, fixes: Fixes, id: Any, person: Any = None) -> None:
        self._fixes, self._id, self._person = fixes, id, person

    @property
    def id(self) -> Any:
        """Its name in the collection."""
        return self._id

    @property
    def person(self) -> Any:
        """Who made it, or None."""
        return self._person

    @property
    def lonlat(self) -> bool:
        """Whether the points are degrees of longitude and latitude."""
        return self._fixes.lonlat

    @property
    def points(self) -> NDArray[np.float64] | None:
        """A row per fix, or None when there are only places."""
        return self._fixes.points

    @property
    def times(self) -> NDArray[Any] | None:
        """``datetime64[us]`` for instants (in UTC if zoned), else floats, or None."""
        return self._fixes.times

    @property
    def places(self) -> NDArray[Any] | None:
        """The label of each fix's place, or None."""
        codes, labels = self._fixes.places, self._fixes.place_labels
        return None if codes is None or labels is None else read_only(labels[codes])

    def __len__(self) -> int:
        return int(self._fixes.offsets[-1])

    def __repr__(self) -> str:
        return f"<Trajectory {self._id!r}: {display.contents(self._fixes)}>"

    def __getstate__(self) -> tuple[Fixes, Any, Any]:
        return self._fixes.without_unused_labels(), self._id, self._person

    def __setstate__(self, state: tuple[Fixes, Any, Any]) -> None:
        fixes, self._id, self._person = state
        self._fixes = fixes.read_only()
