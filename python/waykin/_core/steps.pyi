from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from waykin._core.curves import Geometry
from waykin._core.running import _Floats, _Ints

_Flags: TypeAlias = NDArray[np.bool_]
# Offsets, positions and ticks.
_Log: TypeAlias = tuple[_Ints, tuple[Geometry, _Floats] | None, _Ints | _Floats | None]
# A log, its gaps, the ticks from each track's start to its first sample, and the period.
_Sampler: TypeAlias = tuple[_Log, _Flags, _Floats, float]

LEAST_MAX_GAP: float

def to_ticks(seconds: _Floats) -> _Floats: ...
def default_max_gaps(log: _Log) -> _Floats: ...
def long_steps(log: _Log, limit: float) -> _Flags: ...
def speeds(log: _Log) -> _Floats: ...

# The distance and the highest speed of each track, in turn.
def travel(log: _Log, gaps: _Flags) -> _Floats: ...

# The last fix of each track, and the fraction of the step from it.
def locate(log: _Log, gaps: _Flags, moments: _Floats) -> tuple[_Ints, _Floats]: ...
def count_samples(sampler: _Sampler) -> _Ints: ...
def fill_samples(
    sampler: _Sampler, counts: _Ints, rows: _Ints, times: _Floats, points: _Floats
) -> None: ...

# For the start and end of each piece in turn: the last fix, then the ticks since and x, y and z,
# which are NaN at the fix itself.
def clip(
    log: _Log, gaps: _Flags, edges: _Floats | None, spans: _Floats, cuts: bool
) -> tuple[_Ints, _Floats]: ...
