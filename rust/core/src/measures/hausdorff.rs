//! The Hausdorff distance: the largest distance from a fix of either curve to the other's polyline.

use super::Measure;
use super::parts::proximity::{Link, Proximal, Proximity, excess};
use crate::Error;
use crate::bounds::{FeatureBounds, FeatureBox, Features};
use crate::curves::Curve;
use crate::geometry::{Geometry, Space, in_space};
use crate::polyline::{Chain, Segments, farthest, farthest_landmark};
use crate::simd::Real;
use crate::sweep::{extents, spare_error};
use crate::threads::Stop;

/// The Hausdorff distance, in the unit of the positions.
pub fn hausdorff(geometry: Geometry) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Proximal::boxed(Hausdorff(space)))
}

struct Hausdorff<G>(G);

impl<G: Space> Proximity for Hausdorff<G> {
    type Space = G;
    const NEEDS_RUNS: bool = false;

    fn space(&self) -> &G {
        &self.0
    }

    #[inline(always)]
    fn measure<S: Segments, V: Real>(
        &self,
        zero: V,
        [a, b]: [&Chain<V::Element>; 2],
        cutoff: f64,
        stop: &Stop,
    ) -> f64 {
        let (ceiling, mut squared) = (self.0.proxy_above(cutoff), 0.0);
        // The longer curve more often has the farthest fix.
        let [a, b] = if a.routes.len() < b.routes.len() { [b, a] } else { [a, b] };
        let orders = [(&a.routes, &b.routes), (&b.routes, &a.routes)];
        for (from, to) in orders {
            squared = farthest_landmark::<S, V>(zero, from, to, squared);
        }
        for (from, to) in orders {
            squared = farthest::<S, V>(zero, from, to, squared, ceiling, stop);
            if squared > ceiling {
                return f64::INFINITY;
            }
        }
        let (distance, [a, b]) = (self.0.distance_of(squared), [&a.routes, &b.routes]);
        let is_sure = !(V::IS_SINGLE && G::CURVED)
            || excess(distance, a.summary.greater(b.summary))
                <= spare_error(distance, extents(a, b));
        distance.only_if(is_sure)
    }

    fn explain(links: Vec<Link>) -> Vec<Link> {
        Vec::from_iter(links.into_iter().rev().max_by(|a, b| a.squared.total_cmp(&b.squared)))
    }
}

impl<G: Space> FeatureBounds for Hausdorff<G> {
    fn features(&self, curve: Curve) -> Features {
        Features::of(curve).with_box(curve).with_sag::<G>(curve)
    }

    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        region.rounded_down(query, region.side_gap(query))
    }
}
