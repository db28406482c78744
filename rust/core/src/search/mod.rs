//! Exact nearest-neighbour and radius search.
//!
//! An index offers *candidates*, which are curves or groups of them, each with a true lower bound
//! from the measure. A search takes them in order of bound, and has the kernel compare the curves
//! a vector at a time under the present cutoff, until no bound can beat that. The answer is what
//! the full matrix would give. The triangle inequality is never assumed.

mod finds;
mod frontier;
mod nearest;
mod outline;
mod postings;
mod radius;
mod searcher;
mod strategy;
mod tree;

use crate::Error;
use crate::curves::{Curve, Curves};
use crate::measures::Measure;
use crate::pairs::accept;
use crate::threads::{Run, Stop};
use finds::Finds;
use frontier::{Candidate, Frontier};
pub use nearest::knn;
pub(crate) use outline::{Outline, Region};
use postings::Postings;
pub use radius::{Neighbour, within};
use tree::Tree;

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
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop);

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
