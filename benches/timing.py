"""Measuring time and memory."""

import math
import multiprocessing
import platform
import re
import subprocess
import sys
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import psutil

from benches.job import Call

SHORTEST_TURN = 0.02
"""Seconds. Quicker calls are repeated within a turn, so that the clock's own cost vanishes."""


@dataclass
class Timing:
    result: Any
    seconds: float


def in_turns(*calls: Call, budget: float) -> list[Timing]:
    """Each call's result and best time over at least two turns, and more while the budget lasts.

    Taking turns exposes every call to the same changes in load and clock speed.
    """
    deadline = perf_counter() + budget
    timings = [_first_run(call) for call in calls]
    while True:
        for call, timing in zip(calls, timings, strict=True):
            repeats = math.ceil(SHORTEST_TURN / timing.seconds)
            timing.seconds = min(timing.seconds, timeit.timeit(call, number=repeats) / repeats)
        if perf_counter() >= deadline:
            return timings


def _first_run(call: Call) -> Timing:
    start = perf_counter()
    result = call()
    return Timing(result, perf_counter() - start)


def added_megabytes(call: Call) -> float:
    """How far a call raises the resident memory of a fresh process."""
    # A forked or spawned child would inherit this process's free heap or its high-water mark.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_added_bytes, call).result() / 1e6


def _added_bytes(call: Call) -> int:
    import resource  # Windows has none, but can still run the timed jobs.

    before = psutil.Process().memory_info().rss
    call()
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit - before


def cpu_name() -> str:
    if sys.platform == "darwin":
        return subprocess.getoutput("sysctl -n machdep.cpu.brand_string")
    if sys.platform == "linux":
        found = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        return found[1] if found else platform.machine()
    return platform.processor()
