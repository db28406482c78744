"""The verbs: each takes trajectories and a measure."""
