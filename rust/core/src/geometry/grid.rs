//! Grids that depend on nothing in the data.
