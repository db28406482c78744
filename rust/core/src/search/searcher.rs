//! Answering one query through the index.

use super::collector::Goal;
use super::filter::{Filter, Verdict};
use super::frontier::{Candidate, Frontier, Kind, Rank, Wanted};
use super::postings::Tally;
use super::{Collector, Search, Structure};
use crate::Error;
use crate::bounds::{Bounds, Features};
use crate::curves::Curve;
use crate::measures::Kernel;
use crate::simd::{Level, MAX_LANES, Real};
use crate::threads::Stop;

const LARGEST_BATCH: usize = 64;

/// What some queries took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The curves that shared a token with a query.
    pub sharers: usize,
    /// The curves whose sketches met a query's.
    pub filtered: usize,
    /// The curves that the kernel met.
    pub compared: usize,
}

/// One thread's means to answer queries.
pub(super) struct Searcher<'a> {
    search: Search<'a>,
    bounds: Bounds<'a>,
    filter: Option<Filter<'a>>,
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
    leaf: Vec<f64>,
    /// The curves that the kernel is to meet next.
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
        let filter = match bounds {
            Bounds::Features(bounds) if !search.index.sketches.is_empty() => {
                Some(Filter::new(search, bounds, level))
            }
            _ => None,
        };
        Self { search, bounds, filter, kernel, stop, query, frontier, room, effort }
    }

    /// Hands `collector` every curve that the query whose `turn` it is wants.
    pub fn answer<F: Collector>(&mut self, turn: usize, collector: &F) -> Result<(), Error> {
        self.start(turn, collector);
        // Small batches keep a falling cutoff fresh at first. Large ones keep the lanes full.
        let mut size = if F::GOAL == Goal::Nearest { MAX_LANES } else { LARGEST_BATCH };
        loop {
            size = LARGEST_BATCH.min(size + 1);
            self.take_candidates(size / MAX_LANES * MAX_LANES, collector);
            self.compare(collector);
            if !self.room.found.is_empty() {
                let limit = collector.keep(self.query.number, &self.room.found);
                self.room.found.clear();
                self.frontier.limit = limit?;
            }
            if self.room.batch.is_empty() || self.stop.raised() {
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
        self.query = Query { number, ..Query::default() };
        self.filter.iter_mut().for_each(|filter| filter.set_query(number));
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

    /// Fills the batch with up to `count` curves that the bounds and the filter leave in doubt.
    fn take_candidates<F: Collector>(&mut self, count: usize, collector: &F) {
        let Self { frontier, room, query, .. } = self;
        room.batch.clear();
        while room.batch.len() < count
            && !self.stop.raised()
            && let Some(Candidate { rank, kind }) = frontier.next()
        {
            match (kind, &self.search.index.structure, &self.bounds) {
                (Kind::Group(node), Structure::Tree(tree), Bounds::Features(bounds)) => {
                    tree.expand(node as usize, *bounds, &query.features, frontier, &mut room.leaf);
                }
                (Kind::Group(rank), Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                    postings.expand(rank as usize, *bounds, &room.tally, frontier);
                }
                _ if collector.holds(query.number, rank.index) => {}
                (Kind::Curve, ..) if self.filter.is_some() => {
                    self.effort.filtered += 1;
                    let (cutoff, decides) = (frontier.limit.cutoff(), F::GOAL == Goal::Decide);
                    match self.filter.as_mut().map(|it| it.test(rank.index, cutoff, decides)) {
                        Some(Verdict::Near) => room.found.push(rank),
                        Some(Verdict::AtLeast(bound)) => {
                            let rank = Rank::new(bound.greater(rank.distance()), rank.index);
                            frontier.offer(Candidate { rank, kind: Kind::Filtered });
                        }
                        _ => room.batch.push(rank.index),
                    }
                }
                _ => room.batch.push(rank.index),
            }
        }
    }

    /// Has the kernel meet the batch, and notes the curves that are within the limit.
    fn compare<F: Collector>(&mut self, collector: &F) {
        let (Room { batch, curves, cells, found, .. }, search) = (&mut self.room, self.search);
        if batch.is_empty() {
            return;
        } else if !std::mem::replace(&mut self.query.is_laid_out, true) {
            self.kernel.set_row(search.queries().get(self.query.number));
        }
        batch.sort_unstable_by_key(|&index| search.curves.get(index).len);
        curves.clear();
        curves.extend(batch.iter().map(|&index| search.curves.get(index)));
        self.kernel.set_columns(curves);
        self.effort.compared += batch.len();
        cells.clear();
        cells.resize(batch.len(), self.frontier.limit.cutoff());
        F::GOAL.ask(&mut *self.kernel, cells);
        for (&index, &distance) in batch.iter().zip(cells.iter()) {
            if search.queries.is_none() {
                collector.pass_on(index, Rank::new(distance, self.query.number));
            }
            found.extend(Some(Rank::new(distance, index)).filter(|&it| it <= self.frontier.limit));
        }
    }
}
