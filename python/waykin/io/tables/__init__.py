"""Columns in memory or in DuckDB behind one interface, and the reading of their text."""
