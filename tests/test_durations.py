from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from waykin.durations import is_plain_number, to_seconds


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (0, 0),
        (np.float32(1.5), 1.5),
        (np.inf, np.inf),
        ("300", 300),
        ("90 s", 90),
        (" 15MIN ", 900),
        ("1h30m", 5400),
        ("1 hour, 30 minutes", 5400),
        ("1D", 86_400),
        ("1.1h", 3960),
        ("100ms", 0.1),
        ("00:15:00", 900),
        (timedelta(days=1, microseconds=1), 86_400.000001),
        (np.timedelta64(15, "m"), 900),
        (np.timedelta64(1500, "ns"), 1.5e-6),
        (pd.Timedelta("2h"), 7200),
    ],
)
def test_spellings(value, seconds):
    assert to_seconds(value, "gap") == seconds


@pytest.mark.parametrize(
    "value",
    [
        *(-1, np.nan, "nan", "-5min", "", "min", "1h30", "1,5h", "1M", "1 month", "15:00"),
        *(timedelta(seconds=-1), np.timedelta64("NaT", "s"), np.timedelta64(1, "M"), 10**400),
    ],
)
def test_bad_values_name_the_argument(value):
    with pytest.raises(ValueError, match="gap"):
        to_seconds(value, "gap")


@pytest.mark.parametrize("value", [None, True, [1], 1j, pd.NaT])
def test_bad_types_name_the_argument(value):
    with pytest.raises(TypeError, match="gap"):
        to_seconds(value, "gap")


def test_plain_numbers_have_no_unit():
    assert all(map(is_plain_number, [1, 0.1, np.int8(1), "0.1"]))
    assert not any(map(is_plain_number, [True, "1s", timedelta(1), np.timedelta64(1, "s"), None]))
