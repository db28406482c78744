"""What the verbs ask of every measure."""

import dataclasses
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Fixes

Need: TypeAlias = Literal["positions", "times", "places"]

_UNTIMED_PLANE = Fixes(np.zeros(1, np.int64), np.empty((0, 2)))


@dataclasses.dataclass(frozen=True, repr=False)
class Measure(ABC):
    """A distance between trajectories. Every verb works with every measure.

    >>> import waykin as wk
    >>> measure = wk.Frechet(window="15min")
    >>> sorted(measure.needs), measure.is_metric
    (['positions', 'times'], False)
    """

    @property
    def needs(self) -> frozenset[Need]:
        """Which of positions, times and places it reads."""
        return frozenset(["positions"])

    @property
    def is_metric(self) -> bool:
        """Whether it obeys the triangle inequality."""
        return False

    @abstractmethod
    def _kernel(self, geometry: _core.Geometry, fixes: Fixes) -> _core.Measure:
        """Its Rust twin, for trajectories with the positions and clock of `fixes`."""

    def _check(self, fixes: Fixes, ids: NDArray[Any]) -> None:  # noqa: B027
        """Refuse trajectories that have what it needs, but that it cannot compare."""

    def _table_rows(self, fixes: Fixes) -> NDArray[np.float64] | None:
        """If it has its own table of distances, the row of each fix."""
        return None

    def _kernel_for(self, geometry: _core.Geometry, fixes: Fixes) -> _core.Measure:
        """`_kernel`, built once: for a short pair that takes longer than the distance."""
        kernels: dict[object, _core.Measure] = vars(self).setdefault("_kernels", {})
        key = geometry, fixes.clock
        if (kernel := kernels.get(key)) is None:
            kernel = kernels[key] = self._kernel(geometry, fixes)
        return kernel

    @cached_property
    def _plain_kernel(self) -> _core.Measure | None:
        """The kernel for bare arrays of x and y, if they are enough."""
        if self.needs != {"positions"}:
            return None
        try:
            return self._kernel(_core.Geometry.PLANE, _UNTIMED_PLANE)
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
