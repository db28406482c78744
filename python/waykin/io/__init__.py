"""Turning files, data frames and other libraries' objects into collections.

`files` and `frames` are the two ways in. From there, every source takes one path:

1. `formats` opens it as a table.
2. `roles` chooses the columns for the id, the time, the position, the place and the person.
3. `tables` gives those columns as labels, numbers and instants, however they are spelled.
4. `assembly` drops, groups and sorts the rows.
"""
