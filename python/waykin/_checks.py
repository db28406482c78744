"""Checks of options, with errors that say what would be right."""

from numbers import Integral

import numpy as np


def one_of(value: object, name: str, *choices: str) -> None:
    """Refuse anything but one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def as_count(value: object, name: str, least: int) -> int:
    """A whole number, from `least` up, that fits in 64 bits."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) < 2**62:
        raise ValueError(f"{name} must be at least {least} and below 2**62, not {value}")
    return int(value)


def as_flag(value: object, name: str) -> bool:
    """True or False, and nothing that merely counts as one."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_threads(value: object) -> int | None:
    """The most threads to use, or None for all cores, which scikit-learn's users write as -1."""
    if value is None or (isinstance(value, Integral) and int(value) == -1):
        return None
    return as_count(value, "threads", 1)
