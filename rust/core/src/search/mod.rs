//! Exact nearest-neighbour and radius search.
//!
//! An index offers *candidates*, which are curves or groups of them, each with a true lower bound
//! from the measure. A search filters the curves by a tighter bound, and has the kernel compare the
//! rest a vector at a time under the present cutoff, until no bound can beat that. The answer is
//! what the full matrix would give. No index assumes the triangle inequality.

mod block_filter;
mod collector;
mod frontier;
mod nearest;
mod postings;
mod radius;
mod routes;
mod run_filter;
mod searcher;
mod strategy;
mod tree;

use std::sync::OnceLock;

use crate::Error;
use crate::bounds::{Blocks, Bounds, Grain, Runs};
use crate::curves::Curves;
use crate::measures::Measure;
use crate::pairs::accept;
use crate::threads::Run;
use collector::Collector;
use frontier::{Candidate, Frontier};
pub use nearest::knn;
use postings::Postings;
pub use radius::{Match, Neighbour, within};
pub use routes::{Routes, routes};
use tree::Tree;

/// What finds the candidates among some curves. It is of use only with the measure and the curves
/// that it was built from.
pub struct Index {
    structure: Structure,
    /// Each curve's sketch, once a query has needed it. Empty if that kind is of no use.
    runs: Sketches<Runs>,
    blocks: Sketches<Blocks>,
}

type Sketches<T> = Vec<OnceLock<Option<Box<T>>>>;

enum Structure {
    Tree(Tree),
    Postings(Postings),
}

impl Index {
    /// Builds the index, in O(n log n).
    pub fn new(measure: &dyn Measure, curves: &Curves, run: &mut Run) -> Result<Self, Error> {
        const CELLS_PER_TOKEN: f64 = 50.0;
        /// Curves with fewer fixes, on average, are as quick to compare as to filter.
        const WORTH_A_FILTER: usize = 12;
        accept(measure, curves.columns(), curves.largest())?;
        i32::try_from(curves.len())
            .map_err(|_| Error::Invalid("an index holds fewer than 2^31 curves"))?;
        let (mut runs, mut blocks) = (Sketches::new(), Sketches::new());
        let structure = match measure.bounds() {
            Bounds::Features(bounds) => {
                let is_long = curves.fixes() > WORTH_A_FILTER * curves.len();
                if is_long && bounds.runs(curves.get(0), Grain::Coarse).is_some() {
                    runs.resize_with(curves.len(), OnceLock::new);
                } else if is_long && bounds.blocks(curves.get(0)).is_some() {
                    blocks.resize_with(curves.len(), OnceLock::new);
                }
                let window = measure.time_window();
                Structure::Tree(Tree::build(bounds, window, curves, !runs.is_empty(), run)?)
            }
            Bounds::Tokens(bounds) => Structure::Postings(
                run.single(CELLS_PER_TOKEN * curves.fixes() as f64, |stop| {
                    Postings::build(bounds, curves, stop)
                })?,
            ),
        };
        Ok(Self { structure, runs, blocks })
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

fn as_radius(radius: f64) -> Result<f64, Error> {
    (radius >= 0.0).then_some(radius).ok_or(Error::Invalid("a search needs a radius of 0 or more"))
}
