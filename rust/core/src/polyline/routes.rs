//! The shortest ways from fix to fix, exactly: straight lines, or on the sphere great circles.
//!
//! Seen from the centre of the Earth, a vertex is *beside* an arc if it lies between the two planes
//! that cross the arc squarely at its ends. Its distance is then that from the arc's own plane.
//! Otherwise an end is nearest, and each end is the start of some segment.

use super::{Polylines, Segments};
use crate::curves::Curve;
use crate::simd::Real;
use crate::space::sphere::{Arc, RADIUS};
use crate::space::{Space, difference, dot};
use crate::track::{Layout, Track};

/// The way in which the arc leaves its start, with a length of the radius times the arc's sine.
const HEADING: usize = 3;
/// One over the squared lengths of the heading and of the start.
const INVERSE: usize = 6;
/// The diameter times the arc's cotangent, over the length of the heading.
const REACH: usize = 7;
/// Square metres. A shorter heading is mostly rounding.
const NO_HEADING: f64 = 1e-12;

const SQUARED_RADIUS: f64 = RADIUS * RADIUS;

#[derive(Clone)]
pub(crate) struct Routes<G>(pub G);

impl<G: Space> Routes<G> {
    /// The fraction of the segment at which its gap from the vertex is attained.
    pub fn fraction(vertex: &[f64], segment: &[f64]) -> f64 {
        if !G::CURVED {
            return Polylines::<G, false>::nearest(vertex, segment);
        }
        let (squared, along, is_beside) = Self::beside(vertex, segment);
        let heading = dot::<G, f64>(&segment[HEADING..], &segment[HEADING..]).sqrt();
        let turn = (along / heading).atan2(RADIUS - squared / (2.0 * RADIUS));
        let whole = (2.0 * RADIUS).atan2(segment[REACH] * heading);
        if is_beside { (turn / whole).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The squared chord from the arc's start to the vertex, the product of that chord and the
    /// heading, and whether the vertex is beside the arc.
    #[inline(always)]
    fn beside<V: Real>(vertex: &[V], arc: &[V]) -> (V, V, V::Mask) {
        let offset = difference::<G, V>(vertex, arc);
        let (squared, along) =
            (dot::<G, V>(&offset, &offset), dot::<G, V>(&offset, &arc[HEADING..]));
        let is_after_start = along.splat(f64::MIN_POSITIVE).at_most(along);
        let is_before_end =
            (along * arc[REACH] + squared).at_most(along.splat(2.0 * SQUARED_RADIUS));
        (squared, along, is_after_start & is_before_end)
    }

    /// The channels from [`HEADING`] to [`REACH`].
    #[inline(always)]
    fn arc(start: &[f64], end: &[f64]) -> [f64; 5] {
        let step = difference::<G, f64>(end, start);
        let upward = dot::<G, f64>(&step, start) * SQUARED_RADIUS.recip();
        let mut heading = [0, 1, 2].map(|axis| step[axis] - upward * start[axis]);
        let cosine = 2.0 * SQUARED_RADIUS - dot::<G, f64>(&step, &step);
        if cosine < 0.0 && dot::<G, f64>(&heading, &heading) < 1e-6 {
            heading = Arc::between(start, end).heading.map(|coordinate| coordinate * 1e-3 / RADIUS);
        }
        let squared = dot::<G, f64>(&heading, &heading);
        if squared < NO_HEADING {
            return [0.0; 5];
        }
        let inverse = squared.recip();
        [heading[0], heading[1], heading[2], inverse * SQUARED_RADIUS.recip(), cosine * inverse]
    }
}

impl<G: Space> Layout for Routes<G> {
    const CHANNELS: usize = if G::CURVED { REACH + 1 } else { Polylines::<G, false>::CHANNELS };

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        if !G::CURVED {
            return Polylines::uncut(self.0.clone()).lay_out(curve, track);
        }
        let points = curve.points.as_chunks::<3>().0;
        for (fix, start) in points.iter().enumerate() {
            track.push(start);
            track.push(&Self::arc(start, points.get(fix + 1).unwrap_or(start)));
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
        let (to_start, _, is_beside) = Self::beside(vertex, segment);
        if !V::any(is_beside) {
            return to_start;
        }
        let (offset, heading) = (difference::<G, V>(vertex, segment), &segment[HEADING..]);
        let normal = [
            segment[1] * heading[2] - segment[2] * heading[1],
            segment[2] * heading[0] - segment[0] * heading[2],
            segment[0] * heading[1] - segment[1] * heading[0],
        ];
        let volume = dot::<G, V>(&offset, &normal);
        let squared_height = volume * volume * segment[INVERSE];
        let one = volume.splat(1.0);
        let cosine = (one - squared_height * SQUARED_RADIUS.recip()).greater(one.splat(0.0)).root();
        V::select(is_beside, squared_height * 2.0 / (one + cosine), to_start)
    }
}
