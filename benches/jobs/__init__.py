"""One module per topic. Every module here is found by itself, and lists its jobs in ``JOBS``."""
