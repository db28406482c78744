"""Collections of trajectories, and the steps that prepare them."""
