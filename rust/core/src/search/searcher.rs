//! Answering one query through the index.

use super::frontier::{Candidate, Frontier, Rank, Wanted};
use super::postings::Tally;
use super::{Collector, Index, Search, Structure};
use crate::Error;
use crate::bounds::{Bounds, Features};
use crate::curves::Curve;
use crate::measures::Kernel;
use crate::simd::{Level, MAX_LANES};
use crate::threads::Stop;

const LARGEST_BATCH: usize = 64;

/// What some queries took.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The curves that shared a token with a query.
    pub sharers: usize,
    /// The curves that the kernel met.
    pub compared: usize,
}

/// One thread's means to answer queries.
pub(super) struct Searcher<'a> {
    search: Search<'a>,
    stop: &'a Stop,
    kernel: Box<dyn Kernel<'a> + 'a>,
    frontier: Frontier,
    tally: Tally,
    batch: Vec<usize>,
    curves: Vec<Curve<'a>>,
    cells: Vec<f64>,
    pub effort: Effort,
}

impl<'a> Searcher<'a> {
    pub fn new(search: Search<'a>, level: Level, stop: &'a Stop) -> Self {
        let (frontier, tally, batch, curves, cells, effort) = Default::default();
        let kernel = search.measure.kernel(level, stop);
        Self { search, stop, kernel, frontier, tally, batch, curves, cells, effort }
    }

    /// Hands `collector` every curve that query number `number` wants.
    pub fn answer<F: Collector>(&mut self, number: usize, collector: &F) -> Result<(), Error> {
        let Search { measure, index: Index(structure), queries, .. } = self.search;
        let (query, bounds) = (self.search.queries().get(number), measure.bounds());
        let wanted = match queries {
            Some(_) => Wanted::default(),
            None => Wanted { first: if F::MUTUAL { 0 } else { number }, except: Some(number) },
        };
        self.kernel.set_row(query);
        self.frontier.reset(wanted, collector.limit(number));
        let mut features = Features::default();
        match (structure, &bounds) {
            (Structure::Tree(tree), Bounds::Features(bounds)) => {
                features = bounds.features(query);
                tree.root()
                    .into_iter()
                    .for_each(|root| self.frontier.offer(Candidate::group(0.0, 0, root)));
            }
            (Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                postings.start(*bounds, query, &mut self.tally, &mut self.frontier, self.stop);
                self.effort.sharers += self.tally.sharers.len();
            }
            _ => {}
        }

        // Small batches keep the cutoff fresh at first. Later, large ones keep the lanes full.
        let mut size = MAX_LANES;
        loop {
            size = LARGEST_BATCH.min(size + 1);
            self.batch.clear();
            while self.batch.len() < size / MAX_LANES * MAX_LANES {
                let Some(Candidate { rank, group }) = self.frontier.next() else { break };
                match (group, structure, &bounds) {
                    (Some(node), Structure::Tree(tree), Bounds::Features(bounds)) => {
                        tree.expand(node, *bounds, &features, &mut self.frontier)
                    }
                    (Some(rank), Structure::Postings(postings), Bounds::Tokens(bounds)) => {
                        postings.expand(rank, *bounds, &self.tally, &mut self.frontier)
                    }
                    _ if collector.holds(number, rank.index) => {}
                    _ => self.batch.push(rank.index),
                }
            }
            if self.batch.is_empty() || self.stop.raised() {
                return Ok(());
            }
            self.compare_batch();
            for (&index, &distance) in self.batch.iter().zip(&self.cells) {
                if queries.is_none() {
                    collector.pass_on(index, Rank::new(distance, number));
                }
                if Rank::new(distance, index) <= self.frontier.limit {
                    self.frontier.limit = collector.keep(number, Rank::new(distance, index))?;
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
        self.effort.compared += self.batch.len();
        self.cells.clear();
        self.cells.resize(self.batch.len(), self.frontier.limit.cutoff());
        self.kernel.compare(&mut self.cells);
    }
}
