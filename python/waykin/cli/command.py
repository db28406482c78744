"""What the commands share: their declaration, their start and their output."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import waykin as wk
from waykin._files import check_writable
from waykin._tables import Tabular
from waykin.cli import trip_options
from waykin.io.formats.paths import find_files
from waykin.io.writing.files import ending_of

Run: TypeAlias = Callable[[Namespace], str]
"""Returns the line to print. Its docstring is the command's help."""

Option: TypeAlias = tuple[Sequence[str], dict[str, Any]]

TABLE = "a .csv, .csv.gz or .parquet file"
MAP = "a .csv, .csv.gz, .parquet, .gpkg, .geojson or .gpx file, or an interactive .html map"

_OTHER_INPUTS = "queries", "others", "route", "ground"


@dataclass(frozen=True)
class Command:
    run: Run
    example: str
    options: Sequence[Option]
    output: str | None
    """What ``-o`` names, if the command writes a file."""
    compares: bool
    """Whether it takes a measure."""


def command(
    example: str, *options: Option, output: str | None, compares: bool = True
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


def load_to_write(options: Namespace, *outputs: Path) -> wk.Trajectories:
    """The trips, once it is clear that writing `outputs` can succeed and destroys no input."""
    others = filter(None, (getattr(options, name, None) for name in _OTHER_INPUTS))
    inputs = find_files([*options.files, *others])
    for output in outputs:
        if output.exists() and any(map(output.samefile, inputs)):
            raise ValueError(f"{output} is one of the inputs: choose another name for the output")
        check_writable(output)
    return trip_options.load(options.files, options)


def load_for_table(options: Namespace) -> wk.Trajectories:
    """`load_to_write`, for a command whose one output is a table or a map."""
    if not (is_page(options.output) and options.command.output == MAP):
        ending_of(options.output)
    return load_to_write(options, options.output)


def load_other(file: str | None, options: Namespace) -> wk.Trajectories | None:
    """A second collection, if one was named, read and prepared as the first is."""
    return None if file is None else trip_options.load([file], options)


def is_page(path: Path) -> bool:
    return path.suffix.lower() == ".html"


def write(result: Tabular | wk.Trajectories, path: Path, color: str | None = None) -> str:
    """Write a file or a map, and say so."""
    if is_page(path):
        wk.plot.explore(result, color).save(path)
    else:
        result.write(path)
    return f"Wrote {' '.join(repr(result).split())} to {path}"
