"""A progress bar that appears only if the work turns out to be long."""

import sys
import time
import warnings
from typing import Any, Self

from waykin._checks import as_flag

_PATIENCE = 1.0
"""Seconds before a bar that nobody asked for appears."""


class Progress:
    """Call it with the work done so far. `show` is None to leave that to where the output goes."""

    def __init__(self, total: int, unit: str, show: bool | None) -> None:
        self._total, self._unit = total, unit
        self._bar: Any = None
        self._due = time.monotonic() + _PATIENCE if show is None else float("inf")
        self._kept = show is not None and as_flag(show, "progress")

    def __enter__(self) -> Self:
        if self._kept:
            self._open(0)
        return self

    def __call__(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif time.monotonic() > self._due and _is_watched():
            self._open(done)

    def __exit__(self, failure: object, *_: object) -> None:
        if self._bar is not None:
            if failure is None:
                self(self._total)
            self._bar.close()

    def _open(self, done: int) -> None:
        # Without ipywidgets it warns, and draws a bar of text that serves as well. Two threads in
        # `catch_warnings` would leave its filter on for good, so this one hides nothing else.
        warnings.filterwarnings("ignore", "IProgress not found", module="tqdm")
        from tqdm.auto import tqdm

        self._bar = tqdm(
            total=self._total,
            initial=done,
            unit=f" {self._unit}",
            unit_scale=True,
            leave=self._kept,
        )


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
