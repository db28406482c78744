"""A made-up city: streets, the quickest routes along them, and cell towers.

Positions are metres from the centre, with east as the real part and north as the imaginary.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from waykin.geometry import Floats

Indices = NDArray[np.int64]
Positions = NDArray[np.complex128]

_BLOCK = 400.0
_JUNCTIONS_ACROSS = 41
_BLOCKS_BETWEEN_AREAS = 4
_BLOCKS_BETWEEN_MAIN_ROADS = 5
_SIDE_STREET_SPEED, _MAIN_ROAD_SPEED = 8.0, 15.0
_TOWER_SPACING = 800.0
_COVERAGE_PIXEL = 50.0
_REACH = 9_000.0
"""No street is this far east, west, north or south of the centre."""


@dataclass(frozen=True, eq=False)
class Routes:
    """Routes laid end to end on one axis of driving time, so that one look-up serves them all."""

    starts: Floats
    durations: Floats
    """Seconds that each route takes at the speed limits."""
    junction_times: Floats
    junctions: Positions

    def locate(self, routes: Indices, seconds: Floats) -> Positions:
        """Where a driver at the speed limits is, `seconds` into each of `routes`."""
        return np.interp(self.starts[routes] + seconds, self.junction_times, self.junctions)


class Roads:
    """A crooked grid of side streets and faster main roads, with evenly spread `areas`."""

    def __init__(self, rng: np.random.Generator) -> None:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        self._junctions = _crooked_grid(rng, _JUNCTIONS_ACROSS, _BLOCK, jitter=0.25)
        grid = np.arange(len(self._junctions)).reshape(_JUNCTIONS_ACROSS, -1)
        self._area_junctions = grid[::_BLOCKS_BETWEEN_AREAS, ::_BLOCKS_BETWEEN_AREAS].ravel()
        self.areas = self._junctions[self._area_junctions]

        roads = np.stack([grid, grid.T])
        tails, heads = roads[..., :-1], roads[..., 1:]
        is_main = np.arange(_JUNCTIONS_ACROSS)[:, None] % _BLOCKS_BETWEEN_MAIN_ROADS == 0
        speeds = np.where(is_main, _MAIN_ROAD_SPEED, _SIDE_STREET_SPEED)
        speeds = speeds * rng.uniform(0.75, 1.25, tails.shape)
        seconds = np.abs(self._junctions[heads] - self._junctions[tails]) / speeds
        streets = csr_array((seconds.ravel(), (tails.ravel(), heads.ravel())), (grid.size,) * 2)
        self._seconds_to, self._next_towards = dijkstra(
            streets, directed=False, indices=self._area_junctions, return_predecessors=True
        )

    def routes(self, origins: Indices, destinations: Indices) -> Routes:
        """The quickest route between each pair of different areas."""
        goals = self._area_junctions[destinations]
        steps = [self._area_junctions[origins]]
        while (underway := steps[-1] != goals).any():
            steps.append(np.where(underway, self._next_towards[destinations, steps[-1]], goals))
        paths = np.stack(steps, axis=1)
        moved = np.diff(paths, prepend=-1) != 0

        remaining = self._seconds_to[destinations[:, None], paths]
        durations = remaining[:, 0].copy()
        # The spare second keeps one route's end apart from the next one's start.
        ends = np.cumsum(durations + 1)
        times = ends[:, None] - remaining
        return Routes(ends - durations, durations, times[moved], self._junctions[paths[moved]])


class Towers:
    """Cell towers at `sites`, and a map of which is nearest."""

    def __init__(self, rng: np.random.Generator) -> None:
        from scipy.spatial import KDTree

        self.sites = _crooked_grid(rng, int(2 * _REACH / _TOWER_SPACING), _TOWER_SPACING, 0.4)
        axis = np.arange(-_REACH, _REACH, _COVERAGE_PIXEL) + _COVERAGE_PIXEL / 2
        pixels = as_points(axis[:, None] + 1j * axis)
        self._coverage = np.asarray(KDTree(as_points(self.sites)).query(pixels)[1], np.int32)

    def serving(self, positions: Positions) -> NDArray[np.int32]:
        """The tower that serves each position."""
        pixels = ((as_points(positions) + _REACH) / _COVERAGE_PIXEL).astype(np.int64)
        east, north = pixels.clip(0, len(self._coverage) - 1).T
        towers: NDArray[np.int32] = self._coverage[east, north]
        return towers


def as_points(positions: Positions) -> Floats:
    """The same positions with x and y on a last axis."""
    return positions[..., None].view(np.float64)


def _crooked_grid(
    rng: np.random.Generator, across: int, spacing: float, jitter: float
) -> Positions:
    """A centred square grid, each point moved by up to `jitter` spacings along each axis."""
    axis = np.arange(across) - (across - 1) / 2
    east, north = rng.uniform(-jitter, jitter, (2, across, across))
    grid: Positions = spacing * (axis[:, None] + east + 1j * (axis + north))
    return grid.ravel()
