//! What several measures share.

pub(super) mod cells;
pub(super) mod coupling;
pub(super) mod grid;
pub(super) mod inverted;
pub(super) mod proximity;
pub(super) mod script;
pub(super) mod timed;
pub(super) mod tolerance;
pub(super) mod visits;
