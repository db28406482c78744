"""Reading sources into rows, and writing tables. Nothing here knows of collections.

Every source takes one path, which `sources` starts and `rows` leads:

1. `formats` opens files or a data frame as a `table.Table`.
2. `choosing` gives its columns their roles, from their `names` and first rows.
3. `cells` turns those columns, loaded in one pass, into positions, times and kept columns, and
   `labelling` into ids, persons and places.

`waykin.collection.assembly` then drops, groups and sorts the rows. `writing` goes the other way,
and `stored` holds the Parquet files that come back exactly.
"""
