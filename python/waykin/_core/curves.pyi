from typing import ClassVar, final

import numpy as np
from numpy.typing import NDArray
from waykin._core.running import _Control, _Floats, _Ints

@final
class Geometry:
    PLANE: ClassVar[Geometry]
    SOLID: ClassVar[Geometry]
    SPHERE: ClassVar[Geometry]
    TABLE: ClassVar[Geometry]

@final
class Curves:
    def __new__(
        cls,
        offsets: _Ints,
        points: tuple[Geometry, _Floats] | None,
        times: _Floats | None,
        places: NDArray[np.uint32] | None,
        control: _Control,
    ) -> Curves: ...
    def simplify(self, geometry: Geometry, tolerance: float) -> NDArray[np.bool_]: ...
    def drop_jumps(self, geometry: Geometry, speed: float) -> NDArray[np.bool_]: ...
    def __len__(self) -> int: ...
