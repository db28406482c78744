"""Which cells and pairs a time window admits. A window of None admits everything."""

import math


def time_of(times, index):
    """An object waits at its first fix since for ever, and at its last fix for ever after."""
    if index < 0:
        return -math.inf
    return times[index] if index < len(times) else math.inf


def valid_cell(s, t, i, j, window):
    """Whether segment i of one curve and segment j of the other come within the window.

    Segment -1 is the wait before the first fix, and segment n - 1 the wait after the last.
    """
    return window is None or (
        time_of(t, j) <= time_of(s, i + 1) + window and time_of(s, i) <= time_of(t, j + 1) + window
    )


def allowed_pair(s, t, i, j, window):
    """Whether fix i of one curve may be coupled with fix j of the other."""
    return window is None or _is_near(s[i], t, j, window) or _is_near(t[j], s, i, window)


def _is_near(time, times, index, window):
    return time_of(times, index - 1) <= time + window and time_of(times, index + 1) >= time - window


def in_band(n, m, i, j, band):
    return band is None or -band - max(0, n - m) <= j - i <= band + max(0, m - n)


def ends_forbid(s, t, window, ends):
    """Whether the rule for the ends makes the distance infinite."""
    assert ends in ("overlap", "wait", "strict")
    if ends == "wait" or window is None:
        return False
    if ends == "overlap":
        return s[0] - t[-1] > window or t[0] - s[-1] > window
    return abs(s[0] - t[0]) > window or abs(s[-1] - t[-1]) > window


def on_nearest_day(s, t, day=86_400):
    """`t`, moved by the fewest whole days that bring its middle nearest that of `s`."""

    def apart(days):
        return abs((s[0] + s[-1]) / 2 - (t[0] + t[-1]) / 2 - days * day), abs(days)

    days = min(range(-20, 21), key=apart)
    return [time + days * day for time in t]
