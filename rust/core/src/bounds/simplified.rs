//! Deciding whether a Fréchet distance is within a radius, from simplified curves and greedy walks.
//!
//! A simplified curve keeps a fix only once that is an eighth of the radius from the last one kept.
//! Its length then follows the path and not the sampling, and a stay is one point. Both Fréchet
//! distances obey the triangle inequality, so the distance between two simplified curves differs
//! from the true one by no more than their errors. After Bringmann, Künnemann and Nusser (2019).

use super::features::{largest_sag, squared};
use crate::curves::Curve;
use crate::geometry::{Flat, MARGIN, Space, Sphere};
use crate::simd::Real;

/// The most by which simplifying moves a curve, as a share of the radius.
const ERROR: f64 = 1.0 / 8.0;
/// Metres. Up to this radius, every ball and step that simplifying meets is small on the sphere.
const LARGEST_ON_SPHERE: f64 = 5e6;
/// On the sphere, two results of a kernel may stray this far from the true distances between them:
/// a share, and metres. The share also covers the excess of an arc over its chord.
const SPHERE_ERROR: (f64, f64) = (5e-4, 2.5);

/// A radius to decide at.
#[derive(Clone, Copy)]
pub struct Leash {
    radius: f64,
    /// The straight line that spans the radius.
    chord: f64,
    is_curved: bool,
}

/// What the filters know of one curve.
pub(crate) struct Simplified {
    /// The fixes that are kept, or none if that would be most of them.
    points: Vec<f64>,
    /// The discrete Fréchet distance from the curve is at most this.
    error: f64,
    /// How far a kernel may place a point from the curve's own chords, by sag or by rounding.
    slack: f64,
}

impl Simplified {
    /// The kept fixes of the `whole` curve, if they are few enough to be worth a kernel's time.
    pub fn curve<'a>(&'a self, whole: Curve<'a>) -> Curve<'a> {
        if self.is_whole() {
            return whole;
        }
        Curve { len: self.points.len() / whole.columns().dims, points: &self.points, ..whole }
    }

    pub fn is_whole(&self) -> bool {
        self.points.is_empty()
    }
}

impl Leash {
    pub(crate) fn new<G: Space>(space: &G, radius: f64) -> Option<Self> {
        let largest = if G::CURVED { LARGEST_ON_SPHERE } else { 1e150 };
        let chord = space.proxy_above(radius).sqrt() * (1.0 - 2.0 * MARGIN);
        (1e-100..largest).contains(&radius).then_some(Self { radius, chord, is_curved: G::CURVED })
    }

    pub(crate) fn simplify(&self, curve: Curve) -> Simplified {
        match curve.columns().dims {
            _ if self.is_curved => self.simplify_in::<Sphere>(curve),
            2 => self.simplify_in::<Flat<2>>(curve),
            _ => self.simplify_in::<Flat<3>>(curve),
        }
    }

    fn simplify_in<G: Space>(&self, curve: Curve) -> Simplified {
        let tolerance = ERROR * self.chord;
        let mut kept = curve.point::<G>(0);
        let (mut points, mut error) = (Vec::with_capacity(64 * G::DIMS), 0.0);
        let mut longest = 0.0;
        points.extend_from_slice(kept);
        for point in curve.points.chunks_exact(G::DIMS) {
            let moved = squared::<G>(kept, point);
            if moved > tolerance * tolerance {
                points.extend_from_slice(&point[..G::DIMS]);
                (kept, longest) = (point, moved.greater(longest));
            } else {
                error = moved.greater(error);
            }
        }
        // No fix is farther from the first than all steps between kept fixes, and one more.
        let path = longest.sqrt() * points.len() as f64 + tolerance;
        let rounding = 1e-14 * (path + curve.point::<G>(0).iter().map(|at| at.abs()).sum::<f64>());
        let slack = largest_sag::<G>(curve.points) + rounding;
        if 3 * points.len() > 2 * curve.points.len() || slack > tolerance / 4.0 {
            return Simplified { points: Vec::new(), error: 0.0, slack };
        }
        Simplified { points, error: error.sqrt() * (1.0 + MARGIN), slack }
    }

    /// Whether a greedy walk on the simplified curves shows that the pair is within the radius.
    pub(crate) fn joins_simplified(&self, curves: [Curve; 2], [a, b]: [&Simplified; 2]) -> bool {
        let leash = self.chord - a.error - b.error - a.slack - b.slack;
        walks(a.curve(curves[0]), b.curve(curves[1]), leash)
    }

    /// The same for a walk on all the fixes.
    pub(crate) fn joins(&self, curves: [Curve; 2], [a, b]: [&Simplified; 2]) -> bool {
        walks(curves[0], curves[1], self.chord - a.slack - b.slack)
    }

    /// A radius within which a kernel finds the simplified curves, if the pair is within this one.
    pub(crate) fn widened(&self, [a, b]: [&Simplified; 2]) -> f64 {
        let (share, metres) = if self.is_curved { SPHERE_ERROR } else { (MARGIN, 0.0) };
        self.radius * (1.0 + share) + metres + a.error + b.error + a.slack + b.slack
    }
}

fn walks(a: Curve, b: Curve, leash: f64) -> bool {
    leash > 0.0
        && match a.columns().dims {
            2 => walks_in::<2>(a.points.as_chunks().0, b.points.as_chunks().0, leash * leash),
            _ => walks_in::<3>(a.points.as_chunks().0, b.points.as_chunks().0, leash * leash),
        }
}

/// Whether both reach their ends on the squared `leash`, if they always take the step, of one or
/// of both, that leaves them nearest.
fn walks_in<const DIMS: usize>(a: &[[f64; DIMS]], b: &[[f64; DIMS]], leash: f64) -> bool {
    let between = |i: usize, j: usize| squared::<Flat<DIMS>>(&a[i], &b[j]);
    let (mut i, mut j, mut gap) = (0, 0, between(0, 0));
    while gap <= leash && i + 1 < a.len() && j + 1 < b.len() {
        gap = between(i + 1, j + 1);
        // With this much room, nothing is lost by stepping together.
        if gap <= 0.4 * leash {
            (i, j) = (i + 1, j + 1);
            continue;
        }
        let (first, second) = (between(i + 1, j), between(i, j + 1));
        gap = gap.lesser(first.lesser(second));
        (i, j) = (i + usize::from(gap < second || first <= gap), j + usize::from(gap < first));
    }
    gap <= leash
        && (i..a.len()).all(|i| between(i, j) <= leash)
        && (j..b.len()).all(|j| between(i, j) <= leash)
}
