"""Importing optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module}, which is not installed: run "
            f'pip install ".[{extra}]" in your copy of waykin, '
            f"or pip install {module.partition('.')[0]}"
        ) from error
