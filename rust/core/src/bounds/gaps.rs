//! Lower bounds from the gaps between one curve's boxes and those of a bundle, a pair per lane.
//!
//! Each is lowered by more than rounding can have added, so that it stays true.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};

use super::runs::{BUNDLE, Bundle, Lanes, Runs};
use crate::simd::{Level, Real};

/// The error of a sum of gaps, as a share of itself.
const SUM_ROUNDING: f64 = 1e-4;

/// Memory that lasts from one bundle to the next.
#[derive(Default)]
pub(crate) struct GapTable {
    /// Squared, with a row for each run of the one curve and a column for each of the bundle.
    cells: Vec<Lanes>,
    /// The least gap of each row, and of each column.
    least: [Vec<Lanes>; 2],
    /// For each column, the least costs of both curves' runs so far that choose nothing past it
    /// or past the latest row.
    costs: Vec<[Lanes; 2]>,
}

/// The gap between every run of one curve, the query, and every run of some others.
pub struct Gaps<'a> {
    ours: &'a Runs,
    theirs: &'a Bundle,
    table: &'a mut GapTable,
    level: Level,
    /// The most by which a gap may overstate the distance between two points.
    slack: f64,
}

impl<'a> Gaps<'a> {
    /// The gaps, unless single precision cannot hold them.
    #[inline]
    pub(crate) fn between(
        ours: &'a Runs,
        theirs: &'a Bundle,
        level: Level,
        table: &'a mut GapTable,
    ) -> Option<Self> {
        let (offset, slack) = ours.frame.seen_from(&theirs.frame)?;
        match ours.dims {
            2 => dispatch!(level, simd => fill::<_, 2>(simd, ours, theirs, offset, table)),
            _ => dispatch!(level, simd => fill::<_, 3>(simd, ours, theirs, offset, table)),
        }
        Some(Self { ours, theirs, table, level, slack })
    }

    /// The mean distance from the query's fixes to the other curve, plus that the other way round.
    pub(crate) fn means(&self) -> [f64; BUNDLE] {
        let [ours, theirs] = dispatch!(self.level, simd => self.least_gaps(simd));
        from_fn(|lane| (lowered(ours[lane] + theirs[lane]) - 2.0 * self.slack).greater(0.0))
    }

    /// The sum of the distances of any monotone coupling.
    ///
    /// Each fix of one curve pays its least gap. Each of the other then pays what one of its gaps
    /// has left, as in the Hungarian method's first step. Either curve may go first.
    ///
    /// That second payment heeds order, and is dear. It is left out if all are above `limit` without.
    pub(crate) fn least_coupling(&mut self, limit: f64) -> [f64; BUNDLE] {
        let first = dispatch!(self.level, simd => self.least_gaps(simd));
        let bounds = self.payments(first, [[0.0; BUNDLE]; 2]);
        if !bounds.iter().any(|&bound| bound <= limit) {
            return bounds;
        }
        let then = dispatch!(self.level, simd => self.monotone_costs(simd));
        self.payments(first, then)
    }

    /// From each curve's mean payment if it goes `first`, and if it does so `then`.
    #[inline(always)]
    fn payments(&self, first: [[f32; BUNDLE]; 2], then: [[f32; BUNDLE]; 2]) -> [f64; BUNDLE] {
        from_fn(|lane| {
            let [n, m] = [self.ours.fixes[0], self.theirs.fixes[0][lane]];
            let paid = |ours: f32, theirs: f32| {
                n * (lowered(ours) - self.slack) + m * lowered(theirs)
                    - self.theirs.fixes[1][lane] * self.slack
            };
            paid(first[0][lane], then[1][lane])
                .greater(paid(then[0][lane], first[1][lane]))
                .greater(0.0)
        })
    }

    /// For the query and for the other, the mean of its fixes' least gaps.
    #[inline(always)]
    fn least_gaps<S: Simd>(&self, simd: S) -> [[f32; BUNDLE]; 2] {
        let [mut ours, mut theirs] = [f32x8::splat(simd, 0.0); 2];
        for (run, least) in self.ours.runs.iter().zip(&self.table.least[0]) {
            ours = load(simd, least).mul_add(run.share, ours);
        }
        for (run, least) in self.theirs.runs.iter().zip(&self.table.least[1]) {
            theirs = load(simd, least).mul_add(load(simd, &run.share), theirs);
        }
        [ours.into(), theirs.into()]
    }

    /// The same for what a gap has left above the least of the other's run, if each run must choose
    /// one of the other's, never going back.
    #[inline(always)]
    fn monotone_costs<S: Simd>(&mut self, simd: S) -> [[f32; BUNDLE]; 2] {
        let (zero, none) = (Lanes::default(), Lanes([f32::INFINITY; BUNDLE]));
        let (GapTable { cells, least, costs: above }, columns) =
            (&mut *self.table, &self.theirs.runs);
        above.clear();
        above.resize(columns.len(), [zero, none]);
        for ((row, run), of_row) in
            cells.chunks_exact(columns.len()).zip(&self.ours.runs).zip(&least[0])
        {
            let (mut ours, mut theirs, of_row) =
                (load(simd, &none), load(simd, &zero), load(simd, of_row));
            for (((cell, column), of_column), above) in
                row.iter().zip(columns).zip(&least[1]).zip(&mut *above)
            {
                let gap = load(simd, cell).sqrt();
                let (our_cost, their_cost) = (gap - load(simd, of_column), gap - of_row);
                ours = ours.min(our_cost.mul_add(run.share, load(simd, &above[0])));
                theirs = their_cost
                    .mul_add(load(simd, &column.share), theirs)
                    .min(load(simd, &above[1]));
                (above[0].0, above[1].0) = (ours.into(), theirs.into());
            }
        }
        let [ours, theirs] = above[columns.len() - 1];
        [ours.0, theirs.0]
    }
}

#[inline(always)]
fn lowered(sum: f32) -> f64 {
    f64::from(sum) * (1.0 - SUM_ROUNDING)
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::from_slice(simd, &lanes.0)
}

/// As [`Real::longer`].
#[inline(always)]
fn longer<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.bitcast::<i32x8<S>>().max(b.bitcast::<i32x8<S>>()).bitcast()
}

/// `offset` is from the bundle's origin to the query's.
#[inline(always)]
fn fill<S: Simd, const DIMS: usize>(
    simd: S,
    ours: &Runs,
    theirs: &Bundle,
    offset: [f32; 3],
    GapTable { cells, least: [of_rows, of_columns], .. }: &mut GapTable,
) {
    let (zero, columns) = (f32x8::splat(simd, 0.0), theirs.runs.len());
    cells.resize(cells.len().max(ours.runs.len() * columns), Lanes::default());
    of_rows.resize(ours.runs.len(), Lanes::default());
    of_columns.clear();
    of_columns.resize(columns, Lanes([f32::INFINITY; BUNDLE]));
    for ((row, run), of_row) in cells.chunks_exact_mut(columns).zip(&ours.runs).zip(of_rows) {
        let (mut low, mut high) = ([zero; 3], [zero; 3]);
        for axis in 0..DIMS {
            low[axis] = f32x8::splat(simd, run.low[axis] + offset[axis]);
            high[axis] = f32x8::splat(simd, run.high[axis] + offset[axis]);
        }
        let mut least = f32x8::splat(simd, f32::INFINITY);
        for ((cell, column), of_column) in row.iter_mut().zip(&theirs.runs).zip(&mut *of_columns) {
            let mut squared = zero;
            for axis in 0..DIMS {
                let gap = longer(
                    longer(load(simd, &column.low[axis]) - high[axis], zero),
                    low[axis] - load(simd, &column.high[axis]),
                );
                squared = if axis == 0 { gap * gap } else { gap.mul_add(gap, squared) };
            }
            least = least.min(squared);
            (cell.0, of_column.0) = (squared.into(), load(simd, of_column).min(squared).into());
        }
        of_row.0 = least.sqrt().into();
    }
    for least in of_columns {
        least.0 = load(simd, least).sqrt().into();
    }
}
