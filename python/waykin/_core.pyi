"""The Rust extension. Arrays must be aligned and in C order."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

VERSION: str

_Floats: TypeAlias = NDArray[np.float64]
_Ints: TypeAlias = NDArray[np.int64]
# The most threads, and what to call now and then with the work done.
_Control: TypeAlias = tuple[int | None, Callable[[int], None] | None]

def simd_levels() -> list[str]: ...
def simd_level() -> str: ...
def use_simd(name: str) -> None: ...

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

EARTH_RADIUS: float

# Every array has two dimensions, and the same number of rows.
def distances(geometry: Geometry, a: _Floats, b: _Floats) -> _Floats: ...
def interpolate(geometry: Geometry, a: _Floats, b: _Floats, fractions: _Floats) -> _Floats: ...
def to_space(degrees: _Floats) -> _Floats: ...
def to_local(origins: _Floats, points: _Floats) -> _Floats: ...
def from_local(origins: _Floats, offsets: _Floats) -> _Floats: ...

# The width in ticks, the rule for the ends, and the period of a clock that wraps.
_Window: TypeAlias = tuple[float, str, float | None] | None

LONGEST_IN_ANY_ORDER: int

@final
class Table:
    def __new__(cls, distances: _Floats) -> Table: ...
    def shortcut(self) -> tuple[int, int] | None: ...

@final
class Measure:
    @staticmethod
    def frechet(geometry: Geometry, window: _Window, varying: bool) -> Measure: ...
    @staticmethod
    def discrete_frechet(geometry: Geometry, window: _Window, band: int | None) -> Measure: ...
    @staticmethod
    def dtw(geometry: Geometry, window: _Window, band: int | None) -> Measure: ...
    @staticmethod
    def metric_edit(geometry: Geometry, insert_first: bool) -> Measure: ...
    @staticmethod
    def metric_edit_on_table(table: Table, insert_first: bool) -> Measure: ...
    @staticmethod
    def edit(normalize: bool) -> Measure: ...
    @staticmethod
    def jaccard(shingle: int) -> Measure: ...
    @staticmethod
    def erp(geometry: Geometry, reference: Sequence[float]) -> Measure: ...
    @staticmethod
    def edr(geometry: Geometry, tolerance: float) -> Measure: ...
    @staticmethod
    def lcss(geometry: Geometry, tolerance: float) -> Measure: ...
    @staticmethod
    def hausdorff(geometry: Geometry) -> Measure: ...
    @staticmethod
    def sspd(geometry: Geometry) -> Measure: ...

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

# The track, first fix and last fix of each stop; then the centres, flat.
def stops(
    log: _Log, gaps: _Flags, radius: float, min_duration: float
) -> tuple[list[_Ints], _Floats]: ...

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
def poisson_binomial(probabilities: _Floats) -> tuple[int, _Floats]: ...
