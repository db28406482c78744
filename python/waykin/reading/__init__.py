"""Turning files, data frames and other libraries' objects into collections.

Every source becomes a `Table`. From there one path chooses the columns (`roles`), converts them
(`build`), and drops, groups and sorts the rows (`assemble`).
"""
