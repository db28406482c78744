"""The measures that ask only whether two places are the same."""

from dataclasses import dataclass

from waykin import _core
from waykin._checks import as_count, as_flag
from waykin.collection.fixes import Fixes
from waykin.measures.base import Measure, Need

_LONGEST_SHINGLE = 1000
"""Each run is hashed whole, so the work per place grows with its length."""


@dataclass(frozen=True, repr=False)
class Edit(Measure):
    """The number of insertions and deletions that turn one string of places into the other.

    ``n + m - 2 * (longest common subsequence)``

    Parameters
    ----------
    normalize : bool
        Whether to divide by ``n + m``, which gives a share from 0 to 1.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance(["home", "gym", "work"], ["home", "work", "bar"], wk.Edit())
    2.0
    """

    normalize: bool = False

    def __post_init__(self) -> None:
        self._set(normalize=as_flag(self.normalize, "normalize"))

    def _needs(self) -> list[Need]:
        return ["places"]

    @property
    def is_metric(self) -> bool:
        return not self.normalize

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.edit(self.normalize)


@dataclass(frozen=True, repr=False)
class Jaccard(Measure):
    """``1 - |A & B| / |A | B|``, for the sets of runs of consecutive places.

    Parameters
    ----------
    shingle : int
        The places in a run, at most 1,000. A shorter string is its own one run.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance("abcd", "abce", wk.Jaccard(2))
    0.5
    """

    shingle: int = 2

    def __post_init__(self) -> None:
        self._set(shingle=as_count(self.shingle, "shingle", 1))
        if self.shingle > _LONGEST_SHINGLE:
            raise ValueError(
                f"shingle must be at most {_LONGEST_SHINGLE:,} places, not {self.shingle:,}: "
                "to compare whole strings, use Edit"
            )

    def _needs(self) -> list[Need]:
        return ["places"]

    @property
    def is_metric(self) -> bool:
        return True

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.jaccard(self.shingle)
