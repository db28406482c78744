"""Reading sources into rows, and writing tables. Nothing here knows of collections.

Every source takes one path:

1. `sources` opens files, and `frames` a data frame, as a `table.Table`.
2. `roles`, with `points` and `timing`, chooses its columns from their names and first rows.
3. `rows` loads those in one pass, as ids, positions, times and kept columns.

`waykin.collection.assembly` then drops, groups and sorts the rows.
"""
