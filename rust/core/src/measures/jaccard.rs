//! One minus the intersection over the union of two strings' sets of *shingles*, which are runs
//! of consecutive places.
//!
//! In a matrix the columns are indexed by shingle, so a row costs one look-up per shingle and one
//! step per shingle that it shares.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::parts::inverted::Inverted;
use super::{Alignment, Detail, Kernel, Measure};
use crate::bounds::{Bounds, TokenBounds};
use crate::curves::{Columns, Curve};
use crate::simd::{Level, vectorize};
use crate::threads::Stop;

/// The Jaccard distance on runs of `shingle` places. A shorter string is its own one shingle.
pub fn jaccard(shingle: std::num::NonZeroUsize) -> Box<dyn Measure> {
    Box::new(Jaccard { shingle: shingle.get() })
}

/// Most are a place or two, for which the library's routines on slices would be slow.
#[derive(Clone, Copy)]
struct Shingle<'a>(&'a [u32]);

impl Hash for Shingle<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&place| hasher.write_u32(place));
    }
}

impl PartialEq for Shingle<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().eq(other.0)
    }
}

impl Eq for Shingle<'_> {}

/// Distinct shingles, each with where it first starts.
type Shingles<'a> = FxHashMap<Shingle<'a>, usize>;

struct Jaccard {
    shingle: usize,
}

impl Jaccard {
    fn runs<'a>(&self, curve: Curve<'a>, stop: &Stop) -> impl Iterator<Item = Shingle<'a>> {
        curve
            .places
            .windows(self.shingle.min(curve.len))
            .take_while(|_| !stop.raised())
            .map(Shingle)
    }

    fn collect<'a>(&self, curve: Curve<'a>, shingles: &mut Shingles<'a>, stop: &Stop) {
        shingles.clear();
        shingles.shrink_to(8 * curve.len + 256);
        shingles.reserve(curve.len);
        for (start, run) in self.runs(curve, stop).enumerate() {
            shingles.entry(run).or_insert(start);
        }
    }

    fn shingles<'a>(&self, curve: Curve<'a>, stop: &Stop) -> Shingles<'a> {
        let mut shingles = Shingles::default();
        self.collect(curve, &mut shingles, stop);
        shingles
    }
}

/// Where each shingle that both have first starts in either.
fn shared<'a>(a: &Shingles<'a>, b: &Shingles<'a>, stop: &Stop) -> impl Iterator<Item = [usize; 2]> {
    a.iter().take_while(|_| !stop.raised()).filter_map(|(run, &start)| Some([start, *b.get(run)?]))
}

#[inline(always)]
fn distance(shared: f64, sizes: f64) -> f64 {
    1.0 - shared / (sizes - shared)
}

impl Measure for Jaccard {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, column, holders, sizes) = Default::default();
        Box::new(JaccardKernel { measure: self, level, stop, row, columns, column, holders, sizes })
    }

    fn align(&self, a: Curve, b: Curve, _: Level, stop: &Stop) -> Alignment {
        let [a, b] = [a, b].map(|curve| self.shingles(curve, stop));
        let mut shared = Vec::from_iter(shared(&a, &b, stop));
        shared.sort_unstable();
        Alignment {
            distance: distance(shared.len() as f64, (a.len() + b.len()) as f64),
            detail: Detail::Fixes(shared),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }

    /// Each run is hashed whole.
    fn effort(&self, curve: Curve) -> f64 {
        curve.len as f64 * (1.0 + self.shingle as f64 / 32.0)
    }
}

impl TokenBounds for Jaccard {
    /// Shingles whose hashes collide only seem shared, which lowers the bound.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop) {
        let runs = self.shingles(curve, stop).into_keys().take_while(|_| !stop.raised());
        tokens.extend(runs.map(|run| FxBuildHasher.hash_one(run)));
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        distance(shared as f64, (first + second) as f64)
    }
}

struct JaccardKernel<'a> {
    measure: &'a Jaccard,
    level: Level,
    stop: &'a Stop,
    row: Shingles<'a>,
    columns: Vec<Curve<'a>>,
    column: Shingles<'a>,
    /// The columns that have each shingle, and how many each has. Without an index there are no sizes.
    holders: Inverted<Shingle<'a>, u32>,
    sizes: Vec<f64>,
}

impl JaccardKernel<'_> {
    #[inline(always)]
    fn compare_by_index(&self, cells: &mut [f64]) {
        cells.fill(0.0);
        let runs = self.row.keys().take_while(|_| !self.stop.raised());
        for shingle in runs.filter_map(|run| self.holders.find(run)) {
            for &column in self.holders.items(shingle) {
                let Some(shared) = cells.get_mut(column as usize) else { break };
                *shared += 1.0;
            }
        }
        let own = self.row.len() as f64;
        for (cell, size) in cells.iter_mut().zip(&self.sizes) {
            *cell = distance(*cell, own + size);
        }
    }
}

impl<'a> Kernel<'a> for JaccardKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.measure.collect(row, &mut self.row, self.stop);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        columns.clone_into(&mut self.columns);
        self.sizes.clear();
    }

    fn index_columns(&mut self) {
        self.holders.clear();
        let mut latest_holders = Vec::new();
        for (&curve, column) in self.columns.iter().zip(0..) {
            let mut size = 0.0;
            for run in self.measure.runs(curve, self.stop) {
                let shingle = self.holders.enrol(run);
                latest_holders.resize(self.holders.len(), None);
                if latest_holders[shingle].replace(column) != Some(column) {
                    self.holders.push(shingle, column);
                    size += 1.0;
                }
            }
            self.sizes.push(size);
        }
        self.holders.sort();
    }

    fn compare(&mut self, cells: &mut [f64]) {
        if !self.sizes.is_empty() {
            return vectorize!(self.level, _zero => self.compare_by_index(cells));
        }
        for (cell, &curve) in
            cells.iter_mut().zip(&self.columns).take_while(|_| !self.stop.raised())
        {
            self.measure.collect(curve, &mut self.column, self.stop);
            let shared = shared(&self.column, &self.row, self.stop).count();
            *cell = distance(shared as f64, (self.row.len() + self.column.len()) as f64);
        }
    }
}
