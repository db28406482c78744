//! The number of insertions and deletions between two strings of places: n + m - 2 LCS.

mod bits;
mod patterns;
mod strip;

use rustc_hash::FxHashMap;

use super::lcss::Lcss;
use super::tolerance::Tolerance;
use super::{Alignment, Detail, Edit, Kernel, Measure};
use crate::curves::{Columns, Curve};
use crate::search::{Bounds, Tokens};
use crate::simd::{Level, vectorize};
use crate::space::Flat;
use crate::sweep::trace;
use crate::threads::Stop;
use crate::track::Track;
use patterns::Patterns;
use strip::{STRIP, Strip};

/// The edit distance, divided by the sum of the lengths if `normalize`.
pub fn edit(normalize: bool) -> Box<dyn Measure> {
    Box::new(Indel { normalize })
}

struct Indel {
    normalize: bool,
}

impl Indel {
    #[inline(always)]
    fn distance(&self, common: usize, lengths: usize) -> f64 {
        self.scale(lengths - 2 * common, lengths)
    }

    #[inline(always)]
    fn scale(&self, edits: usize, lengths: usize) -> f64 {
        // Signed numbers convert in one instruction.
        let (edits, lengths) = (edits as i64 as f64, lengths as i64 as f64);
        if self.normalize { edits / lengths } else { edits }
    }
}

impl Measure for Indel {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, strip, has_strip, carries, patterns, has_patterns) = Default::default();
        Box::new(IndelKernel {
            measure: self,
            level,
            stop,
            row,
            columns,
            strip,
            has_strip,
            carries,
            patterns,
            has_patterns,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let lcss = Lcss(Tolerance::new(Flat::<1>, 0.0));
        let [first, second] = [a, b].map(|curve| {
            let points: Vec<f64> = curve.places.iter().map(|&place| place.into()).collect();
            Track::of(&lcss, Curve { points: &points, ..curve })
        });
        let (_, path) = trace(&lcss, level, &first, &second, stop);
        let cost = self.scale(1, a.len + b.len);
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
        Alignment { distance: self.scale(edits.len(), a.len + b.len), detail: Detail::Edits(edits) }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }
}

impl Tokens for Indel {
    /// The k-th visit to a place is a token of its own, so no more can be kept than are shared.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>) {
        let mut visits = FxHashMap::<u32, u64>::default();
        tokens.extend(curve.places.iter().map(|&place| {
            let visit = visits.entry(place).or_default();
            *visit += 1;
            *visit << 32 | u64::from(place)
        }));
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        self.distance(shared, first + second)
    }
}

struct IndelKernel<'a> {
    measure: &'a Indel,
    level: Level,
    stop: &'a Stop,
    row: &'a [u32],
    columns: Vec<&'a [u32]>,
    /// The row's only strip, if `has_strip`. A search meets batch after batch with one row.
    strip: Strip,
    has_strip: bool,
    carries: Vec<u8>,
    /// The columns, if `has_patterns`.
    patterns: Patterns,
    has_patterns: bool,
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
        self.has_patterns = false;
    }

    /// Longer strings are left out: their lists of words could grow with the square of their length.
    fn index_columns(&mut self) {
        let short =
            self.columns.iter().map(|&column| if column.len() <= STRIP { column } else { &[] });
        self.patterns.load(short);
        self.has_patterns = true;
    }

    fn compare(&mut self, cells: &mut [f64]) {
        let (measure, row) = (self.measure, self.row);
        vectorize!(self.level, _zero => {
            let mut is_done = self.has_patterns;
            if self.has_patterns {
                let common = self.patterns.common(row, cells.len(), self.stop);
                for ((cell, column), common) in cells.iter_mut().zip(&self.columns).zip(common) {
                    *cell = measure.distance(common, row.len() + column.len());
                    is_done &= column.len() <= STRIP;
                }
            }
            for (index, cell) in cells.iter_mut().enumerate().take_while(|_| !is_done) {
                let column = self.columns[index];
                if !self.has_patterns || column.len() > STRIP {
                    *cell = measure.distance(self.common_by_strips(column), row.len() + column.len());
                }
            }
        });
    }
}
