"""Models whose forecasts are normal about a straight track."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from waykin.forecast import checks
from waykin.forecast.calibration import Calibration, Homing
from waykin.forecast.fleet import Durations
from waykin.forecast.maths import corridors, discs, simulation
from waykin.forecast.maths.ground import Box
from waykin.forecast.maths.laws import Law, Normal, NormalMixture
from waykin.forecast.maths.numerics import Floats, batches, ratio
from waykin.forecast.model import Model


class NormalModel(Model):
    """The mean is `velocity` times a `_travel` time, plus any `homing`. The axes are normal."""

    calibration: Calibration | None = None
    homing: Homing | None = None
    noise: float = 0.0
    """The standard deviation of a report itself."""

    def _travel(self, elapsed: Floats) -> Floats:
        return elapsed

    def _time_to_travel(self, travel: Floats) -> Floats:
        return travel

    @abstractmethod
    def _covariance(self, earlier: Floats, later: Floats) -> Floats:
        """Between the positions at two times, per unit of `intensity`."""

    def _sd(self, elapsed: Floats) -> Floats:
        """Of each normal in the forecast: (normals, axes, ..., n) for times of shape (..., n)."""
        intensity = np.expand_dims(self._columns["intensity"], tuple(range(1, elapsed.ndim)))
        sd = np.sqrt(intensity * self._covariance(elapsed, elapsed) + self.noise**2)
        return sd * self.calibration.scale(elapsed)[:, None] if self.calibration else sd[None]

    def _details(self) -> list[str]:
        if not self.calibration:
            return []
        return [f"calibrated up to {self.calibration.horizons[-1]:,.0f} s"]

    def _law(self, elapsed: Floats) -> Law:
        center = self._columns["velocity"] * self._travel(elapsed)
        if self.homing:
            center += self.homing.shift(self._columns["position"], elapsed, self.lonlat)
        sd, cloak = self._sd(elapsed), self._columns["cloak_radius"]
        return (
            NormalMixture(center, sd, cloak) if self.calibration else Normal(center, sd[0], cloak)
        )

    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        velocity, cloak = self._columns["velocity"], self._columns["cloak_radius"]
        travel, speed = discs.contact_travels(lower, upper, velocity, velocity, cloak)

        def shifted(sds: float, when: Floats) -> Floats:
            blur = sds * np.minimum(ratio(self._sd(when).max(axis=(0, 1)), speed), 1e100)
            return np.clip(self._time_to_travel(travel + blur), 0, end)

        crossing = shifted(0, end[None])
        # The spread grows while the mean moves clear of a wall, so approach that time from above.
        clear = end[None]
        for _ in range(4):
            clear = shifted(6, clear)
        kinks = self.calibration.horizons if self.calibration else np.empty(0)
        return np.vstack(
            [shifted(-6, crossing), crossing, clear, np.tile(kinks[:, None], len(self))]
        )

    def _detour(self, start: Floats, end: Floats) -> Floats:
        if not self.homing:
            return super()._detour(start, end)
        position = self._columns["position"]
        first, last = (self.homing.shift(position, when, self.lonlat) for when in (start, end))
        return np.abs(last - first)

    def _stays_in(self, box: Box, start: Floats, end: Floats) -> Floats:
        inside, _ = self._sweep(box, start, end)
        at_most = np.minimum(*(self._in_box_with_tails(box, elapsed) for elapsed in (start, end)))
        chance = np.where(start == end, at_most, inside)
        unsure = np.flatnonzero(~inside & (at_most > 1e-18) & (start < end))
        found = self._take(unsure)._survival(box, start[unsure], end[unsure])
        chance[unsure] = np.minimum(found, at_most[unsure])
        return chance

    def _survival(self, box: Box, start: Floats, end: Floats) -> Floats:
        """`_stays_in` where the answer is in doubt. By simulation, unless a model knows better."""
        chance = np.empty(len(self))
        weights = NormalMixture.WEIGHTS if self.calibration else (1.0,)
        for rows in batches(len(self), 8):
            part, times = self._take(rows), np.linspace(start[rows], end[rows], simulation.TIMES)
            count = len(part)
            repeated = part._take(np.tile(np.arange(count), simulation.TIMES))
            law, *walls = repeated._facing(box, times.ravel())
            lower, upper = (wall.reshape(2, -1, count) for wall in walls)
            one, other = times.T[:, :, None], times.T[:, None, :]
            covariance = self._covariance(np.minimum(one, other), np.maximum(one, other))
            sds, cloak = part._sd(times), law.cloak[:count]
            chance[rows] = simulation.simulate(lower, upper, covariance, sds, weights, cloak)
        return chance


class Gaussian(NormalModel):
    """The paper's central-limit model: a velocity drawn anew every `step` seconds.

    After t seconds each axis is normal, with mean ``position + t * velocity_mean`` and variance
    ``t * step * velocity_var``. With `cloak_radius`, the start is uniform on a disc of that
    radius about `position`. An uncloaked planar model may have three axes.

    >>> from waykin import forecast as fc
    >>> model = fc.Gaussian([100, 200], velocity_mean=[3, -1], velocity_var=[40, 10], step=2)
    >>> model.probability((200, 100, 400, 180), at="1min").round(4)
    array([0.6272])
    """

    _VELOCITY = "velocity_mean"  # What errors call that argument.

    def __init__(
        self,
        position: ArrayLike,
        velocity_mean: ArrayLike,
        velocity_var: ArrayLike,
        *,
        step: Durations = 1,
        cloak_radius: ArrayLike = 0,
        lonlat: bool = False,
        ids: ArrayLike | None = None,
    ) -> None:
        names = checks.names(ids)
        start = checks.positions(position, "position", (2, 3), lonlat, names)
        steps = checks.durations(step, "step", names)
        checks.refuse(steps == 0, steps, "step", "above zero", names)
        self._hold(
            lonlat,
            names,
            position=start,
            velocity=checks.vectors(velocity_mean, self._VELOCITY, (len(start),), names),
            velocity_var=checks.per_axis(velocity_var, "velocity_var", len(start), names),
            step=steps,
            cloak_radius=checks.cloaks(cloak_radius, "cloak_radius", len(start), names),
        )
        self._columns["intensity"] = self._columns.pop("velocity_var") * self._columns.pop("step")

    @staticmethod
    def from_distributions(
        position: ArrayLike, velocity: Sequence[Any], **options: Any
    ) -> "Gaussian":
        """From one SciPy distribution of velocity per axis, whose parameters may be arrays.

        >>> from scipy import stats
        >>> from waykin import forecast as fc
        >>> profile = stats.beta(2, 2, scale=20), stats.uniform(0, 4)
        >>> fc.Gaussian.from_distributions([0, 0], profile).center(at=10)
        array([[100.,  20.]])
        """
        if not isinstance(velocity, Sequence) or not all(
            hasattr(axis, "var") or hasattr(axis, "variance") for axis in velocity
        ):
            raise TypeError("velocity must be a list of SciPy distributions, one for each axis")
        means = [axis.mean() for axis in velocity]
        variances = [axis.var() if hasattr(axis, "var") else axis.variance() for axis in velocity]
        mean, variance = (np.stack(np.broadcast_arrays(*a), axis=-1) for a in (means, variances))
        return Gaussian(position, mean, variance, **options)

    @staticmethod
    def from_samples(position: ArrayLike, velocities: ArrayLike, **options: Any) -> "Gaussian":
        """From observed velocities, of shape (samples, axes) or (objects, samples, axes).

        >>> from waykin import forecast as fc
        >>> fc.Gaussian.from_samples([0, 0], [[1, 0], [3, 2]], step=15).center(at=10)
        array([[20., 10.]])
        """
        samples = checks.as_numbers(velocities, "velocities")
        if samples.ndim not in (2, 3) or samples.shape[-2] < 2:
            raise ValueError(
                "velocities must have shape (samples, axes) or (objects, samples, axes), with at "
                f"least two samples, not {samples.shape}"
            )
        with np.errstate(invalid="ignore", over="ignore"):  # The constructor names the object.
            mean, variance = samples.mean(axis=-2), samples.var(axis=-2, ddof=1)
        return Gaussian(position, mean, variance, **options)

    def _covariance(self, earlier: Floats, later: Floats) -> Floats:
        return earlier

    def _survival(self, box: Box, start: Floats, end: Floats) -> Floats:
        if self.calibration:
            return super()._survival(box, start, end)
        law, lower, upper = self._facing(box, start)
        last, later_lower, later_upper = self._facing(box, end)
        intensity = self._columns["intensity"]
        if not intensity.any():
            common = np.maximum(lower, later_lower), np.minimum(upper, later_upper)
            return discs.share_in_box(*common, law.cloak)
        drift = last.center - law.center
        if self.lonlat:  # The way to the nearer wall is measured on the globe at both ends.
            drift = np.where(-lower < upper, lower - later_lower, upper - later_upper)
            drift[np.minimum(-lower, upper) > 1e99] = 0
        # A wall out of reach changes nothing, and moving it closer saves the other wall's digits.
        reach = np.abs(drift) + law.cloak + 40 * last.size + 1
        walls = np.maximum(lower, -reach), np.minimum(upper, reach)
        sd, span = np.sqrt(intensity * (end - start)), walls[1] - walls[0] + np.abs(drift)
        sd = np.maximum(sd, 1e-100 * span * (sd > 0))  # Lengths in units of it get squared.
        axes = zip(*walls, law.size, drift, sd, strict=True)
        return corridors.stays_in([corridors.Corridor(*axis) for axis in axes], law.cloak)


class Linear(Gaussian):
    """Dead reckoning: exactly at ``position + t * velocity``, but for any cloak.

    >>> from waykin import forecast as fc
    >>> fc.Linear([0, 0], velocity=[3, 4]).expected_distance([0, 0], at=10)
    array([50.])
    """

    _VELOCITY = "velocity"

    def __init__(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        *,
        cloak_radius: ArrayLike = 0,
        lonlat: bool = False,
        ids: ArrayLike | None = None,
    ) -> None:
        super().__init__(position, velocity, 0, cloak_radius=cloak_radius, lonlat=lonlat, ids=ids)


class Momentum(NormalModel):
    """A velocity that persists and fades over `tau`: an integrated Ornstein-Uhlenbeck process.

    With x = t / tau, the mean offset is ``velocity * tau * (1 - exp(-x))`` and the variance on
    each axis is ``mean_square * tau**2 * (2x - 3 + 4 exp(-x) - exp(-2x)) + noise**2``, where
    `mean_square` is the object's mean squared velocity on an axis.

    >>> from waykin import forecast as fc
    >>> fc.Momentum([0, 0], [10, 0], mean_square=50, tau="2min").center(at="1h").round()
    array([[1200.,    0.]])
    """

    def __init__(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        mean_square: ArrayLike,
        *,
        tau: Durations,
        noise: float = 0,
        cloak_radius: ArrayLike = 0,
        lonlat: bool = False,
        ids: ArrayLike | None = None,
    ) -> None:
        names = checks.names(ids)
        taus, noises = checks.durations(tau, "tau"), checks.amounts(noise, "noise")
        if len(taus) != 1 or len(noises) != 1 or taus[0] == 0:
            raise ValueError("tau and noise must each be one value for the fleet, and tau above 0")
        self.tau, self.noise = float(taus[0]), float(noises[0])
        self._hold(
            lonlat,
            names,
            position=checks.positions(position, "position", (2,), lonlat, names),
            velocity=checks.vectors(velocity, "velocity", (2,), names),
            mean_square=checks.per_axis(mean_square, "mean_square", 2, names),
            cloak_radius=checks.amounts(cloak_radius, "cloak_radius", names),
        )
        self._columns["intensity"] = self._columns.pop("mean_square")

    def _details(self) -> list[str]:
        return [f"tau {self.tau:,.0f} s", *super()._details()]

    def _travel(self, elapsed: Floats) -> Floats:
        return fading_travel(elapsed, self.tau)

    def _time_to_travel(self, travel: Floats) -> Floats:
        with np.errstate(divide="ignore"):  # The mean never gets further than tau.
            return -self.tau * np.log1p(-np.clip(travel, 0, self.tau) / self.tau)

    def _covariance(self, earlier: Floats, later: Floats) -> Floats:
        x = earlier / self.tau
        faded = -np.expm1(-x)
        # The closed form cancels to nothing for small x.
        small = np.minimum(x, 2e-3)
        series = small**3 * (2 / 3 - small * (1 / 2 - small * (7 / 30 - small / 12)))
        variance: Floats = np.where(x < 2e-3, series, 2 * (x - faded) - faded**2)
        carried: Floats = faded**2 * self._travel(later - earlier)
        return self.tau * (self.tau * variance + carried)


def fading_travel(elapsed: Floats, tau: float) -> Floats:
    """How many seconds' worth of its first velocity an object covers as that fades over `tau`."""
    return -tau * np.expm1(-elapsed / tau)
