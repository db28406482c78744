//! Lower bounds on distances. Measures offer them, and searches use them to pass over curves.

mod features;

use crate::curves::Curve;
use crate::threads::Stop;
pub(crate) use features::{FeatureBox, Features};

/// The lower bounds that a measure offers.
pub enum Bounds<'a> {
    /// From the geometry of the curves.
    Features(&'a dyn FeatureBounds),
    /// From what they share.
    Tokens(&'a dyn TokenBounds),
}

/// Bounds from a few features of each curve.
pub trait FeatureBounds: Sync {
    /// The features that [`Self::lower_bound`] reads.
    fn features(&self, curve: Curve) -> Features;

    /// At most the float that the kernel gives for the query and any curve of the region.
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64;
}

/// Bounds from the sizes of two sets of tokens and of their intersection.
pub trait TokenBounds: Sync {
    /// Appends the curve's tokens.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop);

    /// At most the kernel's float. It never rises with `shared`. With nothing shared it either
    /// rises with the sizes or does not depend on them.
    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64;
}
