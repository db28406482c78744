//! What a search keeps, whether the index or the matrix engine brings it.

use super::frontier::Rank;
use crate::Error;
use crate::measures::Kernel;
use crate::pairs::Reduction;
use crate::simd::Real;

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// The best few of each query. Without queries, both curves of a pair want it.
    Nearest,
    /// All within a radius, with their distances. Without queries, each pair is offered once, to
    /// either of its curves.
    Within,
    /// The same, but any number within the radius may stand for a distance.
    Decide,
}

impl Goal {
    /// Turns each cutoff into what the goal needs to know of its pair.
    pub fn ask(self, kernel: &mut dyn Kernel, cells: &mut [f64]) {
        if self == Self::Decide { kernel.decide(cells) } else { kernel.compare(cells) }
    }
}

/// The answers to all queries so far.
pub(super) trait Collector: Sync {
    const GOAL: Goal;

    /// A rank past which nothing is of use to the query. It never rises.
    fn limit(&self, query: usize) -> Rank;

    /// Offers curves within the limit, and returns the limit from then on.
    fn keep(&self, query: usize, found: &[Rank]) -> Result<Rank, Error>;

    /// How many more curves the query must find before its limit falls.
    fn vacancies(&self, _query: usize) -> usize {
        usize::MAX
    }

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
            self.collector.keep(query, &[Rank::new(distance, index)])?;
        }
        Ok(())
    }
}

impl<F: Collector> Reduction for AllPairs<'_, F> {
    fn cutoffs(&self, row: usize, columns: &[usize], cutoffs: &mut Vec<f64>) {
        let own = self.collector.limit(row).cutoff();
        if self.is_triangle && F::GOAL == Goal::Nearest {
            cutoffs.extend(
                columns.iter().map(|&column| self.collector.limit(column).cutoff().greater(own)),
            );
        } else {
            cutoffs.resize(columns.len(), own);
        }
    }

    fn ask(&self, kernel: &mut dyn Kernel, cells: &mut [f64]) {
        F::GOAL.ask(kernel, cells);
    }

    fn take(&self, row: usize, columns: &[usize], distances: &[f64]) -> Result<(), Error> {
        for (&column, &distance) in columns.iter().zip(distances) {
            self.offer(row, column, distance)?;
            if self.is_triangle && F::GOAL == Goal::Nearest {
                self.offer(column, row, distance)?;
            }
        }
        Ok(())
    }
}
