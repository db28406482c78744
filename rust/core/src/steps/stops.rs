//! Stays in one place.
