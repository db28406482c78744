"""What the commands share: their declaration and their start."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import waykin as wk
from waykin.cli import measure_options, trip_options
from waykin.cli.output import Output, check_path, check_positions
from waykin.io.formats.paths import find_files

Run: TypeAlias = Callable[[Namespace], str]
"""Returns the line to print. Its docstring is the command's help."""

Option: TypeAlias = tuple[Sequence[str], dict[str, Any]]

_OTHER_INPUTS = "queries", "others", "route", "ground"


@dataclass(frozen=True)
class Command:
    run: Run
    example: str
    options: Sequence[Option]
    output: Output | None
    """None if it only prints."""
    compares: bool
    """Whether it takes a measure."""


def command(
    example: str, *options: Option, output: Output | None, compares: bool = True
) -> Callable[[Run], Command]:
    """Declare the function as a command of its own name."""
    return lambda run: Command(run, example, options, output, compares)


def option(*flags: str, **settings: Any) -> Option:
    """The arguments of argparse's `add_argument`."""
    return flags, settings


def chosen(options: Namespace, *names: str) -> dict[str, Any]:
    """The named options, and those of long work, as a verb's keywords."""
    given = {name: getattr(options, name) for name in (*names, "threads", "progress")}
    return {name: value for name, value in given.items() if value is not None}


def start(options: Namespace) -> str:
    """Run the command. What can be refused quickly is refused before any trip is read."""
    command: Command = options.command
    if command.compares:
        options.measure = measure_options.choose(options)
    if command.output is not None:
        others = filter(None, (getattr(options, name, None) for name in _OTHER_INPUTS))
        check_path(options.output, command.output, find_files([*options.files, *others]))
    return command.run(options)


def load(options: Namespace) -> wk.Trajectories:
    """The trips, if the output can hold their positions."""
    trips = trip_options.load(options.files, options)
    check_positions(options.output, trips)
    return trips


def load_other(file: str | None, options: Namespace) -> wk.Trajectories | None:
    """A second collection, if one was named, read and prepared as the first is."""
    return None if file is None else trip_options.load([file], options)
