//! Under a window, the bound from the [corners](super::corner) about a place where a walk is stuck.
//!
//! A corner grows across the place, forwards and then backwards, and the leash is let out whenever
//! it cannot. All distances here are squared.

use std::marker::PhantomData;
use std::ops::Range;

use super::walk::SLACK;
use crate::geometry::Space;
use crate::polyline::{Polylines, Segments};
use crate::track::Track;

/// The bound from the corners between two cells, if it is above `floor`. Spends from `steps`.
pub(super) fn bound<G: Space>(
    tracks: [&Track; 2],
    cells: Range<[usize; 2]>,
    floor: f64,
    steps: &mut usize,
) -> Option<f64> {
    let forwards = Corner::<G, false> { tracks, cell: cells.start, space: PhantomData };
    let backwards = Corner::<G, true> { tracks, cell: cells.end, space: PhantomData };
    let is_higher = |edge: &Edge| edge.gap > floor * SLACK;
    let worst = Some(forwards.grow_to(cells.end, floor, steps)).filter(is_higher);
    let worst = worst.unwrap_or_else(|| backwards.grow_to(cells.start, floor, steps));
    (is_higher(&worst) && !worst.has_rival::<G>(tracks)).then_some(worst.gap)
}

/// One curve passes a vertex while the other is on a segment.
#[derive(Clone, Copy)]
struct Edge {
    gap: f64,
    mover: usize,
    vertex: usize,
    segment: usize,
}

impl Edge {
    const NONE: Self = Self { gap: f64::INFINITY, mover: 0, vertex: 0, segment: 0 };

    #[inline(always)]
    fn new<G: Space>(tracks: [&Track; 2], mover: usize, vertex: usize, segment: usize) -> Self {
        let gap = Polylines::<G, true>::gap(
            record::<G>(tracks[mover], vertex),
            record::<G>(tracks[1 - mover], segment),
        );
        Self { gap, mover, vertex, segment }
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if other.gap < self.gap { other } else { self }
    }

    /// Whether an edge that meets it has the same gap but for rounding. Only the sweep can tell
    /// which of their floats the distance is.
    fn has_rival<G: Space>(self, tracks: [&Track; 2]) -> bool {
        let Self { gap, mover, vertex, segment } = self;
        let ends = segment.max(1)..tracks[1 - mover].len().min(segment + 2);
        let meeting = |end: usize| {
            [
                (mover, vertex, end - 1),
                (mover, vertex, end),
                (1 - mover, end, vertex - 1),
                (1 - mover, end, vertex),
            ]
        };
        gap < f64::INFINITY
            && ends.flat_map(meeting).any(|(mover, vertex, segment)| {
                let other = Self::new::<G>(tracks, mover, vertex, segment).gap;
                other > gap && other <= gap * SLACK
            })
    }
}

/// The cells from the curves' starts to one `cell`, or from their ends.
struct Corner<'t, G, const BACKWARDS: bool> {
    tracks: [&'t Track; 2],
    cell: [usize; 2],
    space: PhantomData<G>,
}

impl<G: Space, const BACKWARDS: bool> Corner<'_, G, BACKWARDS> {
    /// Returns the worst edge that it had to cross, if that is above `floor`.
    fn grow_to(mut self, goal: [usize; 2], floor: f64, steps: &mut usize) -> Edge {
        let mut worst = Edge { gap: floor, ..Edge::NONE };
        let mut served = [self.cell[1], self.cell[0]];
        // The way out by each curve's next vertex, once that is known.
        let mut exits = [None; 2];
        let is_short = |cell: [usize; 2], curve: usize| {
            if BACKWARDS { cell[curve] > goal[curve] } else { cell[curve] < goal[curve] }
        };
        while let Some(first) = (0..2).find(|&curve| is_short(self.cell, curve))
            && *steps > 0
        {
            let mut best = Edge::NONE;
            for curve in [first, 1 - first] {
                let exit = exits[curve]
                    .unwrap_or_else(|| self.exit(curve, served[curve], worst.gap, steps));
                (exits[curve], best) = (Some(exit), best.lesser(exit));
                if best.gap <= worst.gap {
                    break;
                }
            }
            if best.gap == f64::INFINITY {
                return best;
            } else if best.gap > worst.gap {
                worst = best;
            }
            let (mover, other) = (best.mover, 1 - best.mover);
            self.cell[mover] = if BACKWARDS { self.cell[mover] - 1 } else { self.cell[mover] + 1 };
            (exits[mover], served[mover]) = (None, best.segment);
            if let (Some(exit), Some(vertex)) = (&mut exits[other], self.next_vertex(other)) {
                *exit = exit.lesser(Edge::new::<G>(self.tracks, other, vertex, self.cell[mover]));
            }
        }
        worst
    }

    #[inline(always)]
    fn next_vertex(&self, curve: usize) -> Option<usize> {
        let next = self.cell[curve] + usize::from(!BACKWARDS);
        (1..self.tracks[curve].len()).contains(&next).then_some(next)
    }

    /// The least edge by which `curve` leaves the corner, or any that is within `enough`.
    /// The segment that `served` last goes first.
    #[inline(always)]
    fn exit(&self, curve: usize, served: usize, enough: f64, steps: &mut usize) -> Edge {
        let Some(next) = self.next_vertex(curve) else { return Edge::NONE };
        let (vertex, line) = (record::<G>(self.tracks[curve], next), self.tracks[1 - curve]);
        let (mut least, mut index) =
            (Edge::new::<G>(self.tracks, curve, next, served), self.cell[1 - curve]);
        let is_out_of_reach = |segment: &[f64]| match BACKWARDS {
            false => Polylines::<G, true>::ends_before(segment, Polylines::<G, true>::time(vertex)),
            true => {
                Polylines::<G, true>::closes_before(vertex, Polylines::<G, true>::time(segment))
            }
        };
        while least.gap > enough && index < line.len() && !is_out_of_reach(record::<G>(line, index))
        {
            least = least.lesser(Edge::new::<G>(self.tracks, curve, next, index));
            index = if BACKWARDS { index + 1 } else { index.wrapping_sub(1) };
            *steps = steps.saturating_sub(1);
        }
        least
    }
}

#[inline(always)]
fn record<G: Space>(track: &Track, index: usize) -> &[f64] {
    track.fix::<Polylines<G, true>>(index)
}
