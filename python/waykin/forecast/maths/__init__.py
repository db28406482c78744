"""The distributions behind the models, for a whole fleet at once. Nothing here checks input."""
