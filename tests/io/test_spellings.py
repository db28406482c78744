from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
import waykin as wk

INSTANTS = [datetime(2023, 12, 1, 0, 5), datetime(2024, 3, 2, 12, 6), datetime(2024, 3, 14, 17, 7)]


def times(texts, **options):
    frame = pl.DataFrame({"id": range(len(texts)), "time": texts, "x": 0, "y": 0})
    return [trip.times[0].item() for trip in wk.Trajectories.from_frame(frame, **options)]


def numbers(texts, axes=("x", "y")):
    frame = pl.DataFrame({"id": 0, axes[0]: texts, axes[1]: 0})
    return wk.Trajectories.from_frame(frame)[0].points[:, 0].tolist()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y-%m-%d %I:%M:%S %p",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%Y, %H:%M",
        "%m/%d/%y %I:%M\N{NARROW NO-BREAK SPACE}%p",
        "%d-%b-%Y %H.%M.%S",
        "%A, %B %d, %Y at %I:%M %p",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d%H%M",
        "%Y%m%d %H:%M:%S",
    ],
)
def test_spellings_of_times(form):
    assert times([instant.strftime(form) for instant in INSTANTS]) == INSTANTS


def test_dates_as_whole_numbers():
    assert times([int(f"{instant:%Y%m%d%H%M%S}") for instant in INSTANTS]) == INSTANTS


@pytest.mark.parametrize("form", ["%d/%m/%Y %I:%M:%S,%f %p ", "%Y-%m-%dT%H:%M:%S.%f"])
def test_random_instants_in_random_zones(form):
    rng = np.random.default_rng(0)
    instants = rng.integers(0, 2 * 10**15, 500).astype("M8[us]").tolist()
    texts = [
        f"{instant + timedelta(minutes=shift):{form}}"
        f"{'-' if shift < 0 else '+'}{abs(shift) // 60:02}:{abs(shift) % 60:02}"
        for instant, shift in zip(instants, (rng.integers(-48, 56, 500) * 15).tolist(), strict=True)
    ]
    assert times(texts) == instants


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M:%S", "%m.%d.%Y %H:%M:%S", "%Y/%m/%d %H:%M:%S"])
def test_dates_that_are_read_apart_from_their_times(form):
    instants = np.random.default_rng(0).integers(-(10**9), 2 * 10**9, 500).astype("M8[s]").tolist()
    texts = [f"{instant:{form}}".replace(" 0", " ") for instant in instants]
    with pytest.warns(UserWarning, match="no time: 1"):
        assert times([None, *texts]) == instants


def test_tz_applies_only_to_times_without_a_zone():
    texts = ["2024-07-01 12:00:00Z", "2024-07-01 12:00:00", "2024-07-01 12:00:00-01:00"]
    assert [time.hour for time in times(texts, tz="Europe/Berlin")] == [12, 10, 13]
    with pytest.raises(ValueError, match=r"row 2.*tz="):
        times(texts)


def test_day_first_settles_what_the_column_cannot():
    assert times(["02/03/24"], day_first=True) == [datetime(2024, 3, 2)]
    assert times(["02/03/24"], day_first=False) == [datetime(2024, 2, 3)]
    assert times(["03/03/2024"]) == [datetime(2024, 3, 3)]
    assert times(["14.03.24"], day_first=True) == [datetime(2024, 3, 14)]


@pytest.mark.parametrize("other", ["5/03/24", "05/03/99", "05/03/2024"])
def test_a_row_that_cannot_start_with_a_year_settles_the_others(other):
    assert times(["14/03/24", other])[0] == datetime(2024, 3, 14)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["02/03/2024 10:00"], "day_first=True"),
        (["24-03-14 10:00"], "or the year"),
        (["24/03/14 10:00", "24/03/15 10:00"], "or the year"),
        (["2024-03-14", "24.03.15"], "row 2.*or the year"),
        (["2005082318", "2005082400"], "dates with an hour"),
        (["13/03/2024", "03/13/2024"], "day first in row 1.*month first in row 2"),
        (["2024-03-14 10:00:00", "2024-02-30 10:00:00"], "row 2"),
        (["2024-03-14 10:00:00 EST"], "offset"),
        (["2024-03-14 13:00 PM"], "row 1"),
        (["10:00:00"], "no date"),
        (["1710410700000"], 'time_unit="ms"'),
    ],
)
def test_doubtful_times_are_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        times(texts)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,5", "1.234", "1.234,5"], [1.5, 1234, 1234.5]),
        (["1.5", "1,234", "1,234.5"], [1.5, 1234, 1234.5]),
        (["1 234 567,5", "-2,5E2"], [1234567.5, -250]),
        (["1'234.5", " 7 "], [1234.5, 7]),
    ],
)
def test_the_column_settles_the_marks_in_numbers(texts, expected):
    assert numbers(texts) == expected


def test_the_other_axis_settles_the_marks_in_a_frame():
    trips = wk.Trajectories.from_frame(pl.DataFrame({"x": ["1.234"], "y": ["2,5"]}))
    assert trips[0].points.tolist() == [[1234, 2.5]]


def test_degrees():
    texts = ["8,125", "8.5 W", "E 8.5", "8°30'W", "-8° 30' 36\""]
    assert numbers(texts, ("lon", "lat")) == pytest.approx([8.125, -8.5, 8.5, -8.5, -8.51])
    with pytest.raises(ValueError, match="row 1"):
        numbers(["8°75'W"], ("lon", "lat"))


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["1,234", "5"], "decimals or thousands"), (["1.5", "1,5"], "row 2"), (["1_0"], "row 1")],
)
def test_doubtful_numbers_are_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        numbers(texts)
