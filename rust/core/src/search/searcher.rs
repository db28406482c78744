//! Answering one query through the index.

use std::mem::take;

use super::block_filter::BlockFilter;
use super::collector::Goal;
use super::frontier::{Candidate, Frontier, Kind, Rank, Wanted};
use super::postings::Tally;
use super::run_filter::RunFilter;
use super::{Collector, Search, Structure};
use crate::Error;
use crate::bounds::{Bounds, Features};
use crate::curves::Curve;
use crate::measures::Kernel;
use crate::simd::{Level, MAX_LANES};
use crate::threads::Stop;

/// Fewer curves leave lanes idle.
const SMALLEST_BATCH: usize = MAX_LANES / 2;
const LARGEST_BATCH: usize = 64;

/// What some queries took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The curves that shared a token with a query.
    pub sharers: usize,
    /// The curves whose sketches met a query's.
    pub filtered: usize,
    /// The curves whose distance the kernel estimated.
    pub estimated: usize,
    /// The curves that it met in full precision.
    pub compared: usize,
}

/// One thread's means to answer queries.
pub(super) struct Searcher<'a> {
    search: Search<'a>,
    bounds: Bounds<'a>,
    runs: Option<RunFilter<'a>>,
    blocks: Option<BlockFilter<'a>>,
    kernel: Box<dyn Kernel<'a> + 'a>,
    stop: &'a Stop,
    query: Query,
    frontier: Frontier,
    room: Room<'a>,
    pub effort: Effort,
}

#[derive(Default)]
struct Query {
    number: usize,
    features: Features,
    /// Whether the kernel has it as its row. Many queries never need the kernel.
    is_laid_out: bool,
}

/// Memory that lasts from one query to the next.
#[derive(Default)]
struct Room<'a> {
    tally: Tally,
    /// The curves that the bounds and the filter leave in doubt.
    candidates: Vec<usize>,
    /// Those that an estimate does too.
    batch: Vec<usize>,
    curves: Vec<Curve<'a>>,
    cells: Vec<f64>,
    /// The curves within the limit that the collector has yet to be given.
    found: Vec<Rank>,
}

impl<'a> Searcher<'a> {
    pub fn new(search: Search<'a>, level: Level, stop: &'a Stop) -> Self {
        let (query, frontier, room, effort) = Default::default();
        let (bounds, kernel) = (search.measure.bounds(), search.measure.kernel(level, stop));
        let (runs, blocks) = match bounds {
            Bounds::Features(bounds) => {
                (RunFilter::new(search, bounds, level), BlockFilter::new(search, bounds, level))
            }
            Bounds::Tokens(_) => (None, None),
        };
        Self { search, bounds, runs, blocks, kernel, stop, query, frontier, room, effort }
    }

    /// Hands `collector` every curve that the query whose `turn` it is wants.
    pub fn answer<F: Collector>(&mut self, turn: usize, collector: &F) -> Result<(), Error> {
        self.start(turn, collector);
        // A search for the nearest first takes enough to have a cutoff. That falls most at the
        // start, so batches begin small, and grow to keep the lanes full.
        let mut vacancies = collector.vacancies(self.query.number);
        let mut size = MAX_LANES;
        loop {
            let count = match vacancies.min(LARGEST_BATCH) {
                0 => size,
                vacancies => vacancies.next_multiple_of(MAX_LANES),
            };
            (vacancies, size) = (vacancies.saturating_sub(count), LARGEST_BATCH.min(2 * size));
            self.take_candidates(count, collector);
            let is_last = self.room.candidates.len() < count;
            self.estimate(F::GOAL);
            if self.room.batch.len() >= if is_last { 1 } else { SMALLEST_BATCH } {
                self.compare(collector);
            }
            if !self.room.found.is_empty() {
                let limit = collector.keep(self.query.number, &self.room.found);
                self.room.found.clear();
                self.frontier.limit = limit?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn start<F: Collector>(&mut self, turn: usize, collector: &F) {
        let number = self.search.query_at(turn);
        let curve = self.search.queries().get(number);
        let (is_own, is_nearest) = (self.search.queries.is_none(), F::GOAL == Goal::Nearest);
        let first = if is_own && !is_nearest { turn + 1 } else { 0 };
        let wanted = Wanted { first, except: is_own.then_some(number) };
        self.room.batch.clear();
        self.query = Query { number, ..Query::default() };
        self.runs.iter_mut().for_each(|filter| filter.set_query(curve));
        self.blocks.iter_mut().for_each(|filter| filter.set_query(number));
        self.frontier.reset(wanted, collector.limit(number), is_nearest);
        match (&self.search.index.structure, &self.bounds) {
            (Structure::Tree(tree), Bounds::Features(bounds)) => {
                self.query.features =
                    if is_own { tree.features[turn] } else { bounds.features(curve) };
                if let Some(root) = tree.root().filter(|_| first < tree.order.len()) {
                    self.frontier.offer(Candidate::group(0.0, 0, root));
                }
            }
            (Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                postings.start(*bounds, curve, &mut self.room.tally, &mut self.frontier, self.stop);
                self.effort.sharers += self.room.tally.sharers.len();
            }
            _ => {}
        }
    }

    /// Takes up to `count` curves that the bounds and the filter leave in doubt.
    fn take_candidates<F: Collector>(&mut self, count: usize, collector: &F) {
        let Self { frontier, room, query, runs, blocks, .. } = self;
        while room.candidates.len() < count && !self.stop.raised() {
            let Some(Candidate { rank, kind }) = frontier.next() else {
                if runs.as_mut().is_some_and(|runs| runs.release(frontier)) {
                    continue;
                }
                return;
            };
            match (kind, &self.search.index.structure, &self.bounds) {
                (Kind::Group(node), Structure::Tree(tree), Bounds::Features(bounds)) => {
                    tree.expand(node as usize, *bounds, &query.features, runs.as_mut(), frontier);
                }
                (Kind::Group(node), Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                    postings.expand(node as usize, *bounds, &room.tally, frontier);
                }
                _ if collector.holds(query.number, rank.index) => {}
                _ => {
                    let filters = runs.is_some() || blocks.is_some();
                    self.effort.filtered += usize::from(filters && kind == Kind::Curve);
                    if let Some(runs) = runs.as_mut().filter(|_| kind == Kind::Curve) {
                        runs.hold(rank, frontier);
                        continue;
                    }
                    let (cutoff, decides) = (frontier.limit.cutoff(), F::GOAL == Goal::Decide);
                    match blocks.as_mut().and_then(|it| it.is_near(rank.index, cutoff, decides)) {
                        Some(true) => room.found.push(rank),
                        Some(false) => {}
                        None => room.candidates.push(rank.index),
                    }
                }
            }
        }
    }

    /// How far an estimate near the limit may be off, if estimates are of use.
    fn error_of_estimates(&self, goal: Goal) -> Option<f64> {
        let (Structure::Tree(tree), Bounds::Features(bounds)) =
            (&self.search.index.structure, &self.bounds)
        else {
            return None;
        };
        let (query, cutoff) = (&self.query.features, self.frontier.limit.cutoff());
        // Most of the pairs that a radius leaves in doubt are within it, and would be swept twice.
        let pays = goal != Goal::Within && cutoff < f64::MAX && bounds.is_worth_estimating(query);
        let all = tree.region(tree.root()?);
        pays.then(|| all.error_of_estimate(query, cutoff))
    }

    /// Moves to the batch the candidates that an estimate, if there is one, leaves in doubt.
    fn estimate(&mut self, goal: Goal) {
        let is_full = self.room.candidates.len() >= SMALLEST_BATCH;
        let Some(error) = self.error_of_estimates(goal).filter(|_| is_full) else {
            return self.room.batch.append(&mut self.room.candidates);
        };
        let (mut candidates, cutoff) =
            (take(&mut self.room.candidates), self.frontier.limit.cutoff());
        self.load(&mut candidates, cutoff + 2.0 * error);
        self.kernel.estimate(&mut self.room.cells);
        self.effort.estimated += candidates.len();
        for (index, &estimate) in candidates.drain(..).zip(&self.room.cells) {
            if goal == Goal::Decide && estimate < cutoff - error {
                self.room.found.push(Rank::new(estimate, index));
            } else if estimate <= cutoff + error {
                self.room.batch.push(index);
            }
        }
        self.room.candidates = candidates;
    }

    /// Has the kernel meet the batch, and notes the curves that are within the limit.
    fn compare<F: Collector>(&mut self, collector: &F) {
        let (mut batch, limit) = (take(&mut self.room.batch), self.frontier.limit);
        // Even the largest finite cutoff tells the kernel that the pairs are near.
        self.load(&mut batch, limit.distance());
        F::GOAL.ask(&mut *self.kernel, &mut self.room.cells);
        self.effort.compared += batch.len();
        for (index, &distance) in batch.drain(..).zip(&self.room.cells) {
            if self.search.queries.is_none() {
                collector.pass_on(index, Rank::new(distance, self.query.number));
            }
            self.room.found.extend(Some(Rank::new(distance, index)).filter(|&it| it <= limit));
        }
        self.room.batch = batch;
    }

    /// Sorts some curves, gives them to the kernel, and sets a cell for each to `cutoff`.
    fn load(&mut self, indices: &mut [usize], cutoff: f64) {
        let (Room { curves, cells, .. }, search) = (&mut self.room, self.search);
        if !std::mem::replace(&mut self.query.is_laid_out, true) {
            self.kernel.set_row(search.queries().get(self.query.number));
        }
        indices.sort_unstable_by_key(|&index| search.curves.get(index).len);
        curves.clear();
        curves.extend(indices.iter().map(|&index| search.curves.get(index)));
        self.kernel.set_columns(curves);
        cells.clear();
        cells.resize(indices.len(), cutoff);
    }
}
