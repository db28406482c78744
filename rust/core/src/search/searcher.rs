//! Answering one query through the index.

use super::batch::{Batch, Method};
use super::collector::Goal;
use super::decider::Simplifier;
use super::frontier::{Candidate, Frontier, Kind, Rank, Wanted};
use super::postings::Tally;
use super::{Collector, Search, Structure};
use crate::Error;
use crate::bounds::{Bounds, FeatureBounds, Features, Gaps, Runs};
use crate::curves::Curve;
use crate::simd::{Level, MAX_LANES, Real};
use crate::threads::Stop;

const LARGEST_BATCH: usize = 64;

/// What some queries took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The curves that shared a token with a query.
    pub sharers: usize,
    /// The curves whose boxes met a query's.
    pub filtered: usize,
    /// The curves that the kernel met.
    pub compared: usize,
}

/// What the bounds know of the present query.
#[derive(Default)]
struct Query<'a> {
    number: usize,
    curve: Curve<'a>,
    features: Features,
    /// Made when a candidate first needs them.
    runs: Option<Runs>,
}

/// One thread's means to answer queries.
pub(super) struct Searcher<'a> {
    search: Search<'a>,
    bounds: Bounds<'a>,
    simplifier: Option<&'a Simplifier<'a>>,
    level: Level,
    stop: &'a Stop,
    batch: Batch<'a>,
    query: Query<'a>,
    frontier: Frontier,
    /// The curves that the kernel is to meet next, and those that it found within the limit.
    waiting: Vec<usize>,
    found: Vec<Rank>,
    // Room for the index and the filter to work in.
    tally: Tally,
    leaf: Vec<f64>,
    gaps: Vec<[f32; 8]>,
    pub effort: Effort,
}

impl<'a> Searcher<'a> {
    pub fn new(
        search: Search<'a>,
        simplifier: Option<&'a Simplifier<'a>>,
        level: Level,
        stop: &'a Stop,
    ) -> Self {
        let (query, frontier, waiting, found, tally, leaf, gaps, effort) = Default::default();
        let (bounds, batch) =
            (search.measure.bounds(), Batch::new(search.measure.kernel(level, stop)));
        Self {
            search,
            bounds,
            simplifier,
            level,
            stop,
            batch,
            query,
            frontier,
            waiting,
            found,
            tally,
            leaf,
            gaps,
            effort,
        }
    }

    /// Hands `collector` every curve that the query whose `turn` it is wants.
    pub fn answer<F: Collector>(&mut self, turn: usize, collector: &F) -> Result<(), Error> {
        self.start(turn, collector);
        // Small batches keep a falling cutoff fresh at first. Large ones keep the lanes full.
        let mut size = if F::GOAL == Goal::Nearest { MAX_LANES } else { LARGEST_BATCH };
        loop {
            size = LARGEST_BATCH.min(size + 1);
            self.take_candidates(size / MAX_LANES * MAX_LANES, collector);
            if self.waiting.is_empty() || self.stop.raised() {
                return Ok(());
            }
            self.compare(collector)?;
        }
    }

    fn start<F: Collector>(&mut self, turn: usize, collector: &F) {
        let number = self.search.query_at(turn);
        let curve = self.search.queries().get(number);
        let (is_own, is_nearest) = (self.search.queries.is_none(), F::GOAL == Goal::Nearest);
        let first = if is_own && !is_nearest { turn + 1 } else { 0 };
        let wanted = Wanted { first, except: is_own.then_some(number) };
        self.query = Query { number, curve, ..Query::default() };
        self.batch.set_row(curve);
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
                postings.start(*bounds, curve, &mut self.tally, &mut self.frontier, self.stop);
                self.effort.sharers += self.tally.sharers.len();
            }
            _ => {}
        }
    }

    /// Makes up to `count` more curves wait for the kernel.
    fn take_candidates(&mut self, count: usize, collector: &impl Collector) {
        let index = self.search.index;
        self.waiting.clear();
        while self.waiting.len() < count
            && !self.stop.raised()
            && let Some(Candidate { rank, kind }) = self.frontier.next()
        {
            match (kind, &index.structure, &self.bounds) {
                (Kind::Group(node), Structure::Tree(tree), Bounds::Features(bounds)) => {
                    let query = &self.query.features;
                    tree.expand(node as usize, *bounds, query, &mut self.frontier, &mut self.leaf);
                }
                (Kind::Group(rank), Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                    postings.expand(rank as usize, *bounds, &self.tally, &mut self.frontier);
                }
                (Kind::Curve, ..) if collector.holds(self.query.number, rank.index) => {}
                (Kind::Curve, _, &Bounds::Features(bounds)) if !index.runs.is_empty() => {
                    let bound = self.bound_from_gaps(bounds, rank.index).greater(rank.distance());
                    let rank = Rank::new(bound, rank.index);
                    self.frontier.offer(Candidate { rank, kind: Kind::Filtered });
                }
                _ => self.waiting.push(rank.index),
            }
        }
    }

    fn bound_from_gaps(&mut self, bounds: &dyn FeatureBounds, index: usize) -> f64 {
        let Search { curves, index: indexed, .. } = self.search;
        if self.query.runs.is_none() {
            self.query.runs = bounds.runs(self.query.curve);
        }
        let theirs =
            indexed.runs[index].get_or_init(|| bounds.runs(curves.get(index)).map(Box::new));
        self.effort.filtered += 1;
        let (Some(ours), Some(theirs)) = (&self.query.runs, theirs) else { return 0.0 };
        let gaps = Gaps::between([ours, theirs], self.level, &mut self.gaps);
        gaps.map_or(0.0, |gaps| bounds.bound_from_gaps(&gaps))
    }

    /// Hands `collector` those of the waiting curves that are within the limit.
    fn compare<F: Collector>(&mut self, collector: &F) -> Result<(), Error> {
        let (number, curves, limit) = (self.query.number, self.search.curves, self.frontier.limit);
        self.found.clear();
        if let Some(simplifier) = self.simplifier {
            simplifier.settle(number, &mut self.waiting, &mut self.found, &mut self.batch);
        }
        let method: Method = match F::GOAL {
            Goal::Decide => |kernel, cells| kernel.decide(cells),
            _ => |kernel, cells| kernel.compare(cells),
        };
        self.effort.compared += self.waiting.len();
        let column = |index: usize| (curves.get(index), limit.cutoff());
        for found in self.batch.run(&mut self.waiting, column, method) {
            if self.search.queries.is_none() {
                collector.pass_on(found.index, Rank::new(found.distance(), number));
            }
            if found <= limit {
                self.found.push(found);
            }
        }
        self.frontier.limit = collector.keep(number, &self.found)?;
        Ok(())
    }
}
