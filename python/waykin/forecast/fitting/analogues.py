"""The past moments, of any object, that were most like a given one in place and motion."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from waykin import geometry
from waykin.forecast.fitting.history import LATEST_SECONDS, History
from waykin.forecast.fleet import batches_with_progress
from waykin.forecast.maths.numerics import Floats, Rows, norm, ratio
from waykin.forecast.routes import ANALOGUES

_SEARCHED = 3 * ANALOGUES
_MOST_MOMENTS = 100_000
_LOOKAHEAD_STEPS = 3  # A difference in velocity counts as the distance that it opens in so many.
_LOOKBACK_STEPS = 8
_NEAR = 0.3  # An analogue counts for half at this share of the object's way in the lookahead.
_PASS_STEPS = 20  # Moments of one track within so many steps tell the same story.
_SLOW = 0.1  # Of the fleet's usual speed.


class Analogues:
    """A search tree of the moments since some time."""

    def __init__(self, history: History, since: float, threads: int | None) -> None:
        self._workers = threads or -1
        self.history, self.lookahead = history, _LOOKAHEAD_STEPS * history.step
        tracks = history.tracks
        fix = np.flatnonzero(tracks.times >= since)
        if len(fix) > _MOST_MOMENTS:
            fix = np.sort(np.random.default_rng(0).choice(fix, _MOST_MOMENTS, replace=False))
        place, reach, earlier = self._states(fix)
        self._unit = float(norm(reach).mean()) if reach.any() else 1.0
        """How far an object usually goes in the lookahead."""
        # Objects at rest would fill every search with one stay.
        kept = (norm(earlier) > _SLOW * self._unit) | (np.arange(len(fix)) % 5 == 0)
        kept |= tracks.age(fix) == 0
        self._fix = np.append(fix[kept], 0)  # The tree's index for "no more".
        states = np.vstack([place, reach, earlier]).T[kept]
        self._tree = KDTree(states, leafsize=32, balanced_tree=False, compact_nodes=False)

    def _states(self, fix: Rows) -> tuple[Floats, Floats, Floats]:
        """Each place, and how far its latest and its longer-run velocity would take an object."""
        tracks = self.history.tracks
        place = geometry.embed(tracks.points[:2, fix].T, tracks.lonlat).T

        def reach(seconds: float) -> Floats:
            back = tracks.fix_at(fix, -seconds)
            way = place - geometry.embed(tracks.points[:2, back].T, tracks.lonlat).T
            return self.lookahead * ratio(way, tracks.times[fix] - tracks.times[back])

        return place, reach(LATEST_SECONDS), reach(_LOOKBACK_STEPS * self.history.step)

    def of(self, fix: Rows, now: Floats) -> dict[str, NDArray[Any]]:
        """A model's columns, with a row per analogue, as each object would know them at `now`."""
        parts = [self._of(fix[rows], now[rows]) for rows in batches_with_progress(len(fix), 4096)]
        return {name: np.hstack([part[name] for part in parts]) for name in parts[0]}

    def _of(self, fix: Rows, now: Floats) -> dict[str, NDArray[Any]]:
        tracks, step, states = self.history.tracks, self.history.step, self._states(fix)
        # Near analogues serve as well as the nearest, and `eps` spares most of the search.
        nearest = self._tree.query(np.vstack(states).T, _SEARCHED, eps=1, workers=self._workers)
        distance, found = np.asarray(nearest[0]), self._fix[np.asarray(nearest[1])]
        is_usable = np.isfinite(distance) & (tracks.times[found] < tracks.times[fix, None])
        # Keep the nearest moment of each pass, which comes first among those of that pass.
        passes = tracks.of_fix[found] + 1 / (2 + tracks.age(found) // (_PASS_STEPS * step))
        order = np.argsort(np.where(is_usable, passes, -1), axis=1, kind="stable")
        objects = np.arange(len(fix))[:, None]
        is_usable[objects, order[:, 1:]] &= np.diff(passes[objects, order], axis=1) != 0
        best = np.argsort(~is_usable, axis=1, kind="stable")[:, :ANALOGUES]
        found, distance, is_usable = (a[objects, best].T for a in (found, distance, is_usable))

        distance = np.where(is_usable, distance, 0)
        scale = _NEAR * np.hypot(norm(states[1]), self._unit / 2)
        columns = {
            "analogue_distance": distance,
            "analogue_weight": is_usable / (1 + (distance / scale) ** 2),
            "analogue_life": np.minimum(tracks.life(found), now - tracks.times[found]),
            "analogue_goes_on": self.history.going_on[tracks.of_fix[found]],
        }
        return {name: a.astype(np.float32) for name, a in columns.items()} | {"analogue": found}
