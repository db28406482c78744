//! The first and cheapest bound: the distance between the starts, or between the ends.

use crate::bounds::lead_and_follow;
use crate::curves::Curve;
use crate::geometry::{Space, sphere};
use crate::simd::Real;

/// The proxy of that distance.
#[inline]
pub(super) fn bound<G: Space>(space: &G, a: Curve, b: Curve) -> f64 {
    let between = |i: usize, j: usize| space.proxy(a.point::<G>(i), b.point::<G>(j));
    between(0, 0).greater(between(a.len - 1, b.len - 1))
}

/// Whether a walk over the fixes, with no regard to time, attains the `bound`. `is_uncut` says that
/// no segment is so long that it needs cutting into pieces.
pub(super) fn is_attained<G: Space>(
    space: &G,
    a: Curve,
    b: Curve,
    bound: f64,
    is_uncut: bool,
) -> bool {
    if G::CURVED && bound > sphere::QUARTER_TURN {
        lead_and_follow::<G>(
            a.points,
            b.points,
            false,
            #[inline(always)]
            |waiting, from, to| {
                let own = space.proxy(from, to);
                sphere::farthest_on_arc(space.proxy(waiting, from), space.proxy(waiting, to), own)
                    <= bound
            },
        )
    } else {
        // Two who travel long arcs side by side are farthest apart half-way, so only over short
        // ones may they step together.
        lead_and_follow::<G>(a.points, b.points, is_uncut, |waiting, _, to| {
            space.proxy(waiting, to) <= bound
        })
    }
}
