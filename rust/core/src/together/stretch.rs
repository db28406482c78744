//! Tracks cut into short stretches, leaving out the steps on which they can meet nobody.

use std::ops::Range;

use super::tree::{Bounds, Leaf, Tree};
use super::{Movers, Rules};
use crate::Error;
use crate::curves::Curve;
use crate::geometry::motion::{Drift, Point, bulge, point, squared};
use crate::geometry::{MARGIN, Space, difference, each_axis};
use crate::simd::Real;
use crate::threads::Run;

/// Longer stretches make a smaller tree, and shorter ones fewer comparisons in vain.
const STEPS: Range<usize> = 8..32;
/// A stretch may end once it has come this many radii.
const REACH: f64 = 4.0;

/// Consecutive steps of a track. Each takes time, is no gap, and is fast enough.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub track: usize,
    pub first: usize,
    pub last: usize,
}

impl Stretch {
    /// The fixes of the stretch, as a curve of their own.
    #[inline(always)]
    pub fn of<'a, G: Space>(self, movers: &Movers<'a>) -> Curve<'a> {
        movers.curves.get(self.track).part::<G>(self.first..self.last + 1)
    }
}

/// A stretch as if it were one straight step at constant speed, and how far it strays from that.
///
/// Most movers whose boxes meet are never near at one time, which this shows without their fixes.
#[derive(Clone, Copy, Default)]
pub(super) struct Course {
    pub stretch: Stretch,
    span: [f64; 2],
    start: Point,
    velocity: Point,
    stray: f64,
}

impl Course {
    pub fn of<G: Space>(stretch: Stretch, movers: &Movers) -> Self {
        let curve = stretch.of::<G>(movers);
        let (start, end) = (point::<G>(curve.point::<G>(0)), curve.point::<G>(curve.len - 1));
        let (span, step) =
            ([curve.times[0], curve.times[curve.len - 1]], difference::<G, f64>(end, &start));
        let velocity = each_axis(|axis| step[axis] / (span[1] - span[0]));
        let course = Self { stretch, span, start, velocity, stray: 0.0 };
        let off = |fix: usize| {
            squared::<G>(&difference::<G, f64>(curve.point::<G>(fix), &course.at(curve.times[fix])))
        };
        let farthest = (1..curve.len).map(off).fold(0.0, Real::greater).sqrt();
        let rounding = MARGIN * (squared::<G>(&start) + squared::<G>(&step)).sqrt();
        Self { stray: (farthest + largest_bulge::<G>(curve)) * (1.0 + MARGIN) + rounding, ..course }
    }

    #[inline(always)]
    fn at(&self, time: f64) -> Point {
        each_axis(|axis| self.start[axis] + self.velocity[axis] * (time - self.span[0]))
    }

    /// The part of their shared time outside which the two are surely over `radius` apart.
    #[inline(always)]
    pub fn chance<G: Space>(&self, other: &Self, radius: f64) -> Option<[f64; 2]> {
        let (first, last) =
            (self.span[0].greater(other.span[0]), self.span[1].lesser(other.span[1]));
        if first > last {
            return None;
        }
        let offset = |time: f64| difference::<G, f64>(&self.at(time), &other.at(time));
        let reach = radius * (1.0 + MARGIN) + self.stray + other.stray;
        let (from, to) =
            Drift { from: offset(first), to: offset(last) }.within::<G>(reach * reach)?;
        let time = |fraction: f64| first + fraction * (last - first);
        Some([time(from).next_down().greater(first).lesser(last), time(to).next_up().lesser(last)])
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

/// A tree of the stretches' boxes, and their courses in its order.
pub(super) fn index<G: Space>(
    stretches: &[Stretch],
    movers: Movers,
    radius: f64,
    run: &mut Run,
) -> Result<(Tree, Vec<Course>), Error> {
    let mut leaves = tabulate(stretches.len(), run, |number| -> Leaf {
        (bounds::<G>(stretches[number].of::<G>(&movers), radius), number)
    })?;
    let tree = Tree::new(&mut leaves, run)?;
    let order = Vec::from_iter(leaves.iter().map(|leaf| leaf.1));
    drop(leaves);
    let course = |place: usize| Course::of::<G>(stretches[order[place]], &movers);
    Ok((tree, tabulate(order.len(), run, course)?))
}

/// Something about each of `count` stretches, on all threads.
fn tabulate<T: Clone + Default + Send>(
    count: usize,
    run: &mut Run,
    value: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, Error> {
    const STRETCHES_PER_JOB: usize = 1024;
    const CELLS_PER_STRETCH: f64 = 100.0;
    let mut values = vec![T::default(); count];
    run.fill(
        &mut values,
        STRETCHES_PER_JOB,
        CELLS_PER_STRETCH * count as f64,
        |start, part, _| {
            part.iter_mut().zip(start..).for_each(|(slot, number)| *slot = value(number));
        },
    )?;
    Ok(values)
}

/// A box that holds the curve with half of `radius` to spare, so that those of near curves meet.
pub(super) fn bounds<G: Space>(curve: Curve, radius: f64) -> Bounds {
    let at = |fix: usize| Bounds::at(point::<G>(curve.point::<G>(fix)), curve.times[fix]);
    let bounds = (1..curve.len).map(at).fold(at(0), Bounds::union);
    bounds.widened((radius / 2.0 + largest_bulge::<G>(curve)) * (1.0 + MARGIN))
}

fn largest_bulge<G: Space>(curve: Curve) -> f64 {
    let of_step = |to: usize| bulge::<G>(curve.point::<G>(to - 1), curve.point::<G>(to));
    (1..curve.len).map(of_step).fold(0.0, Real::greater)
}
