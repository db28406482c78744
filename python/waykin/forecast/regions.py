"""The regions that hold each object with a stated chance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from waykin._checks import as_count
from waykin._memory import check_room
from waykin.forecast import checks
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, norm, ratio

_BYTES_PER_POINT = 128  # With the temporary arrays that the globe takes.


@dataclass(frozen=True, eq=False, repr=False)
class Region:
    """An ellipse per object, with its axes along the map's.

    Attributes
    ----------
    center, semi_axes : ndarray
        A row per object. If `lonlat`, they are degrees, and metres east and north.
    level : float
    lonlat : bool

    Examples
    --------
    >>> from waykin import forecast as fc
    >>> fc.Disc([5, 0], max_speed=10).region(at=60)
    <Region: 1 objects, each inside with chance 0.9>
    """

    center: Floats
    semi_axes: Floats
    level: float
    lonlat: bool

    def __repr__(self) -> str:
        return f"<Region: {len(self.center):,} objects, each inside with chance {self.level:g}>"

    def outline(self, points: int = 65) -> Floats:
        """A closed ring on the map for each object, of shape (objects, points, 2).

        Longitudes run on past ±180 rather than jump, so that a ring can be drawn as it is.

        Parameters
        ----------
        points : int

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([5, 0], max_speed=10).region(at=60, level=0.25).outline(3).round()[..., 0]
        array([[ 305., -295.,  305.]])
        """
        points = as_count(points, "points", least=3)
        size = _BYTES_PER_POINT * points * max(len(self.center), 1)
        check_room(size, "these outlines", "ask for fewer points, or pick objects with model[rows]")
        angle = np.linspace(0, 2 * np.pi, points)
        angle[-1] = 0
        offsets = self.semi_axes.T[:2, :, None] * np.stack([np.cos(angle), np.sin(angle)])[:, None]
        return np.moveaxis(ground.moved(self.center.T[:2, :, None], offsets, self.lonlat), 0, -1)

    def covers(self, points: ArrayLike) -> Mask:
        """Whether each point, or one point for all, is inside its object's region.

        Parameters
        ----------
        points : array

        Returns
        -------
        ndarray of bool

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0], [50, 0]], max_speed=10).region(at=60).covers([600, 0])
        array([False,  True])
        """
        center = self.center.T
        checked = checks.positions(points, "points", (len(center),), self.lonlat, None)
        checked = checks.for_each(checked, "points", len(self.center))
        offset = ground.offset_to(center, checked, self.lonlat)
        # A region may be flat or a point, and rounding must not put its own centre outside it.
        rounding = 1e-6 if self.lonlat else 8 * np.spacing(np.abs(center).max(axis=0))
        beyond = np.maximum(np.abs(offset) - rounding, 0)
        scaled = np.where(beyond == 0, 0, np.minimum(ratio(beyond, self.semi_axes.T, 2.0), 2))
        return norm(scaled) <= 1
