from typing import Any, TypeAlias

from numpy.typing import NDArray
from waykin._core.curves import Curves
from waykin._core.measures import Measure
from waykin._core.running import _Control

# For each edit: whether it inserts, its position, the number of its place, and its cost.
_Edits: TypeAlias = tuple[list[bool], list[int], list[int], list[float]]

def distance(measure: Measure, a: Curves, b: Curves) -> float: ...
def distance_if_plain(measure: Measure, a: object, b: object, lonlat: bool) -> float | None: ...
def align(measure: Measure, a: Curves, b: Curves) -> tuple[float, NDArray[Any] | _Edits]: ...
def pdist(
    measure: Measure, curves: Curves, out: NDArray[Any], control: _Control, single: bool = False
) -> None: ...
def cdist(
    measure: Measure,
    a: Curves,
    b: Curves,
    out: NDArray[Any],
    control: _Control,
    single: bool = False,
) -> None: ...
