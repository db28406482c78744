"""Delimited text: its characters, its layout, and DuckDB's scan of its rows."""
