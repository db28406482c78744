"""Models whose forecasts are normal about a straight track."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from waykin.forecast import checks
from waykin.forecast.calibration import WEIGHTS, Calibration, Homing
from waykin.forecast.fleet import Durations
from waykin.forecast.maths import corridors, discs, simulation
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.mixtures import Mixture, normal_law
from waykin.forecast.maths.numerics import Floats, ratio
from waykin.forecast.model import Model
from waykin.forecast.zones import Zone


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
        if not self.calibration:
            return sd[None]
        return sd * self.calibration.scale(elapsed)[:, None]

    def _details(self) -> list[str]:
        if not self.calibration:
            return []
        return [f"calibrated up to {self.calibration.horizons[-1]:,.0f} s"]

    def _normals(self, elapsed: Floats) -> Mixture:
        """The forecast as normals about one centre: three if calibrated, and else one."""
        center = self._columns["velocity"] * self._travel(elapsed)
        if self.homing:
            center += self.homing.shift(self._columns["position"], elapsed, self.lonlat)
        sd, weights = self._sd(elapsed), WEIGHTS if self.calibration else np.ones(1)
        shift = np.broadcast_to(0.0, sd.shape)
        each = np.broadcast_to(weights[:, None], (len(weights), len(self)))
        return Mixture(center, sd, self._columns["cloak_radius"], shift, each)

    def _law(self, elapsed: Floats) -> Law:
        law = self._normals(elapsed)
        return law if self.calibration else normal_law(law.center, law.size[0], law.cloak)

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

    def _paths(self, times: Floats) -> Iterator[tuple[Floats, Floats]]:
        law = self._law(times)
        mixture = law if isinstance(law, Mixture) else self._normals(times)
        earlier, later = np.minimum.outer(times, times), np.maximum.outer(times, times)
        return simulation.normal_paths(mixture, self._covariance(earlier, later))


class Gaussian(NormalModel):
    """The paper's central-limit model: a velocity drawn anew every `step` seconds.

    After t seconds each axis is normal, with mean ``position + t * velocity_mean`` and variance
    ``t * step * velocity_var``.

    Parameters
    ----------
    position : array or data frame
        A row per object, or one for all, as every argument is. Planar ones may have three axes.
    velocity_mean, velocity_var : array
        Per second, on each axis.
    step : duration
    cloak_radius : float or array
        The start is uniform on a disc of that radius about `position`, or with three axes a ball.
    lonlat : bool
        Positions are degrees, and all else is metres, east and north. A frame's names may say so.
    ids : array, optional

    Examples
    --------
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
        names, lonlat = checks.names(ids), checks.is_lonlat(position, lonlat)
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
            cloak_radius=checks.amounts(cloak_radius, "cloak_radius", names),
        )
        self._columns["intensity"] = self._columns.pop("velocity_var") * self._columns.pop("step")

    @staticmethod
    def from_distributions(
        position: ArrayLike, velocity: Sequence[Any], **options: Any
    ) -> Gaussian:
        """From one SciPy distribution of velocity per axis, whose parameters may be arrays.

        Parameters
        ----------
        position, **options
            As for `Gaussian`.
        velocity : list of distributions

        Returns
        -------
        Gaussian

        Examples
        --------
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
        return _of_moments(position, mean, variance, "velocity", options)

    @staticmethod
    def from_samples(position: ArrayLike, velocities: ArrayLike, **options: Any) -> Gaussian:
        """From observed velocities, of shape (samples, axes) or (objects, samples, axes).

        Parameters
        ----------
        position, **options
            As for `Gaussian`.
        velocities : array

        Returns
        -------
        Gaussian

        Examples
        --------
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
        return _of_moments(position, mean, variance, "velocities", options)

    def _covariance(self, earlier: Floats, later: Floats) -> Floats:
        return earlier

    def _stays_by_formula(self, box: Zone, start: Floats, end: Floats) -> Floats | None:
        has_balls = self._axes == 3 and self._columns["cloak_radius"].any()
        if self.calibration or (has_balls and self._columns["intensity"].any()):
            return None
        law, lower, upper = self._facing(box, start)
        last, later_lower, later_upper = self._facing(box, end)
        intensity = self._columns["intensity"]
        if not intensity.any():
            common = np.maximum(lower, later_lower), np.minimum(upper, later_upper)
            return law.in_box(*common)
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


def _of_moments(
    position: ArrayLike, mean: Floats, variance: Floats, name: str, options: dict[str, Any]
) -> Gaussian:
    """Errors name the argument that the moments came from."""
    try:
        return Gaussian(position, mean, variance, **options)
    except ValueError as error:
        message = str(error).replace("velocity_mean", f"the mean of {name}")
        raise ValueError(message.replace("velocity_var", f"the variance of {name}")) from None


class Linear(Gaussian):
    """Dead reckoning: exactly at ``position + t * velocity``, but for any cloak.

    Parameters
    ----------
    position, velocity, cloak_radius, lonlat, ids
        As for `Gaussian`.

    Examples
    --------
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
    each axis is ``mean_square * tau**2 * (2x - 3 + 4 exp(-x) - exp(-2x)) + noise**2``.

    Parameters
    ----------
    position, velocity, cloak_radius, lonlat, ids
        As for `Gaussian`.
    mean_square : float or array
        The object's mean squared velocity on an axis.
    tau : duration
    noise : float
        The standard deviation of a report.

    Examples
    --------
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
        names, lonlat = checks.names(ids), checks.is_lonlat(position, lonlat)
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
