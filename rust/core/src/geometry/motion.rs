//! Movers as points in space: where they are at a fix and between two, with few calls to a sine.

use super::positions::{Position, padded, to_degrees};
use super::sphere::{RADIUS, SQUARED_RADIUS};
use super::{Space, Way, difference, dot};

/// A position as it is stored, padded to three coordinates.
pub(crate) type Point = [f64; 3];

/// Up to this squared chord, two terms of the sine's series place a point to a tenth of a millimetre.
const SHORT: f64 = 30e3 * 30e3;

/// The point at a fraction of the way from `start` to `end`.
#[inline(always)]
pub(crate) fn partway<G: Space>(start: &[f64], end: &[f64], fraction: f64) -> Point {
    let (from, step) = (padded(start), difference::<G, f64>(end, start));
    let straight = [0, 1, 2].map(|axis| from[axis] + step[axis] * fraction);
    if !G::CURVED {
        return straight;
    }
    let squared = dot::<G, f64>(&step, &step);
    if squared > SHORT {
        return Way::<G>::between(start, end).at(fraction);
    }
    let bow = squared * (6.0 * SQUARED_RADIUS).recip() * fraction * (1.0 - fraction);
    [0, 1, 2].map(|axis| straight[axis] + bow * (3.0 * from[axis] + (1.0 + fraction) * step[axis]))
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
    let step = difference::<G, f64>(end, start);
    let squared = dot::<G, f64>(&step, &step);
    squared * (8.0 * RADIUS).recip() * (1.0 + squared * (0.37 / SQUARED_RADIUS))
}

/// The position that a mean of stored points stands for.
#[inline]
pub(crate) fn surfaced<G: Space>(mean: Point) -> Point {
    let length = dot::<G, f64>(&mean, &mean).sqrt();
    if G::CURVED && length > 0.0 { mean.map(|axis| axis * (RADIUS / length)) } else { mean }
}

/// The coordinates of a stored point as users give them.
pub(crate) fn given<G: Space>(point: Point) -> Position {
    if G::CURVED { to_degrees(point) } else { point }
}

/// The stored points of a track's positions.
///
/// Most fixes are near the one before, so their sines and cosines come from an earlier fix's, by
/// the formulas for a sum of angles.
#[inline(always)]
pub(crate) fn stored<G: Space>(
    track: impl Iterator<Item = Position>,
) -> impl Iterator<Item = Point> {
    /// Radians. The series below are then right to a hundredth of a micrometre.
    const NEAR: f64 = 0.01;
    let mut known = [(0.0, (0.0, 1.0)); 2];
    track.map(move |position| {
        if !G::CURVED {
            return position;
        }
        let mut sin_cos = |axis: usize| {
            let angle = position[axis].to_radians();
            if (angle - known[axis].0).abs() > NEAR {
                known[axis] = (angle, angle.sin_cos());
            }
            let (turn, (sin, cos)) = (angle - known[axis].0, known[axis].1);
            let square = turn * turn;
            let aside = turn * (1.0 + square * (square * (1.0 / 120.0) - 1.0 / 6.0));
            let ahead = 1.0 + square * (square * (1.0 / 24.0) - 0.5);
            (sin * ahead + cos * aside, cos * ahead - sin * aside)
        };
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (sin_cos(0), sin_cos(1));
        [RADIUS * cos_lat * cos_lon, RADIUS * cos_lat * sin_lon, RADIUS * sin_lat]
    })
}
