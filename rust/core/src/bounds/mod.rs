//! Lower bounds on distances. Measures offer them, and searches use them to pass over curves.
//!
//! [`Features`] are a few numbers, which an index compares for whole groups of curves. A [`Sketch`]
//! is dearer and tighter, and serves one pair at a time.

mod feature_box;
mod features;
mod frame;
mod free_space;
mod runs;

use crate::curves::Curve;
use crate::threads::Stop;
pub(crate) use feature_box::FeatureBox;
pub(crate) use features::{AXES, FIRST_TIME_AXIS, Features};
pub(crate) use free_space::{Blocks, FreeSpace};
pub(crate) use runs::{Gaps, Grain, Runs};

/// The lower bounds that a measure offers.
pub enum Bounds<'a> {
    /// From the geometry of the curves.
    Features(&'a dyn FeatureBounds),
    /// From what they share.
    Tokens(&'a dyn TokenBounds),
}

/// More of a curve than its features, in single precision. A pair's sketches filter it before the
/// kernel does its work.
#[expect(clippy::large_enum_variant, reason = "an index keeps each sketch in a box of its own")]
pub enum Sketch {
    /// For [`FeatureBounds::bound_from_gaps`].
    Runs(Runs),
    /// For a Fréchet distance with no window.
    Blocks(Blocks),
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

    /// The curve's sketch, if the measure has a use for one.
    fn sketch(&self, _curve: Curve) -> Option<Sketch> {
        None
    }

    /// With [`Sketch::Runs`], a lower bound for one pair.
    fn bound_from_gaps(&self, _gaps: &Gaps) -> f64 {
        0.0
    }

    /// Whether the distance is a sum that the kernel estimates far sooner than it computes it, for
    /// this query. The features must then include the box.
    fn is_worth_estimating(&self, _query: &Features) -> bool {
        false
    }

    /// With [`Sketch::Blocks`], the root of the space's `proxy_above` this distance.
    fn chord(&self, _distance: f64) -> f64 {
        f64::INFINITY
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
