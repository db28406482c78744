//! Edit distance with real penalty (Chen and Ng, 2004): aligning two fixes costs their distance,
//! and skipping one costs its distance from a reference point.

use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{Bounds, FeatureBounds, FeatureBox, Features};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, Space, in_space};
use crate::measures::parts::grid::{Grid, LONGEST_SUM_IN_SINGLE, Swept};
use crate::simd::Real;
use crate::sweep::{Neighbours, Recurrence, State, Step};
use crate::threads::Stop;
use crate::track::{Layout, Track};

/// ERP, in the unit of the positions. `reference` is given as the positions are.
pub fn erp(geometry: Geometry, reference: &[f64]) -> Result<Box<dyn Measure>, Error> {
    let reference =
        geometry.locate(reference).ok_or(Error::Invalid("the reference must be one position"))?;
    in_space!(geometry, space => Swept::boxed(Erp { space, reference }))
}

struct Erp<G> {
    space: G,
    reference: [f64; 3],
}

impl<G: Space> Layout for Erp<G> {
    /// The point, then the cost of skipping it.
    const CHANNELS: usize = G::DIMS + 1;

    /// A copy of the first point, free to skip, gives the grid its border. The summary is the
    /// largest cost.
    fn lay_out(&self, curve: Curve, track: &mut Track) {
        track.push(curve.point::<G>(0));
        track.push(&[0.0]);
        for point in curve.points.chunks_exact(G::DIMS) {
            let skipping = self.space.distance(point, &self.reference);
            track.push(point);
            track.push(&[skipping]);
            track.summary = skipping.greater(track.summary);
        }
    }
}

impl<G: Space> Recurrence for Erp<G> {
    const DIMS: usize = G::DIMS;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let aligned = from.diagonal[0] + self.space.distance(a, b);
        [aligned.lesser(from.above[0] + a[G::DIMS]).lesser(from.left[0] + b[G::DIMS]); 2]
    }
}

impl<G: Space> Grid for Erp<G> {
    type Space = G;

    fn suits_single(&self, a: &Track, b: &Track) -> bool {
        a.len() + b.len() <= LONGEST_SUM_IN_SINGLE
            && a.summary + b.summary < G::LONGEST_IN_SINGLE.powi(2)
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(self)
    }

    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn explain(&self, path: &[Step], _: &Track, _: &Track, _: &Stop) -> Detail {
        Detail::Fixes(Step::aligned(path))
    }
}

impl<G: Space> FeatureBounds for Erp<G> {
    fn features(&self, curve: Curve) -> Features {
        let skipping_all = curve
            .points
            .chunks_exact(G::DIMS)
            .map(|point| self.space.distance(point, &self.reference))
            .sum();
        Features::of(curve).with_box(curve).with_sum(curve, &self.reference).with_size(skipping_all)
    }

    fn is_worth_estimating(&self, query: &Features) -> bool {
        2 * query.len() as usize <= LONGEST_SUM_IN_SINGLE
    }

    /// By the triangle inequality, no step changes the sum of the offsets from the reference, or
    /// the sum of their lengths, by more than it costs.
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        region.rounded_down(query, region.size_gap(query).greater(region.sum_gap(query)))
    }
}
