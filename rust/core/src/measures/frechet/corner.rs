//! A lower bound from a corner of the free space that no walk can leave.
//!
//! Of any two vertices, one on each curve, one must be passed first, while the other walker is
//! still short of the second. So the lesser of their gaps to the other's beginning bounds the
//! distance, and likewise from the ends. For curves far apart, the best two nearly always give the
//! distance itself. All distances here are squared.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use crate::geometry::Space;
use crate::polyline::{Polylines, Segments};
use crate::simd::Real;
use crate::track::Track;

/// What it takes to leave a corner.
pub(super) struct Corner {
    /// A lower bound on the distance.
    pub bound: f64,
    /// The same for the discrete distance. It is higher if a segment dips nearer than its ends.
    pub discrete: f64,
}

/// A corner that holds every discrete walk on less than `leash`, if one is found.
pub(super) fn find<G: Space>(space: &G, tracks: [&Track; 2], leash: f64) -> Option<Corner> {
    close_in::<G, false>(space, tracks, leash).or_else(|| close_in::<G, true>(space, tracks, leash))
}

fn close_in<G: Space, const BACKWARDS: bool>(
    space: &G,
    [a, b]: [&Track; 2],
    leash: f64,
) -> Option<Corner> {
    let (mut a, mut b) = (Side::<G, BACKWARDS>::new(a), Side::new(b));
    a.advance(space, &b, leash);
    while b.advance(space, &a, leash) && a.advance(space, &b, leash) {}
    let discrete = a.nearest.lesser(b.nearest);
    discrete.is_finite().then(|| Corner { bound: a.gap_to(&b).lesser(b.gap_to(&a)), discrete })
}

/// The part of one curve that the corner spans. Vertices are counted from that corner.
struct Side<'t, G, const BACKWARDS: bool> {
    track: &'t Track,
    /// The first vertex that is not passed.
    next: usize,
    /// The other's vertex that let the last one pass.
    partner: usize,
    /// How many of the other's vertices the next has tried, and the nearest of them.
    tried: usize,
    nearest: f64,
    space: PhantomData<G>,
}

impl<'t, G: Space, const BACKWARDS: bool> Side<'t, G, BACKWARDS> {
    fn new(track: &'t Track) -> Self {
        Self { track, next: 1, partner: 0, tried: 0, nearest: f64::INFINITY, space: PhantomData }
    }

    #[inline(always)]
    fn vertex(&self, count: usize) -> &'t [f64] {
        let index = if BACKWARDS { self.track.len() - 1 - count } else { count };
        self.track.fix::<Polylines<G, false>>(index)
    }

    /// Passes each vertex that has a partner up to the other's next. Returns whether there was one.
    #[inline(always)]
    fn advance(&mut self, space: &G, other: &Self, leash: f64) -> bool {
        let (first, len) = (self.next, self.track.len());
        let partners = other.track.len().min(other.next + 1);
        loop {
            let (partner, mut next) = (other.vertex(self.partner), self.next);
            while next < len && space.proxy(self.vertex(next), partner) < leash {
                next += 1;
            }
            if next > self.next {
                (self.next, self.tried, self.nearest) = (next, 0, f64::INFINITY);
            }
            if next == len {
                break;
            }
            // The nearest partner tends to serve longest.
            let vertex = self.vertex(next);
            for count in std::mem::replace(&mut self.tried, partners)..partners {
                let gap = space.proxy(vertex, other.vertex(count));
                self.partner = select_unpredictable(gap < self.nearest, count, self.partner);
                self.nearest = self.nearest.lesser(gap);
            }
            if self.nearest >= leash {
                break;
            }
        }
        self.next > first
    }

    /// From the next vertex, if there is one, to the other curve as far as its next.
    fn gap_to(&self, other: &Self) -> f64 {
        if self.next == self.track.len() {
            return f64::INFINITY;
        }
        let (vertex, len) = (self.vertex(self.next), other.track.len());
        let segments =
            if BACKWARDS { len.saturating_sub(other.next + 1)..len } else { 0..other.next };
        let segments = other.track.between::<Polylines<G, false>>(segments);
        segments.map(|it| Polylines::<G, false>::gap(vertex, it)).fold(f64::INFINITY, f64::lesser)
    }
}
