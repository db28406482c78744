from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Ints: TypeAlias = NDArray[np.int64]
# The most threads, and what to call now and then with the work done.
_Control: TypeAlias = tuple[int | None, Callable[[int], None] | None]

def simd_levels() -> list[str]: ...
def simd_level() -> str: ...
def use_simd(name: str) -> None: ...
