//! Exact nearest-neighbour and radius search.
//!
//! An index offers *candidates*, which are curves or groups of them, each with a true lower bound
//! from the measure. A search takes them in order of bound, and has the kernel compare the curves
//! a vector at a time under the present cutoff, until no bound can beat that. The answer is what
//! the full matrix would give. The triangle inequality is never assumed.

mod collector;
mod frontier;
mod nearest;
mod postings;
mod radius;
mod searcher;
mod strategy;
mod tree;

use crate::Error;
use crate::bounds::Bounds;
use crate::curves::Curves;
use crate::measures::Measure;
use crate::pairs::accept;
use crate::threads::Run;
use collector::Collector;
use frontier::{Candidate, Frontier};
pub use nearest::knn;
use postings::Postings;
pub use radius::{Neighbour, within};
use tree::Tree;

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
            Bounds::Features(bounds) => Structure::Tree(Tree::build(bounds, curves, run)?),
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
