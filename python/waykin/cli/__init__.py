"""The ``waykin`` command."""

import re
import sys
import warnings
from collections.abc import Sequence

from waykin._checks import as_threads
from waykin._sql import database
from waykin.cli.command import start
from waykin.cli.parser import build_parser

_NEGATIVE_LIST = re.compile(r"-[\d.][^,]*,")
# The second group is empty before a value, and absent before punctuation.
_KEYWORD = re.compile(r"(?<![\w'\"/-])([a-z_]+)=(True\b|False\b|(?![:,;)]|\.(?!\d)))?")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    parser = build_parser()
    words = sys.argv[1:] if arguments is None else arguments
    # A space in front keeps argparse from taking "-8.6,41.1" for an option.
    options = parser.parse_args([f" {w}" if _NEGATIVE_LIST.match(w) else w for w in words])
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda message, *_, **__: _tell("warning", message, options.flags)
        try:
            with database(as_threads(options.threads)):
                print(start(options))
        except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
            _tell("error", str(error) or "out of memory", options.flags)
            return 1
        except KeyboardInterrupt:
            print("waykin: interrupted", file=sys.stderr)
            return 130
    return 0


def _tell(kind: str, message: object, flags: set[str]) -> None:
    """One line, with Python's ``time_unit=`` spelled as this command's ``--time-unit``."""

    def as_flag(keyword: re.Match[str]) -> str:
        name, value = keyword[1].replace("_", "-"), keyword[2]
        flag = f"--no-{name}" if value == "False" else f"--{name}"
        if flag not in flags:
            return keyword[0]
        return f"{flag} " if value == "" else flag

    line = _KEYWORD.sub(as_flag, str(message))
    print(f"waykin: {kind}:", *line.split(), file=sys.stderr)
