//! What EDR and LCSS share: two fixes match if they are at most a tolerance apart.

use crate::bounds::{FeatureBox, Features, Gaps};
use crate::curves::Curve;
use crate::geometry::Space;
use crate::simd::Real;
use crate::track::Track;

pub(crate) struct Tolerance<G> {
    space: G,
    distance: f64,
    proxy: f64,
}

impl<G: Space> Tolerance<G> {
    pub fn new(space: G, distance: f64) -> Self {
        Self { proxy: space.proxy_at_most(distance), space, distance }
    }

    /// A dummy fix comes first, to give the grid its border.
    pub fn lay_out(curve: Curve, track: &mut Track) {
        track.push(&[0.0; 3][..G::DIMS]);
        track.push(curve.points);
    }

    #[inline(always)]
    pub fn matches<V: Real>(&self, a: &[V], b: &[V]) -> V::Mask {
        self.space.proxy(a, b).at_most(a[0].splat(self.proxy))
    }

    /// At least the number of pairs in any matching of two curves' fixes.
    pub fn most_matches(&self, gaps: &Gaps) -> f64 {
        let [first, second] = gaps.fixes_within(self.distance);
        first.lesser(second)
    }

    /// Whether no fix of the query matches any fix of the region.
    pub fn separates(&self, query: &Features, region: &FeatureBox) -> bool {
        region.rounded_down(query, region.box_gap(query)) > self.distance
    }
}
