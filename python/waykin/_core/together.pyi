from typing import TypeAlias

from waykin._core.curves import Curves, Geometry
from waykin._core.running import _Control, _Floats, _Ints
from waykin._core.steps import _Flags, _Log

# Curves, their gaps and their owners.
_Side: TypeAlias = tuple[Curves, _Flags, _Ints]
# radius, min_speed, min_duration, max_break, whether equal owners are surely one, the most to find.
_Terms: TypeAlias = tuple[float, float, float, float, bool, int]

# i and j; then start, end, time, distance and the points, flat.
def encounters(
    side: _Side, others: _Side | None, geometry: Geometry, terms: _Terms, control: _Control
) -> tuple[list[_Ints], list[_Floats]]: ...

# The sizes and all the members; then start and end. `wanted` is the least size, the least duration
# and the most members in all, beyond which the result is None.
def convoys(
    side: _Side,
    geometry: Geometry,
    terms: _Terms,
    wanted: tuple[int, float, int],
    control: _Control,
) -> tuple[list[_Ints], list[_Floats]] | None: ...

# The track of each pass; then its first and last fractional fix, and its distance. Under "Edit",
# positions are the numbers of places, as Geometry.TABLE.
def passes(
    route: _Log, log: _Log, gaps: _Flags, measure: str, radius: float, control: _Control
) -> tuple[_Ints, list[_Floats]]: ...
