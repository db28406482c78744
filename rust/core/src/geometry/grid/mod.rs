//! Grids that depend on nothing in the data.

mod discs;
mod squares;
mod tiles;

pub use discs::first_discs;
pub(crate) use squares::{Axis, Span};
pub use squares::{Cell, Grid, Square};
pub use tiles::{Tiling, tile};

use super::{LARGEST_COORDINATE, all_within};
use crate::Error;

/// Beyond this many cells from the origin, a float cannot place a centre well inside its cell.
const MOST_CELLS: f64 = (1u64 << 48) as f64;

/// Refuses cells of this `side` if they cannot be told apart at these coordinates.
fn check_side(side: f64, coordinates: &[f64], lonlat: bool) -> Result<(), Error> {
    if !(side > 0.0 && side <= LARGEST_COORDINATE) {
        return Err(Error::Invalid("the side of a cell must be above zero, and at most 1e100"));
    }
    let reach = side * MOST_CELLS;
    let fits = if lonlat {
        std::f64::consts::TAU * super::sphere::RADIUS <= reach && all_within(coordinates, 360.0)
    } else {
        all_within(coordinates, reach.min(LARGEST_COORDINATE))
    };
    fits.then_some(())
        .ok_or(Error::Invalid("the grid is finer than these coordinates: use larger cells"))
}
