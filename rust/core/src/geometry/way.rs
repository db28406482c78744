//! The shortest way from one point to another: a straight line, or on the sphere a great circle.

use std::marker::PhantomData;

use super::sphere::{self, RADIUS};
use super::{Space, difference, dot, each_axis};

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
            extent = (extent.sqrt() * RADIUS).atan2(dot::<G, f64>(start, end));
        }
        Self { start: difference::<G, f64>(start, &[0.0; 3]), heading, extent, space: PhantomData }
    }

    pub fn length(&self) -> f64 {
        if G::CURVED { self.extent * RADIUS } else { self.extent.sqrt() }
    }

    /// The point at a fraction of the way.
    #[inline]
    pub fn at(&self, fraction: f64) -> [f64; 3] {
        let (ahead, back) =
            if G::CURVED { (self.extent * fraction).sin_cos() } else { (fraction, 1.0) };
        each_axis(|axis| self.start[axis] * back + self.heading[axis] * ahead)
    }

    /// The fraction of the way that is nearest to `point`.
    pub fn nearest(&self, point: &[f64]) -> f64 {
        let along = dot::<G, f64>(&difference::<G, f64>(point, &self.start), &self.heading);
        let along = if G::CURVED { along.atan2(dot::<G, f64>(point, &self.start)) } else { along };
        if self.extent > 0.0 { (along / self.extent).clamp(0.0, 1.0) } else { 0.0 }
    }
}
