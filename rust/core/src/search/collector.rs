//! What a search keeps, whether the index or the matrix engine brings it.

use super::frontier::Rank;
use crate::Error;
use crate::pairs::Reduction;
use crate::simd::Real;

/// The answers to all queries so far.
pub(super) trait Collector: Sync {
    /// Without queries, whether both curves of a pair want it, or only that of lower index.
    const MUTUAL: bool;

    /// A rank past which nothing is of use to the query. It never rises.
    fn limit(&self, query: usize) -> Rank;

    /// Offers a curve within the limit, and returns the limit from then on.
    fn keep(&self, query: usize, found: Rank) -> Result<Rank, Error>;

    /// Whether the query already has this curve.
    fn holds(&self, _query: usize, _index: usize) -> bool {
        false
    }

    /// Tells a query of a distance that another one found. It may ignore that.
    fn pass_on(&self, _query: usize, _found: Rank) {}

    /// Starts the query afresh.
    fn forget(&self, query: usize);
}

/// [`Collector`] as a reduction of the matrix.
pub(super) struct AllPairs<'a, F> {
    pub collector: &'a F,
    pub is_triangle: bool,
}

impl<F: Collector> AllPairs<'_, F> {
    #[inline(always)]
    fn offer(&self, query: usize, index: usize, distance: f64) -> Result<(), Error> {
        if distance <= self.collector.limit(query).distance() {
            self.collector.keep(query, Rank::new(distance, index))?;
        }
        Ok(())
    }
}

impl<F: Collector> Reduction for AllPairs<'_, F> {
    fn cutoffs(&self, row: usize, columns: &[usize], cutoffs: &mut Vec<f64>) {
        let own = self.collector.limit(row).cutoff();
        if self.is_triangle && F::MUTUAL {
            cutoffs.extend(
                columns.iter().map(|&column| self.collector.limit(column).cutoff().greater(own)),
            );
        } else {
            cutoffs.resize(columns.len(), own);
        }
    }

    fn take(&self, row: usize, columns: &[usize], distances: &[f64]) -> Result<(), Error> {
        for (&column, &distance) in columns.iter().zip(distances) {
            if !self.is_triangle {
                self.offer(row, column, distance)?;
            } else if F::MUTUAL {
                self.offer(row, column, distance)?;
                self.offer(column, row, distance)?;
            } else {
                self.offer(row.min(column), row.max(column), distance)?;
            }
        }
        Ok(())
    }
}
