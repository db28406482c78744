import subprocess
import sys

TWO_BARS = """
import threading, warnings
from waykin._progress import Progress
threads = [threading.Thread(target=Progress(1, "pairs", True).__enter__) for _ in range(2)]
for step in threading.Thread.start, threading.Thread.join:
    for thread in threads:
        step(thread)
warnings.warn("still heard")
"""


def test_the_first_bars_of_two_threads_silence_no_warning():
    run = subprocess.run([sys.executable, "-c", TWO_BARS], capture_output=True, check=True)
    assert b"UserWarning: still heard" in run.stderr
