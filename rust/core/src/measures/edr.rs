//! Edit distance on real sequences (Chen, Özsu and Oria, 2005): the number of insertions,
//! deletions and substitutions, where fixes within a tolerance are equal.

use super::parts::tolerance::Tolerance;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{FeatureBounds, FeatureBox, Features, Gaps, Runs};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, Space, in_space};
use crate::measures::parts::grid::{Grid, Swept};
use crate::simd::Real;
use crate::sweep::{Neighbours, Recurrence, State, Step};
use crate::threads::Stop;
use crate::track::{Layout, Track};

/// EDR, a count of edits.
pub fn edr(geometry: Geometry, tolerance: f64) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Swept::boxed(Edr(Tolerance::new(space, tolerance))))
}

struct Edr<G>(Tolerance<G>);

impl<G: Space> Layout for Edr<G> {
    const CHANNELS: usize = G::DIMS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        Tolerance::<G>::lay_out(curve, track);
    }
}

impl<G: Space> Recurrence for Edr<G> {
    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let one = a[0].splat(1.0);
        let aligned = from.diagonal[0] - one.or_zero(self.0.matches(a, b));
        [aligned.lesser(from.above[0]).lesser(from.left[0]) + one; 2]
    }
}

impl<G: Space> Grid for Edr<G> {
    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn explain(&self, path: &[Step], _: &Track, _: &Track, _: &Stop) -> Detail {
        Detail::Fixes(Step::aligned(path))
    }
}

impl<G: Space> FeatureBounds for Edr<G> {
    fn features(&self, curve: Curve) -> Features {
        Features::of(curve).with_box(curve)
    }

    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        if self.0.separates(query, region) {
            query.len().greater(region.shortest())
        } else {
            region.length_gap(query)
        }
    }

    fn runs(&self, curve: Curve) -> Option<Runs> {
        Some(Runs::of_fixes::<G>(curve))
    }

    fn bound_from_gaps(&self, gaps: &Gaps) -> f64 {
        let [n, m] = gaps.fixes();
        n.greater(m) - self.0.most_matches(gaps)
    }
}
