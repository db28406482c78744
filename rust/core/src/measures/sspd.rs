//! The symmetrised segment-path distance (Besse, Guillouet, Loubes and Royer, 2016): the mean
//! distance from the fixes of one curve to the other's polyline, averaged over both directions.

use super::Measure;
use super::parts::proximity::{Link, Proximal, Proximity, excess};
use crate::Error;
use crate::bounds::{BUNDLE, FeatureBounds, FeatureBox, Features, Gaps, Grain, Runs};
use crate::curves::Curve;
use crate::geometry::{Geometry, MARGIN, Space, in_space};
use crate::polyline::{Chain, Nearest, Segments};
use crate::simd::Real;
use crate::sweep::{extents, spare_error};
use crate::threads::Stop;
use crate::track::Track;

/// SSPD, in the unit of the positions.
pub fn sspd(geometry: Geometry) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Proximal::boxed(Sspd(space)))
}

struct Sspd<G>(G);

impl<G: Space> Sspd<G> {
    /// The sum of the distances from `fixes` to `line`, or infinity once that passes `most`.
    #[inline(always)]
    fn sum<S: Segments, V: Real>(
        &self,
        zero: V,
        fixes: &Track<V::Element>,
        line: &Chain<V::Element>,
        most: f64,
        stop: &Stop,
    ) -> f64 {
        let (mut nearest, mut sum, mut excesses) = (Nearest::on(line), 0.0, zero);
        for first in (0..fixes.len()).step_by(V::LANES) {
            let mut vertices = S::gather(zero, fixes, first, 1);
            fixes.move_beside(&line.routes, &mut vertices[..G::DIMS]);
            let gaps = nearest.gaps::<G, S, V>(&vertices);
            let distances = self.0.distance_of(gaps);
            if V::IS_SINGLE && G::CURVED {
                excesses = excesses + excess(distances, line.routes.summary);
            }
            // One by one, so that the width of a vector cannot change the rounding.
            for lane in 0..V::LANES.min(fixes.len() - first) {
                sum += distances.lane(lane);
            }
            if sum > most || stop.raised() {
                return f64::INFINITY;
            }
        }
        let is_sure = !(V::IS_SINGLE && G::CURVED)
            || excesses.greatest() * V::LANES as f64
                <= spare_error(sum, fixes.len() as f64 * extents(fixes, &line.routes));
        sum.only_if(is_sure)
    }
}

impl<G: Space> Proximity for Sspd<G> {
    type Space = G;
    const NEEDS_RUNS: bool = true;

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
        let mut distance = 0.0;
        for (fixes, line) in [(&a.routes, b), (&b.routes, a)] {
            let weight = 2.0 * fixes.len() as f64;
            let most = (cutoff * (1.0 + MARGIN) - distance) * weight;
            distance += self.sum::<S, V>(zero, fixes, line, most, stop) / weight;
            if distance == f64::INFINITY {
                break;
            }
        }
        distance
    }

    fn explain(links: Vec<Link>) -> Vec<Link> {
        links
    }
}

impl<G: Space> FeatureBounds for Sspd<G> {
    fn features(&self, curve: Curve) -> Features {
        Features::of(curve)
            .with_ends(curve)
            .with_box(curve)
            .with_centroid(curve)
            .with_sag::<G>(curve)
    }

    /// A polyline lies in its box, and the mean distance to a box is at least the centroid's.
    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        let (from_query, to_query) = region.centroid_gaps(query);
        region.rounded_down(query, from_query.midpoint(to_query) - region.sag(query))
    }

    fn runs(&self, curve: Curve, grain: Grain) -> Option<Runs> {
        Some(Runs::of_segments::<G>(curve, grain))
    }

    fn bounds_from_gaps(&self, gaps: Gaps, _: f64) -> [f64; BUNDLE] {
        gaps.means().map(|both| 0.5 * both)
    }
}
