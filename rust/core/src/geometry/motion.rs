//! Steady movement between two fixes, cheap enough to ask about for every pair of steps.

use super::sphere::{RADIUS, SQUARED_RADIUS};
use super::{Space, Way, difference, dot};

/// A position as it is stored, padded to three coordinates.
pub(crate) type Point = [f64; 3];

/// Up to this squared chord, two terms of the sine's series place a point to a tenth of a millimetre.
const SHORT: f64 = 30e3 * 30e3;

#[inline(always)]
pub(crate) fn padded<G: Space>(point: &[f64]) -> Point {
    difference::<G, f64>(point, &[0.0; 3])
}

/// The point at a fraction of the way from `start` to `end`.
#[inline(always)]
pub(crate) fn partway<G: Space>(start: &[f64], end: &[f64], fraction: f64) -> Point {
    let (from, step) = (padded::<G>(start), difference::<G, f64>(end, start));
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

/// Appends the coordinates of a point as users give them.
pub(crate) fn push_given<G: Space>(given: &mut Vec<f64>, [x, y, z]: Point) {
    if G::CURVED {
        given.extend([y.atan2(x).to_degrees(), z.atan2((x * x + y * y).sqrt()).to_degrees()]);
    } else {
        given.extend(&[x, y, z][..G::DIMS]);
    }
}
