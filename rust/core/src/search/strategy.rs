//! Answering a batch of queries: through the index, or by the matrix where that is quicker.

use std::sync::Mutex;

use super::collector::{AllPairs, Collector};
use super::searcher::{Effort, Searcher};
use super::{Search, Structure};
use crate::Error;
use crate::curves::Curves;
use crate::pairs::{for_all_pairs, matrix_cells};
use crate::threads::{Run, lock};

/// So few are answered without first trying whether the index helps.
const FEW_QUERIES: usize = 16;

impl<'a> Search<'a> {
    pub(super) fn queries(&self) -> &'a Curves {
        self.queries.unwrap_or(self.curves)
    }

    /// Hands `collector` all that each query wants.
    ///
    /// A few queries go first. If the bounds spare them too little, the matrix engine takes over,
    /// which does far more pairs in a second.
    pub(super) fn answer(self, collector: &impl Collector, run: &mut Run) -> Result<(), Error> {
        let count = self.queries().len();
        if count < FEW_QUERIES {
            return self.by_index(collector, 1, |_| true, run).map(drop);
        }
        let spacing = count / (count / 32).clamp(4, 16);
        let is_trial = |turn: usize| turn % spacing == spacing / 2;
        let trials = (0..count).filter(|&turn| is_trial(turn));
        let effort = self.by_index(collector, spacing, is_trial, run)?;
        let tried = trials.clone().count();
        if self.in_pairs(effort) > tried as f64 / count as f64 * self.pairs() {
            trials.for_each(|turn| collector.forget(self.query_at(turn)));
            self.by_matrix(collector, run)
        } else {
            let poll = &mut |done: u64| (run.poll)(tried as u64 + done);
            let run = &mut Run { level: run.level, threads: run.threads, poll };
            self.by_index(collector, 1, |turn| !is_trial(turn), run).map(drop)
        }
    }

    /// Neighbours in the tree take consecutive turns. They meet the same curves, which then stay
    /// in the cache.
    pub(super) fn query_at(&self, turn: usize) -> usize {
        match (&self.index.structure, self.queries) {
            (Structure::Tree(tree), None) => tree.order[turn],
            _ => turn,
        }
    }

    /// Answers the queries whose turn `is_due`, which are about one in `spacing`.
    fn by_index(
        self,
        collector: &impl Collector,
        spacing: usize,
        is_due: impl Fn(usize) -> bool + Sync,
        run: &mut Run,
    ) -> Result<Effort, Error> {
        let cells = matrix_cells(self.measure, self.queries(), self.curves)? / spacing as f64;
        let (count, level) = (self.queries().len(), run.level);
        let per_job = (count / run.threads.saturating_mul(16).max(1)).clamp(1, 64).max(spacing);
        let effort = Mutex::new(Effort::default());
        run.share(count.div_ceil(per_job), cells, |queue| {
            let mut searcher = Searcher::new(self, level, &queue.stop);
            while let Some(job) = queue.next() {
                let turns = (job * per_job..count).take(per_job).filter(|&turn| is_due(turn));
                for turn in turns.take_while(|_| !queue.stop.raised()) {
                    if let Err(error) = searcher.answer(turn, collector) {
                        queue.fail(error);
                    }
                    queue.advance(1);
                }
            }
            let mut effort = lock(&effort);
            effort.sharers += searcher.effort.sharers;
            effort.filtered += searcher.effort.filtered;
            effort.estimated += searcher.effort.estimated;
            effort.compared += searcher.effort.compared;
        })?;
        Ok(*lock(&effort))
    }

    fn by_matrix(self, collector: &impl Collector, run: &mut Run) -> Result<(), Error> {
        let queries_per_pair = self.queries().len() as f64 / self.pairs();
        let poll = &mut |pairs: u64| (run.poll)((pairs as f64 * queries_per_pair) as u64);
        let run = &mut Run { level: run.level, threads: run.threads, poll };
        let reduction = AllPairs { collector, is_triangle: self.queries.is_none() };
        for_all_pairs(self.measure, self.queries, self.curves, &reduction, run)
    }

    /// How many pairs the matrix has.
    fn pairs(&self) -> f64 {
        let count = self.curves.len() as f64;
        self.queries.map_or(count * (count - 1.0) / 2.0, |queries| count * queries.len() as f64)
    }

    /// About how many pairs the matrix engine does in the time that `effort` took.
    fn in_pairs(&self, Effort { sharers, filtered, estimated, compared }: Effort) -> f64 {
        let (sharers, compared) = (sharers as f64, compared as f64);
        match self.index.structure {
            Structure::Tree(_) => 1.25 * compared + 0.5 * estimated as f64 + 0.08 * filtered as f64,
            // In units of a pair of short strings, which takes a few nanoseconds in a matrix.
            Structure::Postings(_) => {
                let length = self.curves.fixes() as f64 / self.curves.len().max(1) as f64;
                let pair = match self.measure.columns().places {
                    true => 1.0 + length * length / 2000.0,
                    false => 5.0 + length * length / 50.0,
                };
                (10.0 * sharers + 25.0 * compared) / pair + 5.0 * compared
            }
        }
    }
}
