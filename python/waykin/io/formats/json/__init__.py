"""JSON: flat or nested records, GeoJSON, and Google's Timeline."""
