//! A walk that never goes back on a step. Where it gets through, it costs a third of a search.

use crate::geometry::Space;
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::track::Track;

/// Where one of the two walkers is.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    track: &'t Track,
    /// The number of its segment, and how far along that it is.
    pub index: usize,
    pub fraction: f64,
}

impl<'t> Cursor<'t> {
    pub fn new(track: &'t Track, index: usize, fraction: f64) -> Self {
        Self { track, index, fraction }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.index + 1 == self.track.len()
    }

    /// Passes its next vertex if the squared `leash` allows, drawing `other` along its segment as
    /// little as it can.
    #[inline(always)]
    pub fn step<G: Space, const TIMED: bool>(&mut self, other: &mut Self, leash: f64) -> bool {
        if self.is_done() {
            return false;
        }
        let vertex = self.track.fix::<Polylines<G, TIMED>>(self.index + 1);
        let segment = other.track.fix::<Polylines<G, TIMED>>(other.index);
        let clip = Polylines::<G, TIMED>::clip(vertex, segment);
        let mut fraction = if TIMED { other.fraction.greater(clip.from) } else { other.fraction };
        if !clip.exists {
            return false;
        }
        if Polylines::<G, TIMED>::squared_at(vertex, segment, fraction) > leash {
            let nearest = Polylines::<G, TIMED>::nearest(vertex, segment);
            if nearest < fraction
                || Polylines::<G, TIMED>::squared_at(vertex, segment, nearest) > leash
            {
                return false;
            }
            fraction = Polylines::<G, TIMED>::entry(vertex, segment, leash)
                .lesser(nearest)
                .greater(fraction);
        }
        (self.index, self.fraction, other.fraction) = (self.index + 1, 0.0, fraction);
        true
    }
}

/// Lets the leader go on whenever it can, and the follower when it must, until `is_there`. Returns
/// false if they get stuck first.
#[inline(always)]
pub(super) fn walk_until<'t, G: Space, const TIMED: bool>(
    leader: &mut Cursor<'t>,
    follower: &mut Cursor<'t>,
    leash: f64,
    mut is_there: impl FnMut(&Cursor, &Cursor) -> bool,
) -> bool {
    while !is_there(leader, follower) {
        if !leader.step::<G, TIMED>(follower, leash) && !follower.step::<G, TIMED>(leader, leash) {
            return false;
        }
    }
    true
}

/// Whether such a walk, with either in the lead, gets from the starts to the ends. The starts must
/// be within `leash`.
pub(super) fn gets_through<G: Space, const TIMED: bool>([a, b]: [&Track; 2], leash: f64) -> bool {
    [(a, b), (b, a)].into_iter().any(|(leader, follower)| {
        let (mut leader, mut follower) =
            (Cursor::new(leader, 0, 0.0), Cursor::new(follower, 0, 0.0));
        walk_until::<G, TIMED>(&mut leader, &mut follower, leash, |_, _| false);
        leader.is_done() && follower.is_done()
    })
}
