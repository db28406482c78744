"""Running compiled code that never looks for Ctrl-C, so that Ctrl-C can stop it."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

# Files and not pipes: compiled code may print, and on Windows Ctrl-C cannot end a wait on a pipe.
_CHILD = """
import pathlib, pickle, sys
file = pathlib.Path(sys.argv[1])
file.write_bytes(pickle.dumps(pickle.loads(file.read_bytes())()))
"""

_NAP = 0.02
"""Seconds between looks at the child. Sleep is the one wait that Ctrl-C ends on every system."""


def in_child_process(call: Callable[[], Result]) -> Result:
    """The result of `call`, which must pickle. On Ctrl-C the child is killed.

    A thread could not be stopped, and multiprocessing would run the user's script again.
    """
    with tempfile.TemporaryDirectory(prefix="waykin-") as folder:
        file, log = Path(folder, "call"), Path(folder, "log")
        file.write_bytes(pickle.dumps(call))
        with log.open("wb") as output:
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", _CHILD, file],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            try:
                while child.poll() is None:
                    time.sleep(_NAP)
            finally:
                child.kill()
                child.wait()
        if child.returncode:
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise RuntimeError(f"a child process ended with status {child.returncode}. {cause}")
        result: Result = pickle.loads(file.read_bytes())
        return result
