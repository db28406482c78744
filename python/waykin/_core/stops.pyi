from waykin._core.running import _Floats, _Ints
from waykin._core.steps import _Flags, _Log

# The track, first fix and last fix of each stop; then the centres, flat.
def stops(
    log: _Log, gaps: _Flags, radius: float, min_duration: float
) -> tuple[list[_Ints], _Floats]: ...
