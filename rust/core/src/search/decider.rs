//! Deciding which curves are within a Fréchet distance of a query, with the kernel as a last resort.

use std::sync::OnceLock;

use super::Search;
use super::batch::Batch;
use super::frontier::Rank;
use crate::bounds::{Bounds, Leash, Simplified};
use crate::curves::Curve;

/// The simplified curves of one search, each made when it is first needed.
pub(super) struct Simplifier<'a> {
    search: Search<'a>,
    leash: Leash,
    /// The indexed curves, and then the queries.
    curves: Vec<OnceLock<Simplified>>,
}

impl<'a> Simplifier<'a> {
    /// One for `radius`, if the measure has the means and there are enough queries to repay it.
    pub fn new(search: Search<'a>, radius: f64) -> Option<Self> {
        /// Setting aside room for so many curves takes about as long as one query.
        const CURVES_PER_QUERY: usize = 1024;
        let Bounds::Features(bounds) = search.measure.bounds() else { return None };
        let leash = bounds.leash(radius)?;
        (search.queries().len() * CURVES_PER_QUERY >= search.curves.len()).then(|| {
            let count = search.curves.len() + search.queries.map_or(0, |queries| queries.len());
            Self { search, leash, curves: (0..count).map(|_| OnceLock::new()).collect() }
        })
    }

    fn indexed(&self, index: usize) -> (Curve<'a>, &Simplified) {
        let curve = self.search.curves.get(index);
        (curve, self.curves[index].get_or_init(|| self.leash.simplify(curve)))
    }

    fn query(&self, number: usize) -> (Curve<'a>, &Simplified) {
        let Some(queries) = self.search.queries else { return self.indexed(number) };
        let (curve, slot) = (queries.get(number), self.search.curves.len() + number);
        (curve, self.curves[slot].get_or_init(|| self.leash.simplify(curve)))
    }

    /// Moves the `doubtful` curves that are surely near query `number` to `near`, and drops those
    /// that surely are not.
    pub fn settle<'b>(
        &'b self,
        number: usize,
        doubtful: &mut Vec<usize>,
        near: &mut Vec<Rank>,
        batch: &mut Batch<'b>,
    ) {
        if doubtful.is_empty() {
            return;
        }
        let (query, ours) = self.query(number);
        let mut accept = |index: usize| near.push(Rank::new(0.0, index));
        let has_simplified = |index: usize| !(ours.is_whole() && self.indexed(index).1.is_whole());
        doubtful.retain(|&index| {
            let (curve, theirs) = self.indexed(index);
            let is_near = self.leash.joins_simplified([query, curve], [ours, theirs]);
            is_near.then(|| accept(index)).is_none()
        });

        // Most of the rest are too far.
        let mut simplified =
            Vec::from_iter(doubtful.extract_if(.., |index| has_simplified(*index)));
        let column = |index: usize| {
            let (curve, theirs) = self.indexed(index);
            (theirs.curve(curve), self.leash.widened([ours, theirs]))
        };
        batch.set_row(ours.curve(query));
        let possible = batch.run(&mut simplified, column, |kernel, cells| kernel.decide(cells));
        for Rank { index, .. } in possible {
            let (curve, theirs) = self.indexed(index);
            if self.leash.joins([query, curve], [ours, theirs]) {
                accept(index);
            } else {
                doubtful.push(index);
            }
        }
        batch.set_row(query);
    }
}
