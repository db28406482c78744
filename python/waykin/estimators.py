"""scikit-learn estimators. They need the ``sklearn`` extra."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from waykin._checks import as_count, one_of
from waykin._extras import require
from waykin._memory import check_room
from waykin.collection.fixes import LARGEST_COORDINATE
from waykin.collection.trajectories import Trajectories
from waykin.gather.solve import k_gather
from waykin.measures import DiscreteFrechet, Measure

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClusterMixin  # type: ignore[import-untyped]
from sklearn.utils.validation import validate_data  # type: ignore[import-untyped]

__all__ = ["KGather"]


class KGather(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """`waykin.k_gather` as a clusterer: every cluster has at least `k` members.

    Args:
        metric: A measure, if ``X`` is trajectories; ``"precomputed"``, if it is their condensed or
            square matrix; or ``"euclidean"``, if it has a row of features for each sample.
        n_jobs: The most threads to use. By default, one per core.

    The other options are those of `waykin.k_gather`.

    Attributes:
        labels_: Each sample's cluster, or -1 for an outlier.
        center_indices_: The sample at the centre of each cluster.
        radius_: The largest distance to a centre.
        lower_bound_: A radius that no clustering beats.
        gathering_: The whole `waykin.Gathering`.

    >>> import waykin as wk
    >>> from waykin.estimators import KGather
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 50, 52)])
    >>> KGather(k=2, metric=wk.Frechet()).fit_predict(trips).tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        k: int = 5,
        *,
        metric: Measure | str = "euclidean",
        outliers: int | float = 0,
        refine: bool = True,
        exact: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.outliers = outliers
        self.refine = refine
        self.exact = exact
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, *, persons: Any = None) -> Self:
        """Cluster `X`. With `persons`, a label for each sample, `k` counts different people."""
        data, measure = self._data_and_measure(X)
        self.gathering_ = k_gather(
            data,
            measure,
            k=self.k,
            outliers=self.outliers,
            refine=self.refine,
            exact=self.exact,
            persons=persons,
            threads=self.n_jobs,
        )
        self.labels_, self.center_indices_ = self.gathering_.labels, self.gathering_.centers
        self.radius_, self.lower_bound_ = self.gathering_.radius, self.gathering_.lower_bound
        return self

    def _data_and_measure(self, X: Any) -> tuple[Any, Measure | None]:
        from scipy.spatial.distance import pdist

        if isinstance(self.metric, Measure):
            return X, self.metric
        one_of(self.metric, "metric, unless it is a measure,", "euclidean", "precomputed")
        if self.metric == "precomputed":
            return validate_data(self, X, skip_check_array=True), None
        if isinstance(X, Trajectories):
            raise TypeError("trajectories need a measure: KGather(metric=wk.Frechet())")
        least = as_count(self.k, "k", 1)
        features = validate_data(self, X, dtype=np.float64, ensure_min_samples=least)
        if np.abs(features).max() > LARGEST_COORDINATE:
            raise ValueError(f"X has values beyond {LARGEST_COORDINATE:g}: scale the features down")
        if features.shape[1] in (2, 3):
            # As trajectories of one fix they can be searched, with no matrix.
            return features[:, None], DiscreteFrechet()
        check_room(
            14 * len(features) ** 2,
            f"the matrix of {len(features):,} samples",
            "reduce them to two or three features, or cluster them in parts",
        )
        return pdist(features), None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags
