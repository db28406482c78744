"""Delimited text: `general` reads any, and `plain` is a fast path that gives the same table."""
