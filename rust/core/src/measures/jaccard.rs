//! One minus the intersection over the union of two strings' sets of *shingles*, which are runs
//! of consecutive places.
//!
//! The columns are indexed by shingle, so a row costs one look-up per shingle and one step per
//! shingle that it shares.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Alignment, Detail, Kernel, Measure};
use crate::curves::{Columns, Curve};
use crate::search::{Bounds, Tokens};
use crate::simd::Level;
use crate::threads::Stop;

/// The Jaccard distance on runs of `shingle` places. A shorter string is its own one shingle.
pub fn jaccard(shingle: std::num::NonZeroUsize) -> Box<dyn Measure> {
    Box::new(Jaccard { shingle: shingle.get() })
}

/// Distinct shingles, each with where it first starts.
type Shingles<'a> = FxHashMap<&'a [u32], usize>;

struct Jaccard {
    shingle: usize,
}

impl Jaccard {
    fn runs<'a>(&self, curve: Curve<'a>) -> std::slice::Windows<'a, u32> {
        curve.places.windows(self.shingle.min(curve.len))
    }

    fn shingles<'a>(&self, curve: Curve<'a>, mut shingles: Shingles<'a>) -> Shingles<'a> {
        shingles.clear();
        shingles.shrink_to(4 * curve.len);
        shingles.extend(self.runs(curve).enumerate().rev().map(|(start, run)| (run, start)));
        shingles
    }
}

fn distance(shared: f64, sizes: f64) -> f64 {
    1.0 - shared / (sizes - shared)
}

impl Measure for Jaccard {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, _: Level, _: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, latest, holders, sizes, shared, sharers) = Default::default();
        Box::new(JaccardKernel { measure: self, row, latest, holders, sizes, shared, sharers })
    }

    fn align(&self, a: Curve, b: Curve, _: Level, _: &Stop) -> Alignment {
        let [a, b] = [a, b].map(|curve| self.shingles(curve, Shingles::default()));
        let mut shared: Vec<[usize; 2]> =
            a.iter().filter_map(|(run, &start)| Some([start, *b.get(run)?])).collect();
        shared.sort_unstable();
        Alignment {
            distance: distance(shared.len() as f64, (a.len() + b.len()) as f64),
            detail: Detail::Fixes(shared),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }
}

impl Tokens for Jaccard {
    /// Shingles whose hashes collide only seem shared, which lowers the bound.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>) {
        tokens.extend(
            self.shingles(curve, Shingles::default()).keys().map(|run| FxBuildHasher.hash_one(run)),
        );
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        distance(shared as f64, (first + second) as f64)
    }
}

/// A column that has some shingle, in a list of all that do.
struct Holder {
    column: usize,
    earlier: Option<usize>,
}

struct JaccardKernel<'a> {
    measure: &'a Jaccard,
    row: Shingles<'a>,
    /// For each shingle, the head of its list in `holders`.
    latest: FxHashMap<&'a [u32], Option<usize>>,
    holders: Vec<Holder>,
    sizes: Vec<f64>,
    /// How many of the row's shingles each column has, and the columns that have any.
    shared: Vec<f64>,
    sharers: Vec<usize>,
}

impl<'a> Kernel<'a> for JaccardKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row = self.measure.shingles(row, std::mem::take(&mut self.row));
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.latest.clear();
        self.latest.reserve(columns.iter().map(|curve| curve.len).sum());
        self.holders.clear();
        self.sizes.clear();
        for (column, &curve) in columns.iter().enumerate() {
            let before = self.holders.len();
            for run in self.measure.runs(curve) {
                let latest = self.latest.entry(run).or_default();
                if latest.is_none_or(|holder| holder < before) {
                    self.holders
                        .push(Holder { column, earlier: latest.replace(self.holders.len()) });
                }
            }
            self.sizes.push((self.holders.len() - before) as f64);
        }
    }

    fn compare(&mut self, cells: &mut [f64]) {
        self.shared.resize(self.sizes.len(), 0.0);
        for mut next in self.row.keys().filter_map(|run| self.latest.get(run).copied()) {
            while let Some(&Holder { column, earlier }) = next.map(|holder| &self.holders[holder]) {
                if self.shared[column] == 0.0 {
                    self.sharers.push(column);
                }
                (self.shared[column], next) = (self.shared[column] + 1.0, earlier);
            }
        }
        cells.fill(1.0);
        for column in self.sharers.drain(..) {
            let shared = std::mem::take(&mut self.shared[column]);
            if let Some(cell) = cells.get_mut(column) {
                *cell = distance(shared, self.row.len() as f64 + self.sizes[column]);
            }
        }
    }
}
