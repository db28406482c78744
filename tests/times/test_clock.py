from datetime import UTC, date, datetime, timedelta, timezone
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from waykin.collection.clock import as_times
from waykin.collection.fixes import Clock
from waykin.times import zones

NOON = np.datetime64("2024-07-01T12:00", "us")
NOON_SECONDS = 1_719_835_200
NEW_YORK = "America/New_York"


@pytest.mark.parametrize(
    ("values", "options", "clock"),
    [
        (np.array([NOON], "M8[h]"), {}, Clock.UNZONED),
        (np.array([NOON], "M8[ns]"), {}, Clock.UNZONED),
        ([datetime(2024, 7, 1, 12)], {}, Clock.UNZONED),
        (["2024-07-01 12:00"], {}, Clock.UNZONED),
        ([date(2024, 7, 1)], {"tz": "-12:00"}, Clock.ZONED),
        ([datetime(2024, 7, 1, 8)], {"tz": NEW_YORK}, Clock.ZONED),
        ([datetime(2024, 7, 1, 12, tzinfo=UTC)], {"tz": NEW_YORK}, Clock.ZONED),
        (pd.DatetimeIndex(["2024-07-01 08:00"], tz=NEW_YORK), {}, Clock.ZONED),
        ([NOON_SECONDS], {"tz": NEW_YORK}, Clock.ZONED),
        (np.array([NOON_SECONDS], np.int32), {"time_unit": "s"}, Clock.ZONED),
        ([NOON_SECONDS * 1e3], {"time_unit": "ms"}, Clock.ZONED),
        ([NOON_SECONDS * 10**9], {"time_unit": "ns"}, Clock.ZONED),
    ],
)
def test_one_instant_however_written(values, options, clock):
    times, found = as_times(values, **options)
    assert (times.dtype, times[0], found) == (NOON.dtype, NOON, clock)


@pytest.mark.parametrize("values", [[90], np.array([90_000], "m8[ms]"), [timedelta(seconds=90)]])
def test_seconds(values):
    times, clock = as_times(values)
    assert (times.dtype, times.tolist(), clock) == (np.float64, [90], Clock.SECONDS)


@pytest.mark.parametrize(
    "values", [[1, np.nan], [1, np.inf], [1, None], [1, pd.NA], [datetime(2024, 1, 1), pd.NaT]]
)
@pytest.mark.parametrize("tz", [None, NEW_YORK])
def test_missing_times_pass_through(values, tz):
    assert np.isnan(as_times(values, tz=tz)[0]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([NOON_SECONDS * 1000], {}, 'time_unit="ms"'),
        ([NOON_SECONDS * 10**9], {"tz": "UTC"}, 'time_unit="ns"'),
        ([NOON_SECONDS * 1000], {"time_unit": "s"}, "smaller unit"),
        ([1], {"time_unit": "fortnight"}, "time_unit must be"),
        (np.array([10**15], "M8[s]"), {}, "years 1 to 9999"),
        ([NOON], {"tz": "Europe"}, "not a time zone"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)], {}, "tz="),
        (["02/03/24"], {}, "day_first="),
        (["2024-03-10 02:30"], {"tz": NEW_YORK}, "never happened"),
        (["2024-11-03 01:30"], {"tz": NEW_YORK}, "happened twice"),
    ],
)
def test_errors(values, options, message):
    with pytest.raises(ValueError, match=message):
        as_times(values, **options)


@pytest.mark.parametrize(
    "name", [NEW_YORK, "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca"]
)
def test_zones_match_the_standard_library_there_and_back(name):
    zone = ZoneInfo(name)
    seconds = 1_293_840_000 + np.arange(0, 366 * 86_400, 900)  # Samoa skipped a day in 2011.
    local = zones.to_local(seconds * 10**6, zone)
    expected = [datetime.fromtimestamp(s, zone).replace(tzinfo=None) for s in seconds.tolist()]
    assert local.view("M8[us]").tolist() == expected
    assert (zones.to_utc(local, zone, np.zeros(len(local), int)) == seconds * 10**6).all()


def test_row_order_settles_the_repeated_hour_per_trajectory():
    clocks = ["01:50", "01:20", "01:10", "01:40", "01:55", "01:05"]
    written = [f"2024-11-03 {clock}" for clock in clocks]
    times, _ = as_times(written, tz=NEW_YORK, owners=np.array([0, 1, 0, 1, 0, 1]))
    in_utc = ["05:50", "05:20", "06:10", "05:40", "06:55", "06:05"]
    assert [f"{time:%H:%M}" for time in times.tolist()] == in_utc


@pytest.mark.parametrize("clocks", [["01:10", "01:50"], ["03:00", "01:50", "01:10", "00:00"]])
def test_rows_that_never_or_always_step_back_settle_nothing(clocks):
    written = [f"2024-11-03 {clock}" for clock in clocks]
    with pytest.raises(ValueError, match="happened twice"):
        as_times(written, tz=NEW_YORK, owners=np.zeros(len(clocks), int))


def test_a_zone_of_pytz_is_known_by_its_name():
    assert zones.named_zone(SimpleNamespace(zone="Singapore")) == ZoneInfo("Singapore")
    assert zones.named_zone(timezone(timedelta(hours=8))) is None


@pytest.mark.parametrize("value", [NOON, 5, 5.0, np.timedelta64(5, "s"), "2024-07-01 12:00"])
def test_a_masked_time_is_missing(value):
    times, _ = as_times(np.ma.array([value, value], mask=[False, True]))
    assert np.isnan(times).tolist() == [False, True]
    assert times[0] == as_times([value])[0][0]
