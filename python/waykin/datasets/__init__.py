"""Generated trajectories whose right answers are known."""

from waykin.datasets.commuting import commuters

__all__ = ["commuters"]
