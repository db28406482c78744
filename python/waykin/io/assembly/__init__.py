"""From a table and its roles to a collection."""
