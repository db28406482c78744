//! The walk that attains the Fréchet distance, as a path that is straight between its points.

use super::balls::Balls;
use super::solve::PRECISION;
use super::walk::{Advance, Goal, Verdict, Walker};
use crate::curves::Curve;
use crate::geometry::Space;
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::threads::Stop;
use crate::track::Track;

/// One curve passes a vertex while the other is on a segment.
struct Crossing {
    /// Which curve, 0 or 1, passes the vertex.
    mover: usize,
    /// The segments of both curves afterwards.
    cell: [usize; 2],
    /// The least fraction of its segment at which the other curve may be.
    earliest: f64,
    /// The fraction at which it would be nearest.
    nearest: f64,
}

/// The path for a leash whose square is `squared`, in fractional numbers of fixes.
pub(super) fn find<G: Space, const TIMED: bool>(
    lines: &Polylines<G, TIMED>,
    a: Curve,
    b: Curve,
    squared: f64,
    stop: &Stop,
) -> Vec<[f64; 2]> {
    let tracks = [a, b].map(|curve| Track::of(lines, curve));
    let mut walker = Walker::<G, TIMED>::default();
    let mut leash = squared;
    loop {
        match walker.reset(&tracks[0], Goal::Whole).walk(
            &tracks[0],
            &tracks[1],
            &Balls::default(),
            leash,
            &mut { usize::MAX },
            stop,
        ) {
            Verdict::Open => break,
            Verdict::Blocked { until } => leash = until,
            Verdict::Undecided => return Vec::new(),
        }
    }

    let positions = [a, b].map(|curve| lines.positions(curve));
    let mut path = vec![[a, b].map(|curve| (curve.len - 1) as f64)];
    // Backwards, so that each point can move towards its nearest without passing the next.
    let mut next = (usize::MAX, 1.0);
    for Crossing { mover, cell, earliest, nearest } in
        crossings::<G, TIMED>(&tracks, walker.exits(), leash).into_iter().rev()
    {
        let limit = if next.0 == mover { next.1 } else { 1.0 };
        let fraction = nearest.greater(earliest).lesser(limit).greater(0.0);
        next = (mover, fraction);
        let mut point = [0, 1].map(|curve| positions[curve][cell[curve]].start);
        let segment = &positions[1 - mover][cell[1 - mover]];
        point[1 - mover] =
            segment.end.lesser(segment.start + fraction * (segment.end - segment.start));
        path.push(point);
    }
    path.push([0.0; 2]);
    path.reverse();
    path.dedup();
    path
}

fn crossings<G: Space, const TIMED: bool>(
    tracks: &[Track; 2],
    exits: impl Iterator<Item = usize>,
    leash: f64,
) -> Vec<Crossing> {
    let mut crossings: Vec<Crossing> = Vec::new();
    let (mut cell, mut advance) = ([0, 0], Advance::default());
    for (strip, exit) in exits.enumerate() {
        while cell != [strip, exit] {
            let mover = usize::from(cell[0] == strip);
            if crossings.last().is_some_and(|last| last.mover != mover) {
                advance = Advance::default();
            }
            cell[mover] += 1;
            let segment = tracks[1 - mover].fix::<Polylines<G, TIMED>>(cell[1 - mover]);
            let passed = Walker::<G, TIMED>::pass(
                &tracks[mover],
                cell[mover],
                segment,
                advance,
                leash * (1.0 + PRECISION),
            );
            advance = passed.unwrap_or(advance);
            let nearest = Polylines::<G, TIMED>::nearest(
                tracks[mover].fix::<Polylines<G, TIMED>>(cell[mover]),
                segment,
            );
            crossings.push(Crossing { mover, cell, earliest: advance.fraction, nearest });
        }
    }
    crossings
}
