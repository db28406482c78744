"""What `k_gather` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._tables import Tabular
from waykin.collection.display import counted


@dataclass(frozen=True, eq=False, repr=False)
class Gathering(Tabular):
    """Groups of at least k, each around one of its members.

    Attributes:
        labels: Each row's group, from 0 up, or -1 for an outlier.
        centers: For each label, the row of the group's centre.
        distances: From each row to its centre. An outlier has none, and so infinity.
        radius: The largest distance within a group.
        lower_bound: No gathering with the same k, persons and outliers has a smaller radius.
        ids: Each row's id or, for a matrix, its number.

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

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of rows in each group."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.centers))

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """Each row's id, its label, its centre's id and the distance."""
        center = self.ids[self.centers[self.labels]]
        if (self.labels < 0).any():
            center = np.where(self.labels < 0, np.array(None), center.astype(object))
        return {"id": self.ids, "label": self.labels, "center": center, "distance": self.distances}

    def __repr__(self) -> str:
        least, most = self.sizes.min(), self.sizes.max()
        span = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        parts = [f"{counted(len(self.centers), 'group', 'groups')} of {span}"]
        if outliers := int((self.labels < 0).sum()):
            parts.append(counted(outliers, "outlier", "outliers"))
        parts.append(f"radius {self.radius:,.6g} (lower bound {self.lower_bound:,.6g})")
        return f"<Gathering: {', '.join(parts)}>"
