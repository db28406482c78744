"""The curve matrices on data that defeats lanes, bounds or windows. These have no targets."""

from benches import data
from benches.jobs.curves import continuous, on_fixes

JOBS = [
    *on_fixes(data.STORMS, targets=False),
    *on_fixes(data.UNEVEN, targets=False),
    *continuous(data.UNEVEN, None),
    *continuous(data.ANIMALS, None),
    *continuous(data.AT_ANCHOR, None),
    *continuous(data.HOURS_APART, None),
]
