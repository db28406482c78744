"""The options that choose a measure. They are the names and fields of the measures' classes."""

import argparse
import dataclasses
import re
from typing import Any

import numpy as np

from waykin import measures
from waykin.measures import Measure


def numbers(text: str) -> list[float]:
    """Numbers with commas or spaces between them."""
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{text.strip()!r} must be numbers with commas between them") from None


def _spelled(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", name).lower().replace("é", "e")


_MEASURES: dict[str, type[Measure]] = {
    _spelled(name): getattr(measures, name) for name in measures.__all__ if name != "Measure"
}
_FIELDS: dict[str, dict[str, Any]] = {
    "window": {"metavar": "DURATION", "help": "how far apart in time coupled points may be"},
    "speed": {"choices": ["constant", "varying"], "help": "between fixes"},
    "ends": {
        "choices": ["overlap", "wait", "strict"],
        "help": "if trips start or end at different times",
    },
    "band": {"type": int, "metavar": "FIXES", "help": "a window in fixes"},
    "order": {
        "type": lambda text: text.replace("-", "_"),
        "choices": ["any", "insert_first"],
        "help": "of the edits",
    },
    "ground": {"metavar": "FILE", "help": "a .npz file with arrays named labels and matrix"},
    "normalize": {"action": "store_const", "const": True, "help": "divide by the two lengths"},
    "shingle": {"type": int, "metavar": "PLACES", "help": "the length of the runs compared"},
    "reference": {"type": numbers, "metavar": "X,Y", "help": "the point that gaps are measured to"},
    "tolerance": {"type": float, "metavar": "LENGTH", "help": "within which fixes are equal"},
}


def _fields(kind: type[Measure]) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(kind)}


def add_to(parser: argparse.ArgumentParser) -> None:
    """Add them to one command."""
    add = parser.add_argument_group("measure").add_argument
    names = f"one of {', '.join(_MEASURES)} (default: frechet)"
    add(
        "--measure", type=_spelled, choices=_MEASURES, default="frechet", metavar="NAME", help=names
    )
    for field, settings in _FIELDS.items():
        users = ", ".join(name for name, kind in _MEASURES.items() if field in _fields(kind))
        described: dict[str, Any] = settings | {"help": f"{settings['help']} ({users})"}
        add(f"--{field}", **described)


def choose(options: argparse.Namespace) -> Measure:
    """The measure that the options describe."""
    kind = _MEASURES[options.measure]
    given = {field: value for field in _FIELDS if (value := getattr(options, field)) is not None}
    for name in given.keys() - _fields(kind).keys():
        raise ValueError(f"--measure {options.measure} takes no --{name}")
    for name, field in _fields(kind).items():
        if field.default is dataclasses.MISSING and name not in given:
            raise ValueError(f"--measure {options.measure} needs --{name}")
    if "ground" in given:
        given["ground"] = _read_ground(given["ground"])
    return kind(**given)


def _read_ground(path: str) -> tuple[Any, Any]:
    from zipfile import BadZipFile

    try:
        with np.load(path) as arrays:
            return arrays["labels"].astype(str), arrays["matrix"]
    except (KeyError, TypeError, ValueError, EOFError, BadZipFile):
        raise ValueError(
            f"cannot use {path} for --ground: save it with numpy.savez, with an array of text or "
            "integers named labels and a square one named matrix"
        ) from None
