//! When two stretches are within a radius of each other, and where they are closest.
//!
//! Their two lists of times cut time into pieces. On the plane the offset between the movers is
//! linear on each piece, so one quadratic answers everything. On the sphere it is nearly so, and a
//! piece is halved wherever the difference could matter.

use crate::curves::Curve;
use crate::geometry::motion::{Drift, Point, bulge, partway, point, squared};
use crate::geometry::{Space, difference, each_axis};
use crate::simd::Real;

/// Metres. A piece whose offset strays less than this from a line is taken as linear.
const STRAIGHT: f64 = 1e-3;

/// A moment, and the squared straight line between the movers then.
#[derive(Clone, Copy, Debug)]
pub(super) struct Closest {
    pub time: f64,
    pub proxy: f64,
    /// Halfway along that line.
    pub middle: Point,
}

/// One step of each mover.
#[derive(Clone, Copy)]
struct Steps<'a> {
    curves: &'a [Curve<'a>; 2],
    from: [usize; 2],
}

impl Steps<'_> {
    #[inline(always)]
    fn span(self, side: usize) -> (f64, f64) {
        let times = self.curves[side].times;
        (times[self.from[side]], times[self.from[side] + 1])
    }

    #[inline(always)]
    fn ends<G: Space>(&self, side: usize) -> (&[f64], &[f64]) {
        let (curve, from) = (self.curves[side], self.from[side]);
        (curve.point::<G>(from), curve.point::<G>(from + 1))
    }

    #[inline(always)]
    fn position<G: Space>(self, side: usize, time: f64) -> Point {
        let ((start, end), (from, to)) = (self.span(side), self.ends::<G>(side));
        if time == end {
            return point::<G>(to);
        }
        partway::<G>(from, to, (time - start) / (end - start))
    }

    #[inline(always)]
    fn moment<G: Space>(self, time: f64) -> Moment {
        let (a, b) = (self.position::<G>(0, time), self.position::<G>(1, time));
        Moment { time, offset: difference::<G, f64>(&a, &b) }
    }

    /// At least how far the offset strays from a line over so much time.
    #[inline(always)]
    fn slack<G: Space>(self, time: f64) -> f64 {
        let of = |side: usize| {
            let ((start, end), (from, to)) = (self.span(side), self.ends::<G>(side));
            bulge::<G>(from, to) * (time / (end - start)).powi(2)
        };
        if G::CURVED { of(0) + of(1) } else { 0.0 }
    }
}

#[derive(Clone, Copy)]
struct Moment {
    time: f64,
    offset: Point,
}

/// A time during which neither mover has a fix.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    steps: Steps<'a>,
    start: Moment,
    end: Moment,
    slack: f64,
}

/// Calls `visit`, in order, on the whole pieces that cover some of the time that two stretches share.
#[inline(always)]
pub(super) fn for_each_piece<G: Space>(
    curves: &[Curve; 2],
    [first, last]: [f64; 2],
    mut visit: impl FnMut(&Piece),
) {
    let step_at =
        |curve: Curve| curve.times[1..curve.len - 1].iter().filter(|&&time| time <= first).count();
    let mut steps = Steps { curves, from: curves.map(step_at) };
    let mut start = steps.moment::<G>(steps.span(0).0.greater(steps.span(1).0));
    loop {
        let ends = [steps.span(0).1, steps.span(1).1];
        let end = steps.moment::<G>(ends[0].lesser(ends[1]));
        visit(&Piece { steps, start, end, slack: steps.slack::<G>(end.time - start.time) });
        if end.time >= last {
            return;
        }
        steps.from = [
            steps.from[0] + usize::from(ends[0] == end.time),
            steps.from[1] + usize::from(ends[1] == end.time),
        ];
        start = end;
    }
}

impl Piece<'_> {
    /// Whether the two are at the very same position throughout.
    pub fn coincides(&self) -> bool {
        self.start.offset == [0.0; 3] && self.end.offset == [0.0; 3]
    }

    #[inline(always)]
    fn drift(&self) -> Drift {
        Drift { from: self.start.offset, to: self.end.offset }
    }

    /// Whether the offset is surely longer than the root of `proxy` throughout.
    #[inline(always)]
    pub fn stays_beyond<G: Space>(&self, proxy: f64) -> bool {
        self.drift().nearest::<G>().0
            > if G::CURVED { (proxy.sqrt() + self.slack).powi(2) } else { proxy }
    }

    /// Calls `found` on intervals, in order, which make up the time when the movers are in `reach`.
    #[inline]
    pub fn within<G: Space>(&self, reach: f64, found: &mut impl FnMut(&Piece, f64, f64)) {
        let farthest = || squared::<G>(&self.start.offset).greater(squared::<G>(&self.end.offset));
        if self.is_bent::<G>() && (farthest().sqrt() + self.slack).powi(2) > reach {
            let near = self.halves::<G>().into_iter().filter(|half| !half.stays_beyond::<G>(reach));
            near.for_each(|half| half.within::<G>(reach, found));
        } else if let Some((enters, leaves)) = self.drift().within::<G>(reach) {
            found(self, self.time_at(enters), self.time_at(leaves));
        }
    }

    /// Replaces `best` if the movers come closer on this piece.
    #[inline]
    pub fn improve<G: Space>(&self, best: &mut Closest) {
        if self.stays_beyond::<G>(best.proxy) {
            return;
        }
        let (proxy, fraction) = self.drift().nearest::<G>();
        let time = self.time_at(fraction);
        let [a, b] = [self.steps.position::<G>(0, time), self.steps.position::<G>(1, time)];
        let proxy =
            if self.is_bent::<G>() { squared::<G>(&difference::<G, f64>(&a, &b)) } else { proxy };
        if proxy < best.proxy {
            *best = Closest { time, proxy, middle: each_axis(|axis| a[axis].midpoint(b[axis])) };
        }
        if self.is_bent::<G>() {
            self.halves::<G>().iter().for_each(|half| half.improve::<G>(best));
        }
    }

    #[inline(always)]
    fn is_bent<G: Space>(&self) -> bool {
        // A piece of a tick or two cannot be halved.
        G::CURVED && self.slack > STRAIGHT && {
            let middle = self.time_at(0.5);
            self.start.time < middle && middle < self.end.time
        }
    }

    fn halves<G: Space>(&self) -> [Self; 2] {
        let (middle, slack) = (self.steps.moment::<G>(self.time_at(0.5)), self.slack / 4.0);
        [Self { end: middle, slack, ..*self }, Self { start: middle, slack, ..*self }]
    }

    #[inline(always)]
    fn time_at(&self, fraction: f64) -> f64 {
        let (start, end) = (self.start.time, self.end.time);
        if fraction >= 1.0 { end } else { (start + (end - start) * fraction).lesser(end) }
    }
}
