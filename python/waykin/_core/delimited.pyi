from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

class NotPlainError(Exception):
    """The text needs a general reader. If only one column does, that is the argument."""

@final
class Scanner:
    def __new__(cls, separator: int, kinds: Sequence[str]) -> Scanner: ...
    def scan(self, block: bytes) -> list[NDArray[np.int64]]: ...
    def take_labels(self) -> list[list[str]]: ...
