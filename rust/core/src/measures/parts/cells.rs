//! Bounds for EDR and LCSS, from the cells that two curves visit in a grid as fine as the tolerance.
//!
//! A fix of an indexed curve visits its own cell. One of a query visits every cell in which a match
//! could lie. In each cell, no more fixes can be matched than the two have visits in common.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::grid::Grid;
use super::visits::number_visits;
use crate::bounds::TokenBounds;
use crate::curves::Curve;
use crate::geometry::{LARGEST_COORDINATE, MARGIN};
use crate::threads::Stop;

/// A measure that counts the fixes that match within its tolerance.
pub(crate) trait Matching: Grid {
    /// The least distance between curves of `n` and `m` fixes, if so many of them match.
    fn least(matches: usize, n: usize, m: usize) -> f64;
}

impl<M: Matching> TokenBounds for M {
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop) {
        let side = reach(self.tolerance());
        let name = |point: &[f64]| point.iter().fold(0, |name, &at| joined(name, cell(at, side)));
        number_visits(curve.points.chunks_exact(M::DIMS).map(name), tokens, stop);
    }

    fn sought(&self, query: Curve, tokens: &mut Vec<u64>, stop: &Stop) -> usize {
        let (side, mut names) = (reach(self.tolerance()), Vec::new());
        for point in query.points.chunks_exact(M::DIMS).take_while(|_| !stop.raised()) {
            let start = names.len();
            names.push(0);
            for at in point {
                let [first, last] = [at - side, at + side].map(|at| cell(at, side));
                let so_far = start..names.len();
                for step in 1..=(last - first) as u32 {
                    for index in so_far.clone() {
                        names.push(joined(names[index], first + f64::from(step)));
                    }
                }
                names[so_far].iter_mut().for_each(|name| *name = joined(*name, first));
            }
        }
        number_visits(names.into_iter(), tokens, stop);
        query.len
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        M::least(shared, first, second)
    }
}

/// No two fixes that match are farther apart along an axis, even if its square underflows.
fn reach(tolerance: f64) -> f64 {
    (tolerance * (1.0 + MARGIN)).clamp(1e-150, 4.0 * LARGEST_COORDINATE)
}

/// A whole number, which never falls with the coordinate, and is never -0.
fn cell(coordinate: f64, side: f64) -> f64 {
    (coordinate / side).floor() + 0.0
}

/// The name of a cell with one more axis. Cells that share a name only loosen a bound.
fn joined(name: u32, cell: f64) -> u32 {
    FxBuildHasher.hash_one((name, cell.to_bits().swap_bytes())) as u32
}
