"""Choosing the columns for each role, by their names and values. `roles.choose` is the way in."""
