//! Movers as points in space: where they are at a fix and between two, with few calls to a sine.

use super::positions::{Position, extremes, to_degrees};
use super::sphere::{RADIUS, SQUARED_RADIUS, locate};
use super::way::{SMALL_ANGLE, sin_cos};
use super::{MARGIN, Space, Way, difference, dot, each_axis};
use crate::simd::Real;

/// A position as it is stored, padded to three coordinates.
pub(crate) type Point = [f64; 3];

/// Up to this squared chord, two terms of the sine's series place a point to a tenth of a millimetre.
const SHORT: f64 = 30e3 * 30e3;

#[inline(always)]
pub(crate) fn point<G: Space>(coordinates: &[f64]) -> Point {
    each_axis(|axis| if axis < G::DIMS { coordinates[axis] } else { 0.0 })
}

/// The point at a fraction of the way from `start` to `end`.
#[inline(always)]
pub(crate) fn partway<G: Space>(start: &[f64], end: &[f64], fraction: f64) -> Point {
    let (from, step) = (point::<G>(start), difference::<G, f64>(end, start));
    let straight = each_axis(|axis| from[axis] + step[axis] * fraction);
    if !G::CURVED {
        return straight;
    }
    let chord = squared::<G>(&step);
    if chord > SHORT {
        return Way::<G>::between(start, end).at(fraction);
    }
    let bow = chord * (6.0 * SQUARED_RADIUS).recip() * fraction * (1.0 - fraction);
    each_axis(|axis| straight[axis] + bow * (3.0 * from[axis] + (1.0 + fraction) * step[axis]))
}

/// At least how far the mover strays from one that takes the chord in the same time.
///
/// Over a share of the time, it is that share squared times as far.
#[inline(always)]
pub(crate) fn bulge<G: Space>(start: &[f64], end: &[f64]) -> f64 {
    if !G::CURVED {
        return 0.0;
    }
    // The arc squared over eight radii, with a bound on the arc that needs no arcsine.
    let chord = squared::<G>(&difference::<G, f64>(end, start));
    chord * (8.0 * RADIUS).recip() * (1.0 + chord * (0.37 / SQUARED_RADIUS))
}

/// An offset that changes at a steady rate, from fraction 0 to fraction 1.
#[derive(Clone, Copy)]
pub(crate) struct Drift {
    pub from: Point,
    pub to: Point,
}

impl Drift {
    /// The offset from `center` of a mover that goes straight from `start` to `end`.
    #[inline(always)]
    pub fn past<G: Space>(center: &[f64], start: &[f64], end: &[f64]) -> Self {
        Self { from: difference::<G, f64>(start, center), to: difference::<G, f64>(end, center) }
    }

    #[inline(always)]
    pub fn squared_at<G: Space>(&self, fraction: f64) -> f64 {
        squared::<G>(&each_axis(|axis| {
            self.from[axis] + (self.to[axis] - self.from[axis]) * fraction
        }))
    }

    /// The least squared length, and the first fraction at which it has it.
    #[inline(always)]
    pub fn nearest<G: Space>(&self) -> (f64, f64) {
        let change = difference::<G, f64>(&self.to, &self.from);
        let (closing, rate) = (-dot::<G, f64>(&self.from, &change), squared::<G>(&change));
        if closing <= 0.0 {
            (squared::<G>(&self.from), 0.0)
        } else if closing >= rate {
            (squared::<G>(&self.to), 1.0)
        } else {
            (self.squared_at::<G>(closing / rate), closing / rate)
        }
    }

    /// The first and last fractions at which the squared length is at most `reach`, if any.
    #[inline(always)]
    pub fn within<G: Space>(&self, reach: f64) -> Option<(f64, f64)> {
        let inside = (squared::<G>(&self.from) <= reach, squared::<G>(&self.to) <= reach);
        if inside == (true, true) {
            return Some((0.0, 1.0));
        } else if inside == (false, false) && self.nearest::<G>().0 > reach {
            return None;
        }
        // About the foot of the perpendicular, which loses no digits when the change is large.
        let change = difference::<G, f64>(&self.to, &self.from);
        let rate = squared::<G>(&change).greater(f64::MIN_POSITIVE);
        let foot = -dot::<G, f64>(&self.from, &change) / rate;
        let half = ((reach - self.squared_at::<G>(foot)).greater(0.0) / rate).sqrt();
        let clamped = |fraction: f64| fraction.greater(0.0).lesser(1.0);
        let enters = if inside.0 { 0.0 } else { clamped(foot - half) };
        Some((enters, if inside.1 { 1.0 } else { clamped(foot + half) }))
    }
}

#[inline(always)]
pub(crate) fn squared<G: Space>(offset: &Point) -> f64 {
    dot::<G, f64>(offset, offset)
}

/// The position that a mean of stored points stands for.
#[inline]
pub(crate) fn surfaced<G: Space>(mean: Point) -> Point {
    let length = squared::<G>(&mean).sqrt();
    if G::CURVED && length > 0.0 { each_axis(|axis| mean[axis] * (RADIUS / length)) } else { mean }
}

/// The coordinates of a stored point as users give them.
pub(crate) fn given<G: Space>(point: Point) -> Position {
    if G::CURVED { to_degrees(point) } else { point }
}

/// The low and high corner of a box that holds the stored points of some given positions, and all
/// the ways between them.
#[inline(always)]
pub(crate) fn corners<G: Space>(given: &[f64]) -> [Point; 2] {
    let [low, high] = extremes(given, if G::CURVED { 2 } else { G::DIMS });
    if !G::CURVED {
        return [low, high];
    }
    // A cap that is less than a hemisphere holds the arcs between its points.
    let middle = locate(low[0].midpoint(high[0]), low[1].midpoint(high[1]));
    let angle = ((high[0] - low[0] + high[1] - low[1]) / 2.0).to_radians() + MARGIN;
    let reach = RADIUS * if angle < 1.0 { angle } else { 3.0 };
    [each_axis(|axis| middle[axis] - reach), each_axis(|axis| middle[axis] + reach)]
}

/// The stored points of a track's positions.
///
/// Most fixes are near the one before, so their sines and cosines come from an earlier fix's, by
/// the formulas for a sum of angles.
#[inline(always)]
pub(crate) fn stored<G: Space>(
    track: impl Iterator<Item = Position>,
) -> impl Iterator<Item = Point> {
    let mut known = [(0.0, (0.0, 1.0)); 2];
    track.map(move |position| {
        if !G::CURVED {
            return position;
        }
        let mut of_axis = |axis: usize| {
            let angle = position[axis].to_radians();
            if (angle - known[axis].0).abs() > SMALL_ANGLE {
                known[axis] = (angle, angle.sin_cos());
            }
            let ((aside, ahead), (sin, cos)) = (sin_cos(angle - known[axis].0), known[axis].1);
            (sin * ahead + cos * aside, cos * ahead - sin * aside)
        };
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (of_axis(0), of_axis(1));
        [RADIUS * cos_lat * cos_lon, RADIUS * cos_lat * sin_lon, RADIUS * sin_lat]
    })
}
