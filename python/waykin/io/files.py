"""Moved to `waykin.collection.reading`."""

from waykin.collection.reading import read

__all__ = ["read"]
