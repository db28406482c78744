"""Matrices too large for memory, kept on disk as Zarr."""
