"""The commands and their options."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from waykin._core import VERSION
from waykin.cli import commands, measure_options, trip_options


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(formatter_class=layout, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"waykin: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    """The parser. What it returns has `run`, the command, and `flags`, the names of its options."""
    parser = _Parser(
        prog="waykin",
        description="Compare, group and forecast time-stamped trajectories.",
        epilog="example:\n  waykin pdist trips.csv --measure frechet --window 5min -o d.npy",
    )
    parser.add_argument("--version", action="version", version=f"waykin {VERSION}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        run: Callable[[argparse.Namespace], str], example: str, output: str | None
    ) -> Callable[..., object]:
        name, summary = run.__name__, run.__doc__
        sub = choices.add_parser(
            name,
            help=summary,
            description=summary,
            usage=f"waykin {name} FILE [FILE ...] [options]",
            epilog=f"example:\n  waykin {name} {example}",
        )
        sub.set_defaults(run=run)
        trip_options.add_to(sub)
        if output is not None:
            sub.add_argument("-o", "--output", type=_path, required=True, help=output)
            sub.add_argument("--threads", type=int, help="the most threads (default: all cores)")
            sub.add_argument(
                "--progress",
                action=argparse.BooleanOptionalAction,
                help="show a progress bar (default: in a terminal, after a second)",
            )
            measure_options.add_to(sub)
        return sub.add_argument

    table = "a .csv, .csv.gz or .parquet file"
    queries: dict[str, Any] = {"metavar": "FILE", "help": "search for these, not for each trip"}
    dtype: dict[str, Any] = {"choices": ["float64", "float32"], "default": "float64"}

    add = command(
        commands.pdist,
        "trips.parquet --measure frechet --window 5min --retime start -o d.npy",
        "a .npy file in SciPy's condensed order, with the ids beside it in .ids.csv; "
        "or a .zarr store, which resumes if it is interrupted",
    )
    add("--dtype", **dtype)

    add = command(
        commands.cdist,
        "week.csv --queries today.csv --measure dtw -o d.npy",
        "a .npy file, with the ids beside it in .ids.csv and .query_ids.csv",
    )
    add("--queries", metavar="FILE", required=True, help="the trips that give the rows")
    add("--dtype", **dtype)

    add = command(commands.knn, "trips.csv --measure dtw -k 10 -o nearest.csv", table)
    add("-k", "--k", type=int, required=True, help="how many neighbours")
    add("--queries", **queries)

    add = command(commands.within, "trips.csv --radius 200 -o pairs.parquet", table)
    add("-r", "--radius", type=float, required=True, help="inclusive; metres for lon/lat")
    add("--queries", **queries)

    add = command(
        commands.gather, "trips.csv --window 15min --retime start -k 10 -o groups.csv", table
    )
    _add_grouping(add, "trips")
    add("--exact", action="store_true", help="find the optimum, for a small set")
    add("--no-refine", dest="refine", action="store_false", help="stop at the 2-approximation")

    add = command(commands.anonymize, "trips.csv --person user -k 10 -o release.csv", table)
    _add_grouping(add, "people")
    add("--ids-are-persons", action="store_true", help="each id is a different person")

    add = command(
        commands.count,
        "taxis.csv --now 2013-07-01T09:00Z --box -8.62,41.14,-8.60,41.16 --in 10min",
        None,
    )
    add("--now", required=True, metavar="TIME", help="no later fix is read")
    add("--box", nargs="+", required=True, metavar="N", help="xmin, ymin, xmax and ymax")
    add("--in", dest="at", required=True, metavar="DURATION", help="how far ahead")
    add("--model", default="momentum", help="momentum (default), clt, disc, heading or linear")
    add(
        "--max-age", default="10min", metavar="DURATION", help="leave out objects silent for longer"
    )
    add("--level", type=float, default=0.9, help="of the interval (default: 0.9)")
    add("--no-calibrate", dest="calibrate", action="store_false", help="skip the backtest")

    for sub in choices.choices.values():
        sub.set_defaults(flags={flag for action in sub._actions for flag in action.option_strings})
    return parser


def _path(text: str) -> Path:
    """A shell leaves the ~ of ``--output=~/d.npy`` as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's own raises for "~name")


def _add_grouping(add: Callable[..., object], members: str) -> None:
    add("-k", "--k", type=int, required=True, help=f"the fewest {members} in a group")
    add("--outliers", type=count_or_fraction, default=0, help="a count or a fraction to leave out")


def count_or_fraction(text: str) -> float:
    """5 is a count and 0.05 a fraction."""
    return int(text) if text.isdecimal() else float(text)
