from typing import final

from waykin._core.curves import Curves
from waykin._core.measures import Measure
from waykin._core.running import _Control, _Floats, _Ints

@final
class Index:
    def __new__(cls, measure: Measure, curves: Curves, control: _Control) -> Index: ...
    def knn(
        self,
        queries: Curves | None,
        k: int,
        radius: float,
        indices: _Ints,
        distances: _Floats,
        control: _Control,
    ) -> None: ...
    def within(
        self, queries: Curves | None, radius: float, most: int, control: _Control
    ) -> tuple[_Ints, _Ints, _Floats]: ...
    def decide(
        self, queries: Curves | None, radius: float, most: int, control: _Control
    ) -> tuple[_Ints, _Ints]: ...
    def routes(
        self, radius: float, min_size: int, most: int, control: _Control
    ) -> tuple[_Ints, _Ints]: ...
