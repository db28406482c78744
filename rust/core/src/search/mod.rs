//! Exact nearest-neighbour and radius search.
//!
//! An index offers *candidates*, which are curves or groups of them, each with a true lower bound
//! from the measure. A search takes them in order of bound, and has the kernel compare the curves
//! a vector at a time under the present cutoff, until no bound can beat that. The answer is what
//! the full matrix would give. The triangle inequality is never assumed.

mod frontier;
mod outline;
mod postings;
mod reductions;
mod tree;

use crate::Error;
use crate::curves::{Curve, Curves};
use crate::measures::{Kernel, Measure};
use crate::pairs::{accept, matrix_cells};
use crate::simd::MAX_LANES;
use crate::threads::{Queue, Run};
use frontier::{Candidate, Frontier, Rank, Wanted};
pub(crate) use outline::{Outline, Region};
use postings::{Postings, Tally};
pub use reductions::{Neighbour, knn, within};
use tree::Tree;

const LARGEST_BATCH: usize = 64;

/// The lower bounds that a measure offers.
pub enum Bounds<'a> {
    /// From the geometry of the curves.
    Outlines(&'a dyn Outlines),
    /// From what they share.
    Tokens(&'a dyn Tokens),
}

/// Bounds from a few features of each curve.
pub trait Outlines: Sync {
    /// The features that [`Self::lower_bound`] reads.
    fn outline(&self, curve: Curve) -> Outline;

    /// At most the float that the kernel gives for the query and any curve of the region.
    fn lower_bound(&self, query: &Outline, region: &Region) -> f64;
}

/// Bounds from the sizes of two sets of tokens and of their intersection.
pub trait Tokens: Sync {
    /// Appends the curve's tokens.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>);

    /// At most the kernel's float. It never rises with `shared`. With nothing shared it either
    /// rises with the sizes or does not depend on them.
    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64;
}

/// What finds the candidates among some curves. It is of use only with the measure and the curves
/// that it was built from.
pub struct Index(Structure);

enum Structure {
    Tree(Tree),
    Postings(Postings),
}

impl Index {
    /// Builds the index, in O(n log n).
    pub fn new(measure: &dyn Measure, curves: &Curves, run: &mut Run) -> Result<Self, Error> {
        const CELLS_PER_TOKEN: f64 = 50.0;
        accept(measure, curves.columns(), curves.largest())?;
        u32::try_from(curves.len())
            .map_err(|_| Error::Invalid("an index holds fewer than 2^32 curves"))?;
        Ok(Self(match measure.bounds() {
            Bounds::Outlines(bounds) => Structure::Tree(Tree::build(bounds, curves, run)?),
            Bounds::Tokens(bounds) => Structure::Postings(
                run.single(CELLS_PER_TOKEN * curves.fixes() as f64, |stop| {
                    Postings::build(bounds, curves, stop)
                })?,
            ),
        }))
    }
}

/// A batch of queries against indexed curves.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The measure of the index.
    pub measure: &'a dyn Measure,
    /// The curves of the index.
    pub curves: &'a Curves,
    /// The index.
    pub index: &'a Index,
    /// Without these, each indexed curve is a query against the others.
    pub queries: Option<&'a Curves>,
}

impl<'a> Search<'a> {
    fn queries(&self) -> &'a Curves {
        self.queries.unwrap_or(self.curves)
    }

    /// Calls `answer` with the number of each query, in any order, on the threads of `run`.
    fn for_each_query(
        self,
        run: &mut Run,
        answer: impl Fn(usize, &mut Searcher) + Sync,
    ) -> Result<(), Error> {
        let cells = matrix_cells(self.measure, self.queries(), self.curves)?;
        let (count, level) = (self.queries().len(), run.level);
        let per_job = (count / run.threads.saturating_mul(16).max(1)).clamp(1, 64);
        run.share(count.div_ceil(per_job), cells, |queue| {
            let (frontier, tally, batch, curves, cells) = Default::default();
            let kernel = self.measure.kernel(level, &queue.stop);
            let mut searcher =
                Searcher { search: self, queue, kernel, frontier, tally, batch, curves, cells };
            while let Some(job) = queue.next() {
                for turn in
                    (job * per_job..count).take(per_job).take_while(|_| !queue.stop.raised())
                {
                    // Neighbours in the tree meet the same curves, which then stay in the cache.
                    match (&self.index.0, self.queries) {
                        (Structure::Tree(tree), None) => answer(tree.order[turn], &mut searcher),
                        _ => answer(turn, &mut searcher),
                    }
                    queue.advance(1);
                }
            }
        })
    }
}

/// One thread's means to answer queries.
struct Searcher<'a> {
    search: Search<'a>,
    queue: &'a Queue,
    kernel: Box<dyn Kernel<'a> + 'a>,
    frontier: Frontier,
    tally: Tally,
    batch: Vec<usize>,
    curves: Vec<Curve<'a>>,
    cells: Vec<f64>,
}

impl Searcher<'_> {
    /// Calls `keep` with every wanted curve that ranks no worse than `limit`. It returns the limit
    /// from then on.
    fn run(
        &mut self,
        query: usize,
        wanted: Wanted,
        limit: Rank,
        mut keep: impl FnMut(Rank) -> Rank,
    ) {
        let Search { measure, index: Index(structure), .. } = self.search;
        let (query, bounds) = (self.search.queries().get(query), measure.bounds());
        self.kernel.set_row(query);
        self.frontier.reset(wanted, limit);
        let mut outline = Outline::default();
        match (structure, &bounds) {
            (Structure::Tree(tree), Bounds::Outlines(bounds)) => {
                outline = bounds.outline(query);
                tree.root()
                    .into_iter()
                    .for_each(|root| self.frontier.offer(Candidate::group(0.0, 0, root)));
            }
            (Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                postings.start(*bounds, query, &mut self.tally, &mut self.frontier)
            }
            _ => {}
        }

        // Small batches keep the cutoff fresh at first. Later, large ones keep the lanes full.
        for size in
            (1..).map(|batch| (MAX_LANES + batch).min(LARGEST_BATCH) / MAX_LANES * MAX_LANES)
        {
            self.batch.clear();
            while self.batch.len() < size {
                let Some(Candidate { rank, group }) = self.frontier.next() else { break };
                match (group, structure, &bounds) {
                    (Some(node), Structure::Tree(tree), Bounds::Outlines(bounds)) => {
                        tree.expand(node, *bounds, &outline, &mut self.frontier)
                    }
                    (Some(rank), Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                        postings.expand(rank, *bounds, &self.tally, &mut self.frontier)
                    }
                    _ => self.batch.push(rank.index),
                }
            }
            if self.batch.is_empty() || self.queue.stop.raised() {
                return;
            }
            self.compare_batch();
            for (&index, &distance) in self.batch.iter().zip(&self.cells) {
                if Rank::new(distance, index) <= self.frontier.limit {
                    self.frontier.limit = keep(Rank::new(distance, index));
                }
            }
        }
    }

    fn compare_batch(&mut self) {
        let curves = self.search.curves;
        self.batch.sort_unstable_by_key(|&index| curves.get(index).len);
        self.curves.clear();
        self.curves.extend(self.batch.iter().map(|&index| curves.get(index)));
        self.kernel.set_columns(&self.curves);
        let cutoff = self.frontier.limit.distance();
        self.cells.clear();
        self.cells.resize(self.batch.len(), if cutoff < f64::MAX { cutoff } else { f64::INFINITY });
        self.kernel.compare(&mut self.cells);
    }
}
