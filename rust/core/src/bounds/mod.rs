//! Lower bounds on distances. Measures offer them, and searches use them to pass over curves.

mod feature_box;
mod features;
mod runs;
mod simplified;

use crate::curves::Curve;
use crate::threads::Stop;
pub(crate) use feature_box::FeatureBox;
pub(crate) use features::{AXES, FIRST_TIME_AXIS, Features};
pub(crate) use runs::{Gaps, Runs};
pub(crate) use simplified::{Leash, Simplified};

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

    /// Appends [`Self::lower_bound`] for each of some curves.
    fn lower_bounds(&self, query: &Features, curves: &[Features], bounds: &mut Vec<f64>) {
        bounds.extend(
            curves.iter().map(|one| self.lower_bound(query, &FeatureBox { low: one, high: one })),
        );
    }

    /// The boxes that [`Self::bound_from_gaps`] needs, if the measure has such a bound.
    fn runs(&self, _curve: Curve) -> Option<Runs> {
        None
    }

    /// A dearer and tighter bound for one pair, tried before the kernel.
    fn bound_from_gaps(&self, _gaps: &Gaps) -> f64 {
        0.0
    }

    /// The means to decide pairs at this radius, if the measure is a Fréchet distance with no
    /// window.
    fn leash(&self, _radius: f64) -> Option<Leash> {
        None
    }
}

/// Bounds from the sizes of two sets of tokens and of their intersection.
pub trait TokenBounds: Sync {
    /// Appends the curve's tokens.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop);

    /// At most the kernel's float. It never rises with `shared`. With nothing shared it either
    /// rises with the sizes or does not depend on them.
    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64;
}
