//! The distance with no window, to the stated error of single precision.
//!
//! Two sweeps bracket it: the discrete distance from above, and the vertex-edge bound from below.
//! Most brackets are narrower than the error. Most other pairs can be walked on a leash that is
//! just longer than the lower bound. All distances here are squared, unless they are returned.

use super::solve::largest_sag;
use super::sweeps::{Bracket, Vertices};
use super::{FrechetKernel, ends};
use crate::geometry::Space;
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::sweep::{Task, extents, is_in_range, spare_error};

/// With more cells per segment than this, the exact search is quicker than the sweeps.
const WORTH_SWEEPING: usize = 64;

impl<G: Space, const TIMED: bool> FrechetKernel<'_, G, TIMED> {
    /// Those of the first `count` columns for which single precision serves, with their distances.
    pub(super) fn estimates(&mut self, count: usize) -> Vec<(usize, f64)> {
        let Self { measure, solver, row: a, columns, sweeps, .. } = self;
        let (space, level, stop) = (&measure.lines.space, solver.level, solver.stop);
        let chords = Polylines::uncut(space.clone());
        columns.iter_mut().chain([&mut *a]).for_each(|track| _ = track.find_box::<G>());
        let is_suited = |&column: &usize| {
            let b = &columns[column];
            a.len() * b.len() < WORTH_SWEEPING * (a.len() + b.len()) && is_in_range::<G, _>(a, b)
        };
        let task = |column| Task { column, ceiling: f64::INFINITY, result: 0.0 };
        let mut uppers = Vec::from_iter((0..count).filter(is_suited).map(task));
        sweeps.sweeper.run_in_single(
            &Vertices(chords.clone()),
            level,
            a,
            columns,
            &mut uppers,
            stop,
        );

        let from_ends =
            |column: usize| ends::bound(space, self.row_curve, self.column_curves[column]);
        let slackened = |squared: f64, column: usize| {
            let length = squared.sqrt();
            (length + spare_error(length, extents(a, &columns[column]))).powi(2)
        };
        let mut found = Vec::with_capacity(uppers.len());
        uppers.retain(|&Task { column, result: upper, .. }| {
            let lower = from_ends(column);
            let is_closed = upper <= slackened(lower, column);
            found.extend(is_closed.then_some((column, lower)));
            !is_closed && upper.is_finite()
        });

        let mut lowers = uppers.clone();
        sweeps.sweeper.run_in_single(&chords, level, a, columns, &mut lowers, stop);
        for (lower, upper) in
            lowers.iter().zip(&uppers).filter(|(lower, _)| lower.result.is_finite())
        {
            let (column, lower) = (lower.column, lower.result.greater(from_ends(lower.column)));
            let leash = slackened(lower, column);
            let bracket = Bracket {
                is_closed: upper.result <= leash,
                ..Bracket::new(column, leash, f64::INFINITY)
            };
            let squared = solver.settle(a, &columns[column], bracket);
            found.push((column, if squared > leash { squared } else { lower }));
        }

        found.retain_mut(|(column, distance)| {
            // A pair that needs finer pieces, or nearly does, is left to the exact search.
            let sag = 1.01 * largest_sag([a, &columns[*column]]);
            let squared = std::mem::replace(distance, space.distance_of(*distance));
            squared.is_finite() && measure.lines.finer(squared, sag).is_none()
        });
        found
    }
}
