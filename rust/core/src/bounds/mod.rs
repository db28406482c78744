//! Bounds on distances. Measures offer them, and searches use them to pass over curves.
//!
//! [`Features`] are a few numbers, which an index compares for whole groups of curves. *Sketches*,
//! which are [`Runs`] or [`Blocks`], hold more of a curve, and are dearer and tighter.

mod coupling;
mod feature_box;
mod features;
mod frame;
mod free_space;
mod gaps;
mod runs;

use crate::curves::Curve;
use crate::threads::Stop;
pub(crate) use coupling::{lead_and_follow, sum_of_nearest_steps};
pub(crate) use feature_box::FeatureBox;
pub(crate) use features::{FIRST_TIME_AXIS, Features};
pub(crate) use free_space::{Blocks, FreeSpace};
pub(crate) use gaps::{GapTable, Gaps};
pub(crate) use runs::{BUNDLE, Bundle, Grain, Runs};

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

    /// The curve's runs, if the measure has a use for them.
    fn runs(&self, _curve: Curve, _grain: Grain) -> Option<Runs> {
        None
    }

    /// From those, a lower bound for each lane. Those above `limit` need not be tight.
    fn bounds_from_gaps(&self, _gaps: Gaps, _limit: f64) -> [f64; BUNDLE] {
        [0.0; BUNDLE]
    }

    /// Whether the distance is a sum that the kernel estimates far sooner than it computes it, for
    /// this query. The features must then include the box.
    fn is_worth_estimating(&self, _query: &Features) -> bool {
        false
    }

    /// The curve's blocks, if this is a Fréchet distance with no window.
    fn blocks(&self, _curve: Curve) -> Option<Blocks> {
        None
    }

    /// For those, the root of the space's `proxy_above` this distance.
    fn chord(&self, _distance: f64) -> f64 {
        f64::INFINITY
    }
}

/// Bounds from how many tokens two curves have, and how many of one's the other seeks.
pub trait TokenBounds: Sync {
    /// Appends the curve's tokens.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop);

    /// Appends the tokens that count as shared with a query, which may be more than its own.
    /// Returns the number of its own.
    fn sought(&self, query: Curve, tokens: &mut Vec<u64>, stop: &Stop) -> usize {
        self.tokens(query, tokens, stop);
        tokens.len()
    }

    /// At most the kernel's float. It never rises with `shared`. With nothing shared it never falls
    /// with the sizes.
    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64;
}
