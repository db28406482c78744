from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from waykin._core.curves import Geometry
from waykin._core.running import _Control, _Floats, _Ints

# Rows of column, row and slot; where each trip starts among them; its person; the slots in a day
# that wraps.
_Trips: TypeAlias = tuple[_Ints, _Ints, _Ints, int | None]
# Rows of xmin, ymin, xmax, ymax, the middle's x and y, and the radius of the circle about it.
_Squares: TypeAlias = _Floats

@final
class Grid:
    def __new__(cls, side: float, lonlat: bool) -> Grid: ...
    def cells(self, points: _Floats) -> _Ints: ...
    def middles(self, visits: _Ints) -> _Floats: ...
    def regroup(
        self,
        trips: _Trips,
        labels: _Ints,
        k: int,
        window: int | None,
        control: _Control,
    ) -> _Ints: ...
    def routes(
        self, trips: _Trips, labels: _Ints, most: int, control: _Control
    ) -> tuple[_Ints, _Squares, _Ints]: ...
    def crowded_squares(self, visits: _Ints, people: _Ints, k: int) -> _Squares: ...

def first_discs(points: _Floats, radius: float, lonlat: bool, key: bytes) -> _Floats: ...
def tile(
    points: _Floats, geometry: Geometry, side: float
) -> tuple[NDArray[np.int32], _Ints, _Floats]: ...
