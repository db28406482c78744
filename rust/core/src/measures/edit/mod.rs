//! The number of insertions and deletions between two strings of places: n + m - 2 LCS.

mod bits;
mod patterns;
mod strip;

use super::lcss::Lcss;
use super::parts::tolerance::Tolerance;
use super::parts::visits::number_visits;
use super::{Alignment, Detail, Edit, Kernel, Measure};
use crate::bounds::{Bounds, TokenBounds};
use crate::curves::{Columns, Curve};
use crate::geometry::Flat;
use crate::simd::{Level, vectorize};
use crate::sweep::{Recurrence, trace};
use crate::threads::Stop;
use crate::track::Track;
use patterns::Patterns;
use strip::{STRIP, Strip};

/// The edit distance, divided by the sum of the lengths if `normalize`.
pub fn edit(normalize: bool) -> Box<dyn Measure> {
    Box::new(Indel { normalize })
}

/// The recurrence on places written as points of one coordinate.
pub(crate) fn edit_cells() -> impl Recurrence {
    Lcss(Tolerance::new(Flat::<1>, 0.0))
}

#[derive(Clone, Copy)]
struct Indel {
    normalize: bool,
}

impl Indel {
    #[inline(always)]
    fn distance(&self, common: f64, lengths: f64) -> f64 {
        let edits = lengths - 2.0 * common;
        if self.normalize { edits / lengths } else { edits }
    }
}

impl Measure for Indel {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, lengths, unindexed, patterns, strip, has_strip, carries) =
            Default::default();
        Box::new(IndelKernel {
            measure: *self,
            level,
            stop,
            row,
            columns,
            lengths,
            unindexed,
            patterns,
            strip,
            has_strip,
            carries,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let lcss = Lcss(Tolerance::new(Flat::<1>, 0.0));
        let [first, second] = [a, b].map(|curve| {
            let points: Vec<f64> = curve.places.iter().map(|&place| place.into()).collect();
            Track::of(&lcss, Curve { points: &points, ..curve })
        });
        let (_, path) = trace(&lcss, level, &first, &second, stop);
        let lengths = (a.len + b.len) as f64;
        let cost = if self.normalize { lengths.recip() } else { 1.0 };
        let skips = path.windows(2).filter(|step| step[0].i == step[1].i || step[0].j == step[1].j);
        let edits: Vec<Edit> = skips
            .map(|step| {
                let inserts = step[0].i == step[1].i;
                Edit {
                    inserts,
                    index: if inserts { step[0].j } else { step[0].i },
                    position: step[0].j,
                    cost,
                }
            })
            .collect();
        let common = (lengths - edits.len() as f64) / 2.0;
        Alignment { distance: self.distance(common, lengths), detail: Detail::Edits(edits) }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }
}

impl TokenBounds for Indel {
    /// No more places can be kept than visits are shared.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop) {
        number_visits(curve.places.iter().copied(), tokens, stop);
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        self.distance(shared as f64, (first + second) as f64)
    }
}

struct IndelKernel<'a> {
    measure: Indel,
    level: Level,
    stop: &'a Stop,
    row: &'a [u32],
    columns: Vec<&'a [u32]>,
    lengths: Vec<f64>,
    /// The columns that `patterns` does not hold.
    unindexed: Vec<usize>,
    patterns: Patterns,
    /// The row's only strip, if `has_strip`. A search meets batch after batch with one row.
    strip: Strip,
    has_strip: bool,
    carries: Vec<u8>,
}

impl IndelKernel<'_> {
    #[inline(always)]
    fn common_by_strips(&mut self, column: &[u32]) -> usize {
        self.carries.clear();
        self.carries.resize(column.len(), 0);
        let mut common = 0;
        for places in self.row.chunks(STRIP).take_while(|_| !self.stop.raised()) {
            if !std::mem::replace(&mut self.has_strip, places.len() == self.row.len()) {
                self.strip.load(places);
            }
            common += self.strip.common(column, &mut self.carries);
        }
        common
    }
}

impl<'a> Kernel<'a> for IndelKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        (self.row, self.has_strip) = (row.places, false);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.clear();
        self.columns.extend(columns.iter().map(|curve| curve.places));
        self.lengths.clear();
        self.lengths.extend(columns.iter().map(|curve| curve.len as f64));
        self.unindexed.clear();
        self.unindexed.extend(0..columns.len());
    }

    /// Longer strings are left out: their lists of words could grow with the square of their length.
    fn index_columns(&mut self) {
        self.unindexed.retain(|&column| self.columns[column].len() > STRIP);
        self.patterns.load(
            self.columns.iter().map(|&column| if column.len() > STRIP { &[] } else { column }),
        );
    }

    fn compare(&mut self, cells: &mut [f64]) {
        vectorize!(self.level, _zero => {
            if self.unindexed.len() < self.columns.len() {
                self.patterns.common(self.row, cells, self.stop);
            }
            for rank in 0..self.unindexed.partition_point(|&column| column < cells.len()) {
                let column = self.unindexed[rank];
                cells[column] = self.common_by_strips(self.columns[column]) as f64;
            }
            let (measure, own) = (self.measure, self.row.len() as f64);
            for (cell, length) in cells.iter_mut().zip(&self.lengths) {
                *cell = measure.distance(*cell, own + length);
            }
        });
    }
}
