//! What EDR and LCSS share: two fixes match if they are at most a tolerance apart.

use crate::curves::Curve;
use crate::geometry::{MARGIN, Space};
use crate::simd::Real;
use crate::sweep::DOUBTFUL;
use crate::track::Track;

/// What a match adds to a count if single precision leaves it in doubt. So a whole count is exact:
/// no path does better even with every doubtful match, and one does as well without any.
const DOUBT: f64 = 1.0 / 2048.0;

pub(crate) struct Tolerance<G> {
    space: G,
    proxy: f64,
    /// The straight line that the tolerance amounts to.
    pub chord: f64,
}

impl<G: Space> Tolerance<G> {
    pub fn new(space: G, distance: f64) -> Self {
        let proxy = space.proxy_at_most(distance);
        Self { space, proxy, chord: proxy.sqrt() }
    }

    /// A copy of the first point gives the grid its border.
    pub fn lay_out(curve: Curve, track: &mut Track) {
        track.push(curve.point::<G>(0));
        track.push(curve.points);
        track.find_box::<G>();
    }

    /// Where the fixes match, and the cost `before` a match with its doubt added.
    #[inline(always)]
    pub fn matches<V: Real>(&self, a: &[V], b: &[V], before: V) -> (V::Mask, V) {
        let proxy = self.space.proxy(a, b);
        if !V::IS_SINGLE {
            return (proxy.at_most(proxy.splat(self.proxy)), before);
        }
        let is_in_doubt = a[DOUBTFUL[0]].at_most(proxy);
        (proxy.at_most(a[DOUBTFUL[1]]), V::select(is_in_doubt, before + proxy.splat(DOUBT), before))
    }

    /// Whether single precision holds every count with all its doubts.
    pub fn suits_single(a: &Track, b: &Track) -> bool {
        (a.len() + b.len()) as f64 * DOUBT < 2.0
    }

    /// Whether their boxes are too far apart for any match.
    pub fn rules_out(&self, a: &Track, b: &Track) -> bool {
        a.bounds
            .zip(b.bounds)
            .is_some_and(|(a, b)| a.squared_gaps(&b).0 * (1.0 - MARGIN) > self.proxy)
    }
}
