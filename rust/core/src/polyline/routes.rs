//! The shortest ways from fix to fix, exactly: straight lines, or on the sphere great circles.

use super::{Polylines, Segments};
use crate::curves::Curve;
use crate::geometry::{Space, sphere};
use crate::simd::Real;
use crate::track::{Layout, Track};

#[derive(Clone)]
pub(crate) struct Routes<G>(pub G);

impl<G: Space> Layout for Routes<G> {
    const CHANNELS: usize =
        if G::CURVED { sphere::ARC_CHANNELS } else { Polylines::<G, false>::CHANNELS };

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        if !G::CURVED {
            return Polylines::uncut(self.0.clone()).lay_out(curve, track);
        }
        let points = curve.points.as_chunks::<3>().0;
        for (fix, start) in points.iter().enumerate() {
            track.push(&sphere::arc(start, points.get(fix + 1).unwrap_or(start)));
        }
    }
}

impl<G: Space> Segments for Routes<G> {
    const DIMS: usize = G::DIMS;

    #[inline(always)]
    fn gap<V: Real>(vertex: &[V], segment: &[V]) -> V {
        if !G::CURVED {
            return Polylines::<G, false>::gap(vertex, segment);
        }
        sphere::gap_to_arc(vertex, segment)
    }
}
