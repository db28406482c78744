//! The symmetrised segment-path distance (Besse, Guillouet, Loubes and Royer, 2016): the mean
//! distance from the fixes of one curve to the other's polyline, averaged over both directions.

use std::marker::PhantomData;

use super::Measure;
use super::proximity::{Lines, Pair, Proximal, Proximity};
use crate::Error;
use crate::curves::Curve;
use crate::search::{Outline, Outlines, Region};
use crate::simd::Real;
use crate::space::{Geometry, Space, in_space, sphere};

/// SSPD, in the unit of the positions.
pub fn sspd(geometry: Geometry) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Proximal::boxed(Sspd(PhantomData), space))
}

struct Sspd<G>(PhantomData<G>);

impl<G: Space> Proximity<G> for Sspd<G> {
    fn measure(pair: &Pair<G>, cutoff: f64) -> Result<f64, Lines<G>> {
        let space = &pair.lines.space;
        let (mut distance, mut nearest, mut farthest) = (0.0, f64::INFINITY, 0.0);
        // Finer lines would move no distance by as much as this margin.
        let too_far = cutoff * 1.02 + 2.0 * pair.sag();
        for from in [0, 1] {
            let (mut sum, weight) = (0.0, 2.0 * pair.direction(from).0.len as f64);
            let most = (too_far - distance) * weight;
            pair.for_each_nearest(from, |squared, _| {
                sum += space.distance_of(squared);
                (nearest, farthest) = (squared.lesser(nearest), squared.greater(farthest));
                sum <= most
            });
            if sum > most {
                return Ok(f64::INFINITY);
            }
            distance += sum / weight;
        }
        // Sag lengthens the shortest distance most, and shortens the longest most in proportion.
        let error = |sag: f64| {
            let (measured, longest) =
                (space.distance_of(farthest), sphere::true_arcs(farthest.sqrt(), sag).1);
            let too_long = if nearest > sag * sag { sag * sag / nearest.sqrt() } else { sag };
            if measured > 0.0 { too_long + distance * (longest / measured - 1.0) } else { too_long }
        };
        pair.lines.finer(distance, pair.sag(), error).map_or(Ok(distance), Err)
    }

    fn explain(pair: &Pair<G>) -> Vec<[f64; 2]> {
        pair.nearest_points().into_iter().map(|(_, point)| point).collect()
    }
}

impl<G: Space> Outlines for Sspd<G> {
    fn outline(&self, curve: Curve) -> Outline {
        Outline::of(curve).with_box(curve).with_centroid(curve).with_sag::<G>(curve)
    }

    /// A polyline lies in its box, and the mean distance to a box is at least the centroid's.
    fn lower_bound(&self, query: &Outline, region: &Region) -> f64 {
        let (from_query, to_query) = region.centroid_gaps(query);
        region.rounded_down(query, from_query.midpoint(to_query) - region.sag(query))
    }
}
