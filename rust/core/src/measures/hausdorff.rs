//! The Hausdorff distance: the largest distance from a fix of either curve to the other's polyline.

use std::marker::PhantomData;

use super::Measure;
use super::proximity::{Lines, Pair, Proximal, Proximity};
use crate::Error;
use crate::curves::Curve;
use crate::search::{Outline, Outlines, Region};
use crate::simd::vectorize;
use crate::space::{Geometry, Space, in_space};

/// The Hausdorff distance, in the unit of the positions.
pub fn hausdorff(geometry: Geometry) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Proximal::boxed(Hausdorff(PhantomData), space))
}

struct Hausdorff<G>(PhantomData<G>);

impl<G: Space> Proximity<G> for Hausdorff<G> {
    fn measure(pair: &Pair<G>, cutoff: f64) -> Result<f64, Lines<G>> {
        let ceiling = pair.lines.ceiling(cutoff, pair.sag());
        let mut squared = 0.0;
        for from in [0, 1] {
            let (fixes, line) = pair.direction(from);
            squared = vectorize!(pair.level, zero => Lines::<G>::farthest(zero, fixes, line, squared, ceiling, pair.stop));
            if squared > ceiling {
                return Ok(f64::INFINITY);
            }
        }
        pair.lines
            .finer_for_chord(squared, pair.sag())
            .map_or(Ok(pair.lines.space.distance_of(squared)), Err)
    }

    fn explain(pair: &Pair<G>) -> Vec<[f64; 2]> {
        let farthest = pair.nearest_points().into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
        farthest.into_iter().map(|(_, point)| point).collect()
    }
}

impl<G: Space> Outlines for Hausdorff<G> {
    fn outline(&self, curve: Curve) -> Outline {
        Outline::of(curve).with_box(curve).with_sag::<G>(curve)
    }

    fn lower_bound(&self, query: &Outline, region: &Region) -> f64 {
        region.rounded_down(query, region.side_gap(query))
    }
}
