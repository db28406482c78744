//! Tracks cut into short stretches, leaving out the steps on which they can meet nobody.

use std::ops::Range;

use super::tree::{Bounds, Leaf, Tree};
use super::{Movers, Rules};
use crate::Error;
use crate::curves::Curve;
use crate::geometry::motion::{bulge, point};
use crate::geometry::{MARGIN, Space};
use crate::simd::Real;
use crate::threads::Run;

/// Longer stretches make a smaller tree, and shorter ones fewer comparisons in vain.
const STEPS: Range<usize> = 8..32;
/// A stretch may end once it has come this many radii.
const REACH: f64 = 4.0;

/// Consecutive steps of a track. Each takes time, is no gap, and is fast enough.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub track: usize,
    pub first: usize,
    pub last: usize,
}

impl Stretch {
    /// The fixes of the stretch, as a curve of their own.
    #[inline]
    pub fn of<'a, G: Space>(self, movers: &Movers<'a>) -> Curve<'a> {
        movers.curves.get(self.track).part::<G>(self.first..self.last + 1)
    }
}

/// The stretches of every track, in order.
pub(super) fn cut_all<G: Space>(
    space: &G,
    movers: Movers,
    rules: &Rules,
    run: &mut Run,
) -> Result<Vec<Stretch>, Error> {
    const CELLS_PER_FIX: f64 = 10.0;
    let mut gaps = movers.gaps;
    let mut tracks = Vec::from_iter(
        movers
            .curves
            .iter()
            .map(|curve| (gaps.split_off(..curve.len).unwrap_or_default(), Vec::new())),
    );
    let (per_job, cells) =
        (tracks.len().div_ceil(64).max(1), CELLS_PER_FIX * movers.gaps.len() as f64);
    run.fill(&mut tracks, per_job, cells, |start, tracks, _| {
        for ((gaps, stretches), track) in tracks.iter_mut().zip(start..) {
            cut(space, (track, movers.curves.get(track)), gaps, rules, stretches);
        }
    })?;
    Ok(tracks.into_iter().flat_map(|track| track.1).collect())
}

fn cut<G: Space>(
    space: &G,
    (track, curve): (usize, Curve),
    gaps: &[bool],
    rules: &Rules,
    stretches: &mut Vec<Stretch>,
) {
    let counts = |to: usize| {
        let time = curve.times[to] - curve.times[to - 1];
        let length = || space.distance(curve.point::<G>(to - 1), curve.point::<G>(to));
        let least = rules.min_speed * time * (1.0 - MARGIN);
        time > 0.0 && !gaps[to] && (least == 0.0 || length() >= least)
    };
    let reach = (REACH * rules.radius).powi(2);
    let is_full = |first: usize, last: usize| {
        let come = || space.proxy(curve.point::<G>(first), curve.point::<G>(last));
        last - first >= STEPS.start && (last - first >= STEPS.end || come() > reach)
    };
    let mut first = 0;
    while first + 1 < curve.len {
        let mut last = first;
        while last + 1 < curve.len && !is_full(first, last) && counts(last + 1) {
            last += 1;
        }
        if last > first {
            stretches.push(Stretch { track, first, last });
        }
        first = last.max(first + 1);
    }
}

/// A tree of the stretches' boxes, each known by its place in `stretches`.
pub(super) fn index<G: Space>(
    stretches: &[Stretch],
    movers: Movers,
    radius: f64,
    run: &mut Run,
) -> Result<Tree, Error> {
    const STRETCHES_PER_JOB: usize = 1024;
    const CELLS_PER_STRETCH: f64 = 100.0;
    let mut leaves = vec![Leaf::default(); stretches.len()];
    let cells = CELLS_PER_STRETCH * stretches.len() as f64;
    run.fill(&mut leaves, STRETCHES_PER_JOB, cells, |start, leaves, _| {
        for (leaf, number) in leaves.iter_mut().zip(start..) {
            *leaf = (bounds::<G>(stretches[number].of::<G>(&movers), radius), number);
        }
    })?;
    Tree::new(leaves, run)
}

/// A box that holds the curve with half of `radius` to spare, so that those of near curves meet.
pub(super) fn bounds<G: Space>(curve: Curve, radius: f64) -> Bounds {
    let at = |fix: usize| Bounds::at(point::<G>(curve.point::<G>(fix)), curve.times[fix]);
    let (mut bounds, mut largest_bulge) = (at(0), 0.0);
    for fix in 1..curve.len {
        bounds = bounds.union(at(fix));
        largest_bulge =
            bulge::<G>(curve.point::<G>(fix - 1), curve.point::<G>(fix)).greater(largest_bulge);
    }
    bounds.widened((radius / 2.0 + largest_bulge) * (1.0 + MARGIN))
}
