"""Each kind of file, and each other library's objects, as a table."""
