//! A curve's own origin, about which single precision holds its fixes wherever it lies.

use super::features::bounding_box;
use crate::simd::Real;

/// The error of a distance in single precision, as a share of the lengths that went into it.
const ROUNDING: f64 = 2e-6;
/// Single precision holds the squares of these lengths.
const SCALES: std::ops::Range<f64> = 1e-10..1e15;

#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub origin: [f64; 3],
    /// No coordinate about the origin is larger.
    pub reach: f64,
    /// How far from the curve's straight segments a kernel may find it, by rounding or by sag.
    pub slack: f64,
}

impl Frame {
    pub fn around<const DIMS: usize>(points: &[[f64; DIMS]]) -> Self {
        let (origin, high) = bounding_box(points);
        let reach = (0..DIMS).map(|axis| high[axis] - origin[axis]).fold(0.0, f64::greater);
        let magnitude = reach + origin.iter().map(|at| at.abs()).sum::<f64>();
        Self { origin, reach, slack: 1e-12 * magnitude }
    }

    #[inline(always)]
    pub fn local(&self, point: [f64; 3]) -> [f32; 3] {
        let along = |axis: usize| (point[axis] - self.origin[axis]) as f32;
        [along(0), along(1), along(2)]
    }

    /// Widens it for the points of `other`, and returns what to add to them.
    #[inline(always)]
    pub fn take_in(&mut self, other: &Self) -> [f32; 3] {
        let along = |axis: usize| (other.origin[axis] - self.origin[axis]).abs();
        let reach = other.reach + along(0).greater(along(1)).greater(along(2));
        self.reach = self.reach.greater(reach);
        self.slack = self.slack.greater(other.slack + ROUNDING * reach);
        self.local(other.origin)
    }

    /// What to add to a point of this frame to have it in the `other`, and the most by which a
    /// distance may then differ from a kernel's. None if single precision cannot hold the two.
    #[inline(always)]
    pub fn seen_from(&self, other: &Self) -> Option<([f32; 3], f64)> {
        let along = |axis: usize| self.origin[axis] - other.origin[axis];
        let scale = self.reach + other.reach + along(0).abs() + along(1).abs() + along(2).abs();
        let offset = other.local(self.origin);
        SCALES.contains(&scale).then_some((offset, ROUNDING * scale + self.slack + other.slack))
    }
}
