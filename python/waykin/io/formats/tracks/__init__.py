"""GPX, TCX, KML and FIT: the formats of GPS devices, in which a file is a list of tracks."""
