"""Generated trajectories whose right answers are known."""

from waykin.datasets.commuting import commuters
from waykin.datasets.hardness import SatGadget, orthogonal_vectors, sat_gadget

__all__ = ["SatGadget", "commuters", "orthogonal_vectors", "sat_gadget"]
