//! Upper bounds in linear time: couplings of the fixes that never look more than a step ahead.

use crate::geometry::Space;
use crate::simd::Real;

/// The sum of the distances between two curves' points, if they always take the step, of one or of
/// both, that leaves them nearest.
pub(crate) fn sum_of_nearest_steps<G: Space>(space: &G, a: &[f64], b: &[f64]) -> f64 {
    let between = |i: usize, j: usize| space.proxy(&a[i..][..G::DIMS], &b[j..][..G::DIMS]);
    let (mut i, mut j, step) = (0, 0, G::DIMS);
    let mut sum = space.distance_of(between(0, 0));
    while i + step < a.len() || j + step < b.len() {
        let (next_i, next_j) = ((i + step).min(a.len() - step), (j + step).min(b.len() - step));
        let mut least = between(next_i, next_j);
        if i < next_i && j < next_j {
            let (a_alone, b_alone) = (between(next_i, j), between(i, next_j));
            least = least.lesser(a_alone.lesser(b_alone));
            i += step * usize::from((least < b_alone) | (a_alone <= least));
            j += step * usize::from(least < a_alone);
        } else {
            (i, j) = (next_i, next_j);
        }
        sum += space.distance_of(least);
    }
    sum
}

/// Whether both reach their ends if a leader, first `a` and else `b`, goes on whenever it can.
///
/// `may_step(waiting, from, to)` says whether one may take a step while the other waits at a fix.
/// If `together`, both may also step at once to wherever that allows.
#[inline(always)]
pub(crate) fn lead_and_follow<G: Space>(
    a: &[f64],
    b: &[f64],
    together: bool,
    may_step: impl Fn(&[f64], &[f64], &[f64]) -> bool + Copy,
) -> bool {
    lead::<G>(a, b, together, may_step) || lead::<G>(b, a, together, may_step)
}

#[inline(always)]
fn lead<G: Space>(
    leader: &[f64],
    follower: &[f64],
    together: bool,
    may_step: impl Fn(&[f64], &[f64], &[f64]) -> bool,
) -> bool {
    let (mut here, mut there) = (&leader[..G::DIMS], &follower[..G::DIMS]);
    let mut ahead = follower[G::DIMS..].chunks_exact(G::DIMS);
    for next in leader[G::DIMS..].chunks_exact(G::DIMS) {
        while !may_step(there, here, next) {
            match ahead.next() {
                Some(further)
                    if may_step(here, there, further)
                        || (together && may_step(further, here, next)) =>
                {
                    there = further
                }
                _ => return false,
            }
        }
        here = next;
    }
    ahead.all(|further| may_step(here, std::mem::replace(&mut there, further), further))
}
