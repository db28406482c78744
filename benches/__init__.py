"""Times waykin beside its peers: ``python -m benches --help``."""
