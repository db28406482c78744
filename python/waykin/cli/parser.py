"""The parser of the command line."""

import argparse
import os
from pathlib import Path
from typing import Any, NoReturn

from waykin._core import VERSION
from waykin.cli import counts, distances, groups, measure_options, tracks, trip_options
from waykin.cli.command import Command

_COMMANDS = [
    *(tracks.trips, tracks.stops),
    *(distances.pdist, distances.cdist, distances.knn, distances.within),
    *(groups.routes, groups.gather, groups.anonymize),
    *(tracks.encounters, tracks.convoys, tracks.find),
    counts.count,
]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(formatter_class=layout, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"waykin: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    """The parser. What it returns has the `command`, and `flags`, the names of its options."""
    parser = _Parser(
        prog="waykin",
        description="Compare, group and forecast time-stamped trajectories.",
        epilog="example:\n  waykin pdist trips.csv --measure frechet --window 5min -o d.npy",
    )
    parser.add_argument("--version", action="version", version=f"waykin {VERSION}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        name, summary = command.run.__name__, command.run.__doc__
        usage = f"waykin {name} FILE [FILE ...] [options]"
        epilog = f"example:\n  waykin {name} {command.example}"
        sub = choices.add_parser(
            name, help=summary, description=summary, usage=usage, epilog=epilog
        )
        _add_options(sub, command)
    return parser


def _add_options(parser: argparse.ArgumentParser, command: Command) -> None:
    for flags, settings in command.options:
        parser.add_argument(*flags, **settings)
    if command.output is not None:
        about = "; ".join(filter(None, [f"a {command.output} file", command.output.note]))
        parser.add_argument("-o", "--output", type=_path, required=True, help=about)
        parser.add_argument(
            "--progress",
            action=argparse.BooleanOptionalAction,
            help="show a progress bar (default: in a terminal, after a second)",
        )
    parser.add_argument("--threads", type=int, help="the most threads (default: all cores)")
    trip_options.add_to(parser)
    if command.compares:
        measure_options.add_to(parser)
    names = {flag for action in parser._actions for flag in action.option_strings}
    parser.set_defaults(command=command, flags=names)


def _path(text: str) -> Path:
    """A shell leaves the ~ of ``--output=~/d.npy`` as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises for "~name")
