"""Running compiled code that never looks for Ctrl-C, so that Ctrl-C can stop it."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

# The answer goes to a file, since compiled code may print.
_CHILD = """
import pathlib, pickle, sys
pathlib.Path(sys.argv[1]).write_bytes(pickle.dumps(pickle.load(sys.stdin.buffer)()))
"""


def in_child_process(call: Callable[[], Result]) -> Result:
    """The result of `call`, which must pickle. On Ctrl-C the child is killed.

    A thread could not be stopped, and multiprocessing would run the user's script again.
    """
    with tempfile.TemporaryDirectory(prefix="waykin-") as folder:
        answer = Path(folder, "answer")
        with subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, answer],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        ) as child:
            try:
                printed = child.communicate(pickle.dumps(call))[0]
            finally:
                child.kill()
                child.wait()
        if child.returncode:
            cause = printed.decode(errors="replace").strip().rpartition("\n")[2]
            raise RuntimeError(f"a child process ended with status {child.returncode}. {cause}")
        result: Result = pickle.loads(answer.read_bytes())
        return result
