"""One trajectory."""

from __future__ import annotations

from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection import display, kept
from waykin.collection.fixes import Fixes, read_only


class Trajectory:
    """One trajectory of a collection, as given by ``trips[i]``. Its arrays are read-only.

    ``trip[name]`` gives a kept column's value at each fix.

    Examples
    --------
    >>> import waykin as wk
    >>> trip = wk.Trajectories.from_arrays([[(0, 0), (3, 4)]], [[0, 60]], ids=["a"])[0]
    >>> trip
    <Trajectory 'a': 2 fixes, x/y, plain seconds>
    >>> trip.times
    array([ 0., 60.])
    """

    __slots__ = ("_fixes", "_id", "_origin", "_person")

    def __init__(
        self, fixes: Fixes, id: Any, person: Any = None, origin: tuple[Any, int] | None = None
    ) -> None:
        # The origin is its collection and row, which know the rest of what `concat` must keep.
        self._fixes, self._id, self._person, self._origin = fixes, id, person, origin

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

    @property
    def columns(self) -> list[str]:
        """The names of the kept columns."""
        return list(self._fixes.columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not isinstance(name, str):
            # Which also tells NumPy that this is no sequence.
            raise KeyError(
                "a trajectory takes a column's name: its fixes are in .points and .times"
            )
        return kept.values_of(self._fixes, name)

    def __len__(self) -> int:
        return int(self._fixes.offsets[-1])

    def __repr__(self) -> str:
        return f"<Trajectory {self._id!r}: {display.contents(self._fixes)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            return object.__new__, (type(self),), (self._fixes, self._id, self._person)
        collection, row = self._origin
        return getitem, (collection[[row]], 0)

    def __setstate__(self, state: tuple[Fixes, Any, Any]) -> None:
        # As 0.2.0 pickled it, with no collection.
        fixes, self._id, self._person = state
        self._fixes, self._origin = fixes.read_only(), None
