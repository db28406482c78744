//! Tighter bounds from the runs of a query and of several curves at once.

use super::Search;
use super::frontier::{Candidate, Frontier, Kind, Rank};
use crate::bounds::{BUNDLE, Bundle, FeatureBounds, GapTable, Gaps, Grain, Runs};
use crate::curves::Curve;
use crate::simd::{Level, Real};

/// One thread's filter, for one query at a time.
pub(super) struct RunFilter<'a> {
    search: Search<'a>,
    bounds: &'a dyn FeatureBounds,
    level: Level,
    /// The query's runs.
    coarse: Option<Runs>,
    fine: Option<Runs>,
    /// The curves that wait for a bundle to fill.
    held: Vec<Rank>,
    bundle: Bundle,
    table: GapTable,
}

impl<'a> RunFilter<'a> {
    /// None if the index has no use for runs.
    pub fn new(search: Search<'a>, bounds: &'a dyn FeatureBounds, level: Level) -> Option<Self> {
        let (coarse, fine, held, bundle, table) = Default::default();
        let filter = Self { search, bounds, level, coarse, fine, held, bundle, table };
        (!search.index.runs.is_empty()).then_some(filter)
    }

    pub fn set_query(&mut self, query: Curve) {
        [self.coarse, self.fine] =
            [Grain::Coarse, Grain::Fine].map(|it| self.bounds.runs(query, it));
        self.held.clear();
    }

    /// A lower bound for each lane of a node's coarse runs. Those above `limit` need not be tight.
    pub fn screen(&mut self, bundle: &Bundle, limit: f64) -> Option<[f64; BUNDLE]> {
        let gaps = Gaps::between(self.coarse.as_ref()?, bundle, self.level, &mut self.table)?;
        Some(self.bounds.bounds_from_gaps(gaps, limit))
    }

    /// Keeps a curve until it has company.
    pub fn hold(&mut self, rank: Rank, frontier: &mut Frontier) {
        self.held.push(rank);
        if self.held.len() == BUNDLE {
            self.release(frontier);
        }
    }

    /// Offers the curves that it holds again, with the bounds from their fine runs. Returns whether
    /// there were any.
    pub fn release(&mut self, frontier: &mut Frontier) -> bool {
        let Self { search, bounds, .. } = *self;
        let runs_of = |rank: &Rank| {
            let runs = || bounds.runs(search.curves.get(rank.index), Grain::Fine).map(Box::new);
            search.index.runs[rank.index].get_or_init(runs).as_deref()
        };
        let members = Vec::from_iter(self.held.iter().filter_map(runs_of));
        let Some(ours) = self.fine.as_ref().filter(|_| !members.is_empty()) else { return false };
        self.bundle.hold(&members);
        let gaps = Gaps::between(ours, &self.bundle, self.level, &mut self.table);
        let tighter = gaps.map(|gaps| bounds.bounds_from_gaps(gaps, frontier.limit.distance()));
        for (rank, bound) in self.held.drain(..).zip(tighter.unwrap_or_default()) {
            let rank = Rank::new(bound.greater(rank.distance()), rank.index);
            frontier.offer(Candidate { rank, kind: Kind::Filtered });
        }
        true
    }
}
