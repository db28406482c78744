"""The chance that a Gaussian path stays inside a box throughout an interval."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import erfcx

from waykin.forecast.maths import normal
from waykin.forecast.maths.numerics import Floats, Rows, integrate, ratio

_SIDES = np.array([[-normal.CERTAIN], [normal.CERTAIN]])


@dataclass(frozen=True)
class Corridor:
    """Drifting Brownian motion on one axis, between two absorbing walls."""

    lower: Floats
    """The walls, relative to the mean position at the start of the interval."""
    upper: Floats
    start_sd: Floats
    drift: Floats
    """The mean and standard deviation of the move during the interval."""
    sd: Floats

    def take(self, rows: Rows) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def survival(self, start: Floats) -> Floats:
        """The chance of staying in from exactly `start`."""
        x, width = start - self.lower, self.upper - self.lower
        inside = (start >= self.lower) & (start <= self.upper)
        arrives = (start + self.drift >= self.lower) & (start + self.drift <= self.upper)
        chance: Floats = (inside & arrives & (self.sd == 0)).astype(np.float64)
        spreads = (x > 0) & (x < width) & (self.sd > 0)
        for suits, series in ((self.sd <= width / 2, _by_images), (self.sd > width / 2, _by_modes)):
            rows = np.flatnonzero(spreads & suits)
            if len(rows):
                chance[rows] = series(x[rows], width[rows], self.drift[rows], self.sd[rows])
        return np.clip(chance, 0, 1)

    def kinks(self) -> Floats:
        """The starts about which `survival` changes fast."""
        walls, blur = np.stack([self.lower, self.upper]), 6 * self.sd
        # Against a strong drift, only a thin layer beside a wall is at risk.
        layer = np.minimum(blur, ratio(12 * self.sd**2, np.abs(self.drift), np.inf))
        arrivals = walls - self.drift
        return np.vstack(
            [[self.lower + layer, self.upper - layer], arrivals - blur, arrivals + blur]
        )

    def from_point(self, middle: Floats) -> Floats:
        """The chance of staying in from a normal start about `middle`."""
        chance = np.empty(len(middle))
        exact, blurred = np.flatnonzero(self.start_sd == 0), np.flatnonzero(self.start_sd > 0)
        chance[exact] = self.take(exact).survival(middle[exact])
        part, middle = self.take(blurred), middle[blurred]

        def weighted(rows: Rows, start: Floats) -> Floats:
            sd = part.start_sd[rows]
            return (
                normal.density((start - middle[rows]) / sd) / sd * part.take(rows).survival(start)
            )

        reach = 9 * part.start_sd
        first, last = (np.clip(middle + side, part.lower, part.upper) for side in (-reach, reach))
        chance[blurred] = integrate(weighted, first, last, part.kinks(), negligible=1e-40)
        return chance

    def from_chord(self, half: Floats) -> Floats:
        """The integral of `from_point` as the middle runs from -half to half."""

        def weighted(rows: Rows, start: Floats) -> Floats:
            weight = normal.between(-half[rows] - start, half[rows] - start, self.start_sd[rows])
            return weight * self.take(rows).survival(start)

        reach = half + 9 * self.start_sd
        first, last = (np.clip(side, self.lower, self.upper) for side in (-reach, reach))
        ends = np.maximum(half - normal.CERTAIN * self.start_sd, 0)
        return integrate(weighted, first, last, np.vstack([self.kinks(), -ends, ends]))

    def cloak_kinks(self) -> Floats:
        """The distances from the mean start about which `from_point` changes fast."""
        walls = np.abs([self.lower, self.upper])
        arrivals = np.abs([self.lower - self.drift, self.upper - self.drift])
        end_sd = np.hypot(self.start_sd, self.sd)
        layers = np.abs(self.kinks()[:2]) * (self.start_sd < self.sd / 6)
        return np.vstack(
            [layers]
            + [wall + _SIDES * self.start_sd for wall in walls]
            + [arrival + _SIDES * end_sd for arrival in arrivals]
        )


def stays_in(corridors: list[Corridor], cloak: Floats) -> Floats:
    """The chance of staying within the walls of every axis."""
    chance = np.empty(len(cloak))
    exact, cloaked = np.flatnonzero(cloak == 0), np.flatnonzero(cloak > 0)
    origin = np.zeros(len(exact))
    chance[exact] = np.prod([axis.take(exact).from_point(origin) for axis in corridors], axis=0)
    x, y, cloak = corridors[0].take(cloaked), corridors[1].take(cloaked), cloak[cloaked]

    def chords(rows: Rows, angle: Floats) -> Floats:
        across, cosine, part = cloak[rows] * np.sin(angle), np.cos(angle), x.take(rows)
        along = y.take(rows).from_chord(cloak[rows] * cosine)
        return (part.from_point(across) + part.from_point(-across)) * along * cosine / cloak[rows]

    angles = normal.chord_angles(x.cloak_kinks(), y.cloak_kinks(), cloak)
    chance[cloaked] = integrate(chords, 0, np.pi / 2, angles, negligible=1e-10) / np.pi
    return chance


def _by_images(x: Floats, width: Floats, drift: Floats, sd: Floats) -> Floats:
    """Survival from x in [0, width] by reflections, which converge when the spread is narrow."""
    total = np.zeros(len(x))
    for turn in range(-3, 4):
        for sign in (1, -1):
            source = 2 * turn * width + sign * x
            # Against the free path, an image weighs at most exp(-apart / (2 sd²)).
            apart = np.minimum((source - x) * (source + x), (source - x) * (source + x - 2 * width))
            rows = np.flatnonzero(apart < 80 * sd**2)
            total[rows] += sign * _image(source[rows], x[rows], width[rows], drift[rows], sd[rows])
    return total


def _image(source: Floats, x: Floats, width: Floats, drift: Floats, sd: Floats) -> Floats:
    """exp(drift (source - x) / sd²) times the mass that a path from `source` leaves between walls.

    The first factor overflows where the second underflows, so their exponents are joined.
    """
    walls = np.stack([np.zeros_like(width), width])
    z = (walls - source - drift) / sd
    exponent = ((walls - x - drift) ** 2 + (source - x) * (source + x - 2 * walls)) / (2 * sd**2)
    tails = np.where(z > 0, -0.5, 0.5) * erfcx(np.abs(z) / np.sqrt(2)) * np.exp(-exponent)
    bulk = ((z[0] <= 0) & (z[1] > 0)) * np.exp(np.minimum(drift * (source - x) / sd**2, 0))
    mass: Floats = bulk + tails[1] - tails[0]
    return mass


def _by_modes(x: Floats, width: Floats, drift: Floats, sd: Floats) -> Floats:
    """The same by the sine series, which converges when the spread is wide."""
    mode = np.arange(1, 9)[:, None]
    q, pull = mode * np.pi / width, drift / sd**2
    decay = -pull * x - (pull**2 + q**2) * sd**2 / 2
    ends = np.exp(decay) - (-1) ** mode * np.exp(decay + pull * width)
    total: Floats = 2 / width * (np.sin(q * x) * q / (pull**2 + q**2) * ends).sum(axis=0)
    return total
