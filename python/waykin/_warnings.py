"""Warnings that point at the user's own code."""

import inspect
import warnings
from pathlib import Path


def warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package this is."""
    package = Path(__file__).parent
    frame, level = inspect.currentframe(), 1
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
