"""Version 0.2.0 as a contender. It runs in a process of its own, since it has the same name.

``make released`` installs it. WAYKIN_RELEASED names another folder that holds its package.
"""

import os
import pickle
import subprocess
import sys
import weakref
from pathlib import Path
from typing import Any

from benches.job import Absent, Call, Contender
from benches.tracks import Tracks

NAME = "waykin 0.2.0"
FOLDER = Path(os.environ.get("WAYKIN_RELEASED", Path(__file__).with_name("build") / "released"))

_WORKER = """
import pickle, sys
import numpy as np, waykin as wk
expression, setup, names = pickle.load(sys.stdin.buffer)
names.update(np=np, wk=wk)
exec(setup, names)
code, answer = compile(expression, "<released>", "eval"), False
while True:
    pickle.dump(result if answer else None, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    if not (request := sys.stdin.buffer.read(1)):
        break
    result, answer = eval(code, names), request == b"a"
"""


class ReleasedCall:
    """Evaluates `expression` under 0.2.0, where `wk`, `np` and `values` are defined.

    `setup` runs once, untimed. The values and the result must be plain data, such as arrays.
    Only the first call returns the result, so that later ones do not pay for sending it.
    """

    def __init__(self, expression: str, setup: str = "", **values: Any) -> None:
        if not (FOLDER / "waykin").is_dir():
            raise Absent("needs `make released`")
        worker = subprocess.Popen(
            [sys.executable, "-c", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": str(FOLDER)},
        )
        weakref.finalize(self, worker.communicate)
        self._requests, self._replies, self._next = worker.stdin, worker.stdout, b"a"
        self._ask(pickle.dumps((expression, setup, values)))

    def __call__(self) -> Any:
        request, self._next = self._next, b"-"
        return self._ask(request)

    def _ask(self, request: bytes) -> Any:
        self._requests.write(request)
        self._requests.flush()
        return pickle.load(self._replies)


def released(expression: str, *, lonlat: bool = False, setup: str = "") -> Contender:
    """An expression in `trips`, such as ``"wk.pdist(trips, wk.DTW(), threads=1)"``."""

    def prepare(tracks: Tracks) -> Call:
        build = f"trips = wk.Trajectories.from_arrays(points, seconds, lonlat={lonlat})\n{setup}"
        return ReleasedCall(expression, build, points=tracks.points(lonlat), seconds=tracks.seconds)

    return Contender(NAME, prepare)
