"""Fast, exact distances between time-stamped trajectories."""
