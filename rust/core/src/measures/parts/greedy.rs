//! A greedy walk over the fixes, which confirms many a lower bound of either Fréchet distance.

use crate::geometry::Space;

/// Whether both reach their ends if the leader goes on whenever it can.
///
/// `may_step(waiting, from, to)` says whether one may take a step while the other waits at a fix.
/// If `together`, both may also step at once to wherever that allows.
#[inline(always)]
pub(crate) fn walks<G: Space>(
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
