//! The walk at equal times, which every window admits.
//!
//! It bounds each vertex's gap from above, in one cheap pass. Only where it is *taut*,
//! longer than the leash, can a vertex raise the lower bound, or a walk need to make a detour.
//! All distances here are squared.

use std::ops::Range;

use super::greedy::{Cursor, walk_until};
use crate::geometry::{MARGIN, Space};
use crate::pages;
use crate::polyline::{Polylines, REFINEMENT, Segments, largest_gap};
use crate::simd::{Double, Real};
use crate::threads::Stop;
use crate::track::Track;

/// A first pass over the taut crossings takes at most this many.
const FEW_TAUT: usize = 64;

/// Taut crossings this close share a detour.
const NEARBY: usize = 8;

/// A vertex that is this near any one point of a segment has a gap to it of at most `squared`.
/// Both are rounded by a share of the segment's length, so the gap can come out the larger.
#[inline(always)]
pub(super) fn surely_within(squared: f64, [a, b]: [&Track; 2]) -> f64 {
    const ROUNDING: f64 = 1e-14;
    squared * (1.0 - MARGIN) - ROUNDING * ROUNDING / MARGIN * a.longest_step.greater(b.longest_step)
}

/// One curve passes a vertex. Crossing number k leaves a cell (i, j) with i + j = k.
#[derive(Clone, Copy, Default)]
struct Crossing {
    squared: f64,
    /// Twice the i of the cell that it leaves, plus 1 if the curve that passes is the second.
    code: usize,
}

impl Crossing {
    /// Which curve, 0 or 1, passes a vertex.
    fn mover(self) -> usize {
        self.code % 2
    }

    /// The cell that it leaves, if this is crossing number `k`.
    #[inline(always)]
    fn cell(self, k: usize) -> [usize; 2] {
        [self.code / 2, k - self.code / 2]
    }

    /// The vertex, and the other curve's segment, if this is crossing number `k`.
    #[inline(always)]
    fn place(self, k: usize) -> (usize, usize) {
        let [i, j] = self.cell(k);
        if self.mover() == 0 { (i + 1, j) } else { (j + 1, i) }
    }

    /// Where the other curve then is on that segment.
    #[inline(always)]
    fn fraction<G: Space>(self, k: usize, tracks: [&Track; 2]) -> f64 {
        let (vertex, segment) = self.place(k);
        Polylines::<G, true>::fraction_at(
            Polylines::<G, true>::time(tracks[self.mover()].fix::<Polylines<G, true>>(vertex)),
            tracks[1 - self.mover()].fix::<Polylines<G, true>>(segment),
        )
    }
}

#[derive(Default)]
pub(super) struct Lockstep {
    crossings: Vec<Crossing>,
    longest: f64,
    /// The numbers of the taut ones.
    taut: Vec<usize>,
}

impl Lockstep {
    /// Walks two timed tracks.
    pub fn walk<G: Space>(&mut self, a: &Track, b: &Track) {
        let count = a.len() + b.len() - 2;
        pages::reserve(&mut self.crossings, count);
        self.crossings.resize(count, Crossing::default());
        let (mut ahead_of_a, mut ahead_of_b) =
            (a.fixes::<Polylines<G, true>>(), b.fixes::<Polylines<G, true>>());
        let (Some(mut first), Some(mut second)) = (ahead_of_a.next(), ahead_of_b.next()) else {
            return;
        };
        let (mut code, mut longest) = (0, 0.0);
        for crossing in &mut self.crossings {
            let pass = |vertex: &[f64], segment: &[f64], code: usize| {
                let fraction =
                    Polylines::<G, true>::fraction_at(Polylines::<G, true>::time(vertex), segment);
                Crossing {
                    squared: Polylines::<G, true>::squared_at(vertex, segment, fraction),
                    code,
                }
            };
            // A last segment never ends, so the mover has a next vertex.
            if Polylines::<G, true>::end_time(first) <= Polylines::<G, true>::end_time(second) {
                let Some(next) = ahead_of_a.next() else { break };
                first = next;
                (*crossing, code) = (pass(first, second, code), code + 2);
            } else {
                let Some(next) = ahead_of_b.next() else { break };
                second = next;
                *crossing = pass(second, first, code + 1);
            }
            longest = crossing.squared.greater(longest);
        }
        self.longest = longest;
    }

    /// The largest gap from a vertex of either track to the other, or `floor` if that is larger.
    /// Gives up on passing `ceiling`.
    ///
    /// The peak goes first, and usually leaves few others taut. If it leaves many, coarse passes
    /// go next, so that the largest gap is nearly known before most of them are seen.
    #[inline(always)]
    pub fn farthest<G: Space, V: Double>(
        &mut self,
        zero: V,
        tracks: [&Track; 2],
        mut floor: f64,
        ceiling: f64,
        stop: &Stop,
    ) -> f64 {
        self.taut.clear();
        let is_peak = |crossing: &Crossing| crossing.squared == self.longest;
        let mut slack = surely_within(floor, tracks);
        self.taut.extend(
            (self.longest > slack).then(|| self.crossings.iter().rposition(is_peak)).flatten(),
        );
        let (mut served, mut is_peak, mut spacing) = ([0; 2], true, 1);
        while !self.taut.is_empty() {
            let mut seen = [0; 2];
            for &k in self.taut.iter().step_by(spacing) {
                let crossing = self.crossings[k];
                let (mover, (vertex, segment)) = (crossing.mover(), crossing.place(k));
                if crossing.squared <= slack || vertex < seen[mover] {
                    continue;
                } else if floor > ceiling || stop.raised() {
                    return floor;
                }
                let first =
                    if is_peak { vertex.saturating_sub(V::LANES / 2).max(1) } else { vertex };
                let lanes = Polylines::<G, true>::gather(zero, tracks[mover], first, 1);
                let (line, served) = (tracks[1 - mover], &mut served[mover]);
                floor = largest_gap::<Polylines<G, true>, V>(
                    &lanes,
                    line,
                    served,
                    Some(segment),
                    floor,
                );
                (slack, seen[mover]) = (surely_within(floor, tracks), first + V::LANES);
            }
            if std::mem::take(&mut is_peak) {
                let numbered = self.crossings.iter().enumerate();
                self.taut.clear();
                self.taut.extend(numbered.filter(|(_, it)| it.squared > slack).map(|(k, _)| k));
                spacing = self.taut.len().div_ceil(FEW_TAUT);
            } else if spacing > 1 {
                spacing = spacing.div_ceil(REFINEMENT);
            } else {
                break;
            }
        }
        floor
    }

    /// The first and last cell of a place where the walk takes more than `leash`, and no greedy
    /// detour gets round. None if there is a walk on that leash.
    pub fn obstacle<G: Space>(
        &mut self,
        tracks: [&Track; 2],
        leash: f64,
    ) -> Option<Range<[usize; 2]>> {
        self.taut.retain(|&k| self.crossings[k].squared > leash);
        let vertex = |k: usize| {
            tracks[self.crossings[k].mover()]
                .fix::<Polylines<G, true>>(self.crossings[k].place(k).0)
        };
        // Building up a lead, or losing it, takes a window's time.
        let is_long_before = |earlier: usize, later: usize| {
            Polylines::<G, true>::closes_before(
                vertex(earlier),
                Polylines::<G, true>::time(vertex(later)),
            )
        };
        let (mut taut, mut rejoined) = (&self.taut[..], None);
        while let Some(&first) = taut.first() {
            let together = taut
                .windows(2)
                .take_while(|pair| pair[1] - pair[0] <= NEARBY || !is_long_before(pair[0], pair[1]))
                .count();
            let from = (rejoined.unwrap_or(0)..first)
                .rev()
                .find(|&k| is_long_before(k, first))
                .or(rejoined);
            let detour =
                |leader: usize| self.detour::<G>(tracks, leader, from, taut[together], leash);
            let Some(k) = detour(0).or_else(|| detour(1)) else {
                let last = taut[together];
                let mut end = self.crossings[last].cell(last);
                end[self.crossings[last].mover()] += 1;
                return Some(self.crossings[first].cell(first)..end);
            };
            (taut, rejoined) = (&taut[taut.partition_point(|&taut| taut <= k)..], Some(k));
        }
        None
    }

    /// Leaves the walk after crossing `from`, or at the start, and returns the crossing after
    /// `past` at which it is back.
    #[inline(always)]
    fn detour<G: Space>(
        &self,
        tracks: [&Track; 2],
        leader: usize,
        from: Option<usize>,
        past: usize,
        leash: f64,
    ) -> Option<usize> {
        let mut cursors = [Cursor::new(tracks[0], 0, 0.0), Cursor::new(tracks[1], 0, 0.0)];
        if let Some(k) = from {
            let crossing = self.crossings[k];
            let (mover, (vertex, segment)) = (crossing.mover(), crossing.place(k));
            cursors[mover].index = vertex;
            cursors[1 - mover] =
                Cursor::new(tracks[1 - mover], segment, crossing.fraction::<G>(k, tracks));
        }
        let (mut ahead, mut behind) = (cursors[leader], cursors[1 - leader]);
        if !walk_until::<G, true>(&mut ahead, &mut behind, leash, |a, b| a.index + b.index > past) {
            return None;
        }
        let (mut a, mut b) = if leader == 0 { (ahead, behind) } else { (behind, ahead) };
        // Now whoever is behind the walk goes first.
        loop {
            let k = a.index + b.index;
            let Some(&crossing) = self.crossings.get(k) else { return Some(k) };
            let (i, waiting) = (crossing.code / 2, if crossing.mover() == 0 { b } else { a });
            if i == a.index
                && crossing.squared <= leash
                && waiting.fraction <= crossing.fraction::<G>(k, tracks)
            {
                return Some(k);
            }
            let (late, early) =
                if a.index + crossing.mover() <= i { (&mut a, &mut b) } else { (&mut b, &mut a) };
            if !late.step::<G, true>(early, leash) && !early.step::<G, true>(late, leash) {
                return None;
            }
        }
    }
}
