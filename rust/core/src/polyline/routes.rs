//! The shortest ways from fix to fix, exactly: straight lines, or on the sphere great circles.
//!
//! Seen from the centre of the Earth, a vertex is *beside* an arc if it lies between the two planes
//! that cross the arc squarely at its ends. Its distance is then that from the arc's own plane.
//! Otherwise an end is nearest, and each end is the start of some segment.

use super::{Polylines, Segments};
use crate::curves::Curve;
use crate::geometry::sphere::{self, QUARTER_TURN, SQUARED_RADIUS};
use crate::geometry::{Space, difference, dot};
use crate::simd::Real;
use crate::track::{Layout, Track};

/// The channels of an arc, after its start. First its [`sphere::heading`].
const HEADING: usize = 3;
/// One over the product of the squared lengths of the heading and of the start.
const INVERSE: usize = 6;
/// The diameter times the arc's cotangent, over the length of the heading.
const REACH: usize = 7;
/// Square metres. A shorter heading is mostly rounding.
const NO_HEADING: f64 = 1e-12;

#[derive(Clone)]
pub(crate) struct Routes<G>(pub G);

impl<G: Space> Routes<G> {
    /// The channels from [`HEADING`] to [`REACH`].
    #[inline(always)]
    fn arc(&self, start: &[f64], end: &[f64]) -> [f64; 5] {
        let heading = sphere::heading(start, end);
        let squared = dot::<G, f64>(&heading, &heading);
        if squared < NO_HEADING {
            return [0.0; 5];
        }
        let (inverse, cosine) = (squared.recip(), QUARTER_TURN - self.0.proxy(start, end));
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
            track.push(&self.arc(start, points.get(fix + 1).unwrap_or(start)));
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
        let (offset, heading) = (difference::<G, V>(vertex, segment), &segment[HEADING..]);
        let (to_start, along) = (dot::<G, V>(&offset, &offset), dot::<G, V>(&offset, heading));
        let is_beside = along.splat(f64::MIN_POSITIVE).at_most(along)
            & (along * segment[REACH] + to_start).at_most(along.splat(QUARTER_TURN));
        if !V::any(is_beside) {
            return to_start;
        }
        let normal = [
            segment[1] * heading[2] - segment[2] * heading[1],
            segment[2] * heading[0] - segment[0] * heading[2],
            segment[0] * heading[1] - segment[1] * heading[0],
        ];
        let volume = dot::<G, V>(&offset, &normal);
        let squared_height = volume * volume * segment[INVERSE];
        // The cosine from the parts within the plane: from the height, it would lose half its
        // digits a quarter turn away.
        let one = volume.splat(1.0);
        let towards_start = one - to_start * QUARTER_TURN.recip();
        let cosine = (towards_start * towards_start + along * along * segment[INVERSE]).root();
        V::select(is_beside, squared_height * 2.0 / (one + cosine), to_start)
    }
}
