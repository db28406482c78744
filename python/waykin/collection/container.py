"""What a collection holds, and how it is indexed. `Trajectories` adds the steps."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import partial
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin.collection import display, kept, migration
from waykin.collection.fixes import Clock, Fixes, read_only
from waykin.collection.selection import as_fix_mask, as_index, as_indices
from waykin.collection.trajectory import Trajectory
from waykin.times import zones


class Container:
    """Fixes, and what is known of each trajectory and of the whole."""

    def __init__(
        self,
        fixes: Fixes,
        ids: NDArray[Any],
        *,
        persons: NDArray[Any] | None = None,
        sources: NDArray[Any] | None = None,
        dropped: Mapping[str, int] | None = None,
        roles: Mapping[str, str] | None = None,
        zone: str | tzinfo | None = None,
        guessed_persons: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        # Internal, so it trusts its arguments. `roles` names the column that was read for each.
        if not isinstance(fixes, Fixes):
            raise TypeError("make a collection with Trajectories.from_arrays or from_frame")
        if columns is not None:  # As 0.2.0 pickled the roles.
            roles, guessed_persons = columns, migration.guessed_persons(columns)
        self._fixes = fixes.read_only()
        self._ids = read_only(ids)
        self._persons = None if persons is None else read_only(persons)
        self._sources = self._ids if sources is None else read_only(sources)
        self._dropped = dropped or {}
        self._roles = roles or {}
        self._guessed_persons = guessed_persons
        # UTC is how times are exchanged, so it says nothing of where midnight is.
        local = None if zone is None or fixes.clock is not Clock.ZONED else zones.as_zone(zone)
        self._zone = None if local is UTC or str(local) in ("UTC", "Etc/UTC") else local

    @property
    def ids(self) -> NDArray[Any]:
        """The name of each trajectory."""
        return self._ids

    @property
    def persons(self) -> NDArray[Any] | None:
        """Who made each trajectory, or None if that is not known."""
        return self._persons

    @property
    def sources(self) -> NDArray[Any]:
        """The id that each trajectory had before any `split` or `clip`."""
        return self._sources

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of fixes in each trajectory."""
        return self._fixes.lengths()

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows were left out on reading or by `drop_jumps`, by reason."""
        return dict(self._dropped)

    @property
    def lonlat(self) -> bool:
        """Whether positions are longitude and latitude, and so distances are metres."""
        return self._fixes.lonlat

    @property
    def columns(self) -> list[str]:
        """The names of the kept columns, each of which ``trips[name]`` gives.

        A null is NaN or NaT, and None in text and booleans. Integers with nulls come out as floats,
        or as objects if floats would change them.
        """
        return list(self._fixes.columns)

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Trajectory]:
        return map(self._one, range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Trajectory: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    def __getitem__(self, key: Any) -> Trajectory | Self | NDArray[Any]:
        if isinstance(key, int | np.integer) and not isinstance(key, bool):
            return self._one(as_index(int(key), len(self._ids)))
        if isinstance(key, str):
            return kept.values_of(self._fixes, key)
        rows = as_indices(key, len(self))
        return self._of_rows(self._fixes.select(rows), rows)

    def assign(self, /, **columns: ArrayLike) -> Self:
        """Add or replace kept columns. Ids, persons, times and positions stay as they are.

        Parameters
        ----------
        **columns : array_like
            Each a value per fix, a value per trajectory, or one value for all. They are copied,
            and taken in order, but a pandas Series that is indexed by the ids, as from
            ``groupby("id")``, is matched by id. None, NaN, NaT and masked values are nulls.
            Values that are not all numbers, booleans, instants or durations become text.

        Returns
        -------
        Trajectories
            The same trajectories, with these columns.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (1, 0)], [(5, 5)]])
        >>> trips.assign(mode=["bus", "walk"])["mode"].tolist()
        ['bus', 'bus', 'walk']
        """
        added = {
            name: kept.per_fix(self._fixes, self._ids, name, values)
            for name, values in columns.items()
        }
        return self._with(replace(self._fixes, columns={**self._fixes.columns, **added}))

    def where(self, mask: ArrayLike) -> Self:
        """Keep the fixes where a mask holds.

        The fixes that are left are joined up, so use ``split(by=)`` to get each run by itself.

        Parameters
        ----------
        mask : array_like of bool
            A value per fix. A null counts as false.

        Returns
        -------
        Trajectories
            The trajectories that still have a fix, under the same ids.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (1, 0), (2, 0)], [(5, 5)]])
        >>> trips = trips.assign(accuracy=[4, 90, 6, 75])
        >>> trips.where(trips["accuracy"] < 20).lengths.tolist()
        [2]
        """
        fixes = self._fixes.keep(as_fix_mask(mask, self._fixes.offsets[-1]))
        rows = np.flatnonzero(fixes.lengths())
        return self._of_rows(replace(fixes, offsets=np.r_[0, fixes.offsets[rows + 1]]), rows)

    def __repr__(self) -> str:
        return "<Trajectories: " + "\n  ".join(self._description()) + ">"

    def _repr_html_(self) -> str:
        return display.html_table(self._description(), self._fixes, self._ids, self._persons)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because arrays come out of a pickle writable.
        return partial(type(self), **self._attributes()), (self._fixes.without_unused_labels(),)

    def _description(self) -> list[str]:
        return display.describe(self._fixes, self._roles, self._dropped)

    def _one(self, row: int) -> Trajectory:
        person = None if self._persons is None else self._persons.item(row)
        return Trajectory(
            self._fixes.between(row, row + 1), self._ids.item(row), person, (self, row)
        )

    def _attributes(self) -> dict[str, Any]:
        names = "ids", "persons", "sources", "dropped", "roles", "zone", "guessed_persons"
        return {name: getattr(self, f"_{name}") for name in names}

    def _with(self, fixes: Fixes, **changes: Any) -> Self:
        return type(self)(fixes, **(self._attributes() | changes))

    def _of_rows(self, fixes: Fixes, rows: NDArray[Any], ids: NDArray[Any] | None = None) -> Self:
        """New trajectories, each made from the one at its row."""
        persons = None if self._persons is None else self._persons[rows]
        ids = self._ids[rows] if ids is None else ids
        return self._with(fixes, ids=ids, persons=persons, sources=self._sources[rows])
