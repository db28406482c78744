"""k-gather: groups of at least k, as tight as can be found."""
