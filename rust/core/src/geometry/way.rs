//! The shortest way from one point to another: a straight line, or on the sphere a great circle.

use std::marker::PhantomData;

use super::motion::point;
use super::sphere::{self, RADIUS};
use super::{Space, difference, dot, each_axis};

/// Radians, or 64 km. Up to here, the series below are right to the last bit or two.
pub(super) const SMALL_ANGLE: f64 = 0.01;

#[inline(always)]
pub(super) fn sin_cos(angle: f64) -> (f64, f64) {
    if angle.abs() > SMALL_ANGLE {
        return angle.sin_cos();
    }
    let square = angle * angle;
    let sin = angle * (1.0 + square * (square * (1.0 / 120.0) - 1.0 / 6.0));
    (sin, 1.0 + square * (square * (1.0 / 24.0 - square * (1.0 / 720.0)) - 0.5))
}

#[inline(always)]
fn atan2(opposite: f64, adjacent: f64) -> f64 {
    if opposite.abs() >= SMALL_ANGLE * adjacent {
        return opposite.atan2(adjacent);
    }
    let tangent = opposite / adjacent;
    let square = tangent * tangent;
    tangent * (1.0 + square * (square * (1.0 / 5.0 - square * (1.0 / 7.0)) - 1.0 / 3.0))
}

pub(crate) struct Way<G> {
    start: [f64; 3],
    /// The step to the end, or on the sphere the point a quarter turn along.
    heading: [f64; 3],
    /// The squared length of that step, or on the sphere the angle to the end.
    extent: f64,
    space: PhantomData<G>,
}

impl<G: Space> Way<G> {
    pub fn between(start: &[f64], end: &[f64]) -> Self {
        let mut heading =
            if G::CURVED { sphere::heading(start, end) } else { difference::<G, f64>(end, start) };
        let mut extent = dot::<G, f64>(&heading, &heading);
        if G::CURVED && extent > 0.0 {
            heading = each_axis(|axis| heading[axis] * RADIUS / extent.sqrt());
            extent = atan2(extent.sqrt() * RADIUS, dot::<G, f64>(start, end));
        }
        Self { start: point::<G>(start), heading, extent, space: PhantomData }
    }

    pub fn length(&self) -> f64 {
        if G::CURVED { self.extent * RADIUS } else { self.extent.sqrt() }
    }

    /// The point at a fraction of the way.
    #[inline(always)]
    pub fn at(&self, fraction: f64) -> [f64; 3] {
        let (ahead, back) =
            if G::CURVED { sin_cos(self.extent * fraction) } else { (fraction, 1.0) };
        each_axis(|axis| self.start[axis] * back + self.heading[axis] * ahead)
    }

    /// The fraction of the way that is nearest to `point`.
    pub fn nearest(&self, point: &[f64]) -> f64 {
        let along = dot::<G, f64>(&difference::<G, f64>(point, &self.start), &self.heading);
        let along = if G::CURVED { atan2(along, dot::<G, f64>(point, &self.start)) } else { along };
        if self.extent > 0.0 { (along / self.extent).clamp(0.0, 1.0) } else { 0.0 }
    }
}
