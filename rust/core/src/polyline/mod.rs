//! Curves as chains of segments, for the measures that look between fixes.
//!
//! A [`Track`] has one record per vertex, which starts with the point and goes on to describe the
//! segment that leaves it. The last segment has no length: the object waits there.

mod chords;
mod farthest;
mod nearest;
mod pieces;
mod routes;

use crate::simd::Real;
use crate::track::{Fix, Layout, Track, broadcast};
pub(crate) use chords::Polylines;
pub(crate) use farthest::{REFINEMENT, farthest, farthest_landmark, largest_gap};
pub(crate) use nearest::{Chain, Nearest};
pub(crate) use routes::Routes;

/// The channels that say when a segment may be met: the earliest time at its vertex and the latest
/// plus the window, then the latter for the next vertex.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    opens: usize,
    closes: usize,
    next_closes: usize,
}

/// A layout whose records are segments.
pub(crate) trait Segments: Layout + Sized {
    const DIMS: usize;
    const TIMING: Option<Timing> = None;

    /// A squared distance from a vertex to a segment. Its least over a track is that to the curve.
    fn gap<V: Real>(vertex: &[V], segment: &[V]) -> V;

    /// [`Self::gap`] from each lane to segment number `index`.
    #[inline(always)]
    fn gaps<V: Real>(vertices: &Fix<V>, line: &Track<V::Element>, index: usize) -> V {
        Self::gap(vertices, &broadcast(vertices[0], line.fix::<Self>(index)))
    }

    /// Vertices `first`, `first + spacing` and so on, one per lane. Spare lanes repeat the last.
    #[inline(always)]
    fn gather<V: Real>(zero: V, track: &Track<V::Element>, first: usize, spacing: usize) -> Fix<V> {
        if spacing == 1 && first + V::LANES <= track.len() {
            // Offsets known to the compiler need no checks.
            let values = &track.values()[first * Self::CHANNELS..][..V::LANES * Self::CHANNELS];
            return Self::pick(
                zero,
                values,
                #[inline(always)]
                |lane| lane,
            );
        }
        Self::pick(
            zero,
            track.values(),
            #[inline(always)]
            |lane| (first + lane * spacing).min(track.len() - 1),
        )
    }

    /// Vertex number `index(lane)` of a track's `values` in each lane.
    #[inline(always)]
    fn pick<V: Real>(zero: V, values: &[V::Element], index: impl Fn(usize) -> usize) -> Fix<V> {
        let mut fix = [zero; _];
        let channels = Self::TIMING.map_or(Self::DIMS, |timing| timing.closes + 1);
        for (channel, lanes) in fix[..channels].iter_mut().enumerate() {
            *lanes = zero.gather(
                #[inline(always)]
                |lane| values[index(lane) * Self::CHANNELS + channel].into(),
            );
        }
        fix
    }
}
