"""What `k_gather` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.display import counted
from waykin.verbs.routes import Grouping, groups_in_words


@dataclass(frozen=True, eq=False, repr=False)
class Gathering(Grouping):
    """Groups of at least k, each around one of its members.

    Attributes
    ----------
    labels : array of int
        Each row's group, from 0 up, or -1 for an outlier.
    centers : array of int
        For each label, the row of the group's centre.
    distances : array of float
        From each row to its centre. An outlier has none, and so infinity.
    radius : float
        The largest distance within a group.
    lower_bound : float
        No gathering with the same k, persons and outliers has a smaller radius.
    ids : array
        Each row's id or, for a matrix, its number.

    Examples
    --------
    >>> import waykin as wk
    >>> groups = wk.k_gather([[0, 1, 9], [1, 0, 8], [9, 8, 0]], k=2, outliers=1)
    >>> groups
    <Gathering: 1 group of 2, 1 outlier, radius 1 (lower bound 1)>
    >>> groups.to_frame()
       id  label center  distance
    0   0      0      0       0.0
    1   1      0      0       1.0
    2   2     -1   None       inf
    """

    labels: NDArray[np.int64]
    centers: NDArray[np.int64]
    distances: NDArray[np.float64]
    radius: float
    lower_bound: float
    ids: NDArray[Any]

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table, for any frame library.

        Returns
        -------
        dict of arrays
            Each row's ``id``, its ``label``, the id of its ``center`` and the ``distance`` to that.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.k_gather([[0, 1], [1, 0]], k=2).to_columns()["distance"].tolist()
        [0.0, 1.0]
        """
        return super().to_columns() | {"distance": self.distances}

    def __repr__(self) -> str:
        parts = [groups_in_words(self.sizes, "group", "groups")]
        if outliers := int((self.labels < 0).sum()):
            parts.append(counted(outliers, "outlier", "outliers"))
        parts.append(f"radius {self.radius:,.6g} (lower bound {self.lower_bound:,.6g})")
        return f"<Gathering: {', '.join(parts)}>"
