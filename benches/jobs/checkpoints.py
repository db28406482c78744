"""Matrices of the measures on strings of places."""

import waykin as wk

from benches import data, ours, peers
from benches.job import CLOSE, EQUAL, Race, Target, takes_at_most

OUR_DTW = ours.pdist(wk.DTW(), name="our DTW")
INSERT_FIRST = ours.pdist(wk.MetricEdit("insert_first"))
ANY_ORDER = ours.pdist(wk.MetricEdit())
EDIT = ours.pdist(wk.Edit())

JOBS = [
    Race("MetricEdit, insert first", data.SHORT_CHECK_INS, INSERT_FIRST, OUR_DTW, takes_at_most(2)),
    Race("MetricEdit, insert first", data.TOWERS, INSERT_FIRST, OUR_DTW, takes_at_most(2)),
    Race("MetricEdit, any order", data.SHORT_CHECK_INS, ANY_ORDER, OUR_DTW, takes_at_most(10)),
    *(
        Race("Edit", strings, EDIT, peers.RAPIDFUZZ_LISTS, Target(2), EQUAL)
        for strings in (data.CHECK_INS, data.TOWERS, data.FEW_PLACES, data.SHORT_OF_FEW_PLACES)
    ),
    Race("Edit", data.CHECK_INS, EDIT, peers.RAPIDFUZZ_TEXT, check=EQUAL),
    *(
        Race(
            f"Jaccard({shingle})",
            data.CHECK_INS,
            ours.pdist(wk.Jaccard(shingle)),
            peers.scipy_jaccard(shingle, stays_sparse=stays_sparse),
            Target(2),
            CLOSE,
        )
        for stays_sparse in (False, True)
        for shingle in (1, 2)
    ),
]
