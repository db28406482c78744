"""What the verbs ask of every measure."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Fixes

Need: TypeAlias = Literal["positions", "times", "places"]

_BARE_PLANE = Fixes(np.zeros(1, np.int64), np.empty((0, 2)))
_BARE_SPHERE = dataclasses.replace(_BARE_PLANE, lonlat=True)


@dataclasses.dataclass(frozen=True, repr=False)
class Measure(ABC):
    """A distance between trajectories. Every verb works with every measure.

    Examples
    --------
    >>> import waykin as wk
    >>> measure = wk.Frechet(window="15min")
    >>> sorted(measure.needs), measure.is_metric
    (['positions', 'times'], False)
    """

    @cached_property
    def needs(self) -> frozenset[Need]:
        """Which of positions, times and places it reads."""
        return frozenset(self._needs())

    @property
    def is_metric(self) -> bool:
        """Whether it obeys the triangle inequality."""
        return False

    def _needs(self) -> list[Need]:
        return ["positions"]

    @abstractmethod
    def _kernel(self, fixes: Fixes) -> _core.Measure:
        """Its Rust twin, for trajectories with the positions and clock of `fixes`."""

    def _check(self, fixes: Fixes, ids: NDArray[Any]) -> None:  # noqa: B027
        """Refuse trajectories that have what it needs, but that it cannot compare."""

    def _table_rows(self, fixes: Fixes) -> NDArray[np.float64] | None:
        """If it has its own table of distances, the row of each fix."""
        return None

    @cached_property
    def _kernels(self) -> dict[object, _core.Measure]:
        return {}

    @cached_property
    def _plane_kernel(self) -> _core.Measure | None:
        return self._plain_kernel(_BARE_PLANE)

    @cached_property
    def _sphere_kernel(self) -> _core.Measure | None:
        return self._plain_kernel(_BARE_SPHERE)

    def _plain_kernel(self, fixes: Fixes) -> _core.Measure | None:
        """The kernel for bare arrays of two columns, if they are enough."""
        try:
            return self._kernel(fixes) if self._needs() == ["positions"] else None
        except ValueError:
            return None

    def _set(self, **checked: object) -> None:
        vars(self).update(checked)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __repr__(self) -> str:
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        given = (f"{field.name}={value!r}" for field, value in values if value != field.default)
        return f"{type(self).__name__}({', '.join(given)})"


def kernel_for(measure: Measure, fixes: Fixes) -> _core.Measure:
    """Its Rust twin for `fixes`, built once: that takes longer than a short pair's distance."""
    key = fixes.geometry, fixes.clock
    if (kernel := measure._kernels.get(key)) is None:
        kernel = measure._kernels[key] = measure._kernel(fixes)
    return kernel


def check_limits(measure: Measure, fixes: Fixes, ids: NDArray[Any]) -> None:
    """Refuse trajectories that have what the measure needs, but that it cannot compare."""
    measure._check(fixes, ids)


def table_rows(measure: Measure, fixes: Fixes) -> NDArray[np.float64] | None:
    """If the measure has its own table of distances, the row of each fix."""
    return measure._table_rows(fixes)


# The kernels for bare arrays. A Python function would add a tenth to the cost of a tiny pair.
plane_kernel: Callable[[Measure], _core.Measure | None] = attrgetter("_plane_kernel")
sphere_kernel: Callable[[Measure], _core.Measure | None] = attrgetter("_sphere_kernel")
