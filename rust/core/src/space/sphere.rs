//! The Earth as a sphere. Fixes become points in space once; kernels then compare chords.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{MARGIN, Space, dot};
use crate::Error;
use crate::simd::Real;
use crate::threads::Run;

/// Metres.
pub const RADIUS: f64 = 6_371_008.8;
const DIAMETER: f64 = 2.0 * RADIUS;

/// Up to this squared chord, two terms of the arcsine's series are right to 1e-12.
const NEAR: f64 = 200e3 * 200e3;

/// `asin(x) / x` as a polynomial in x², interpolated at Chebyshev nodes for x up to 1/2.
/// Its relative error is 1e-12.
const ARCSINE: [f64; 9] = [
    1.0000000000008238,
    0.1666666661332003,
    0.07500005652902526,
    0.04464056556238465,
    0.03042810579431949,
    0.021855853715224086,
    0.020680804920722242,
    0.001916896813936855,
    0.032956304720545705,
];

/// Great-circle metres.
#[derive(Clone, Copy)]
pub(crate) struct Sphere;

impl Space for Sphere {
    const DIMS: usize = 3;
    const CURVED: bool = true;

    #[inline(always)]
    fn distance_of<V: Real>(&self, squared_chord: V) -> V {
        const SECOND: f64 = 1.0 / (6.0 * DIAMETER * DIAMETER);
        const THIRD: f64 = 3.0 / (40.0 * DIAMETER * DIAMETER * DIAMETER * DIAMETER);
        let chord = squared_chord.root();
        let near = squared_chord.at_most(chord.splat(NEAR));
        let series = chord
            * (chord.splat(1.0) + squared_chord * (chord.splat(SECOND) + squared_chord * THIRD));
        if V::all(near) {
            series
        } else {
            V::select(near, series, arcsine(chord * DIAMETER.recip()) * DIAMETER)
        }
    }

    fn proxy_above(&self, distance: f64) -> f64 {
        if distance >= PI * RADIUS * (1.0 - MARGIN) {
            return f64::INFINITY;
        }
        chord_of(distance).powi(2) * (1.0 + MARGIN) + f64::MIN_POSITIVE
    }
}

#[inline(always)]
fn arcsine<V: Real>(sine: V) -> V {
    #[inline(always)]
    fn up_to_half<V: Real>(sine: V) -> V {
        // Two chains, of the even and the odd terms, halve the latency.
        let square = sine * sine;
        let fourth = square * square;
        let (mut even, mut odd) = (sine.splat(ARCSINE[8]), sine.splat(ARCSINE[7]));
        for term in [6, 4, 2] {
            even = even * fourth + sine.splat(ARCSINE[term]);
            odd = odd * fourth + sine.splat(ARCSINE[term - 1]);
        }
        sine * (even * fourth + odd * square + sine.splat(ARCSINE[0]))
    }

    let small = sine.at_most(sine.splat(0.5));
    if V::all(small) {
        return up_to_half(sine);
    }
    let reflected = ((sine.splat(1.0) - sine) * 0.5).greater(sine.splat(0.0)).root();
    let angle = up_to_half(V::select(small, sine, reflected));
    V::select(small, angle, sine.splat(FRAC_PI_2) - angle * 2.0)
}

fn chord_of(arc: f64) -> f64 {
    DIAMETER * (arc / DIAMETER).sin()
}

/// The point in space at a longitude and latitude. Two spellings of one place give the same bits.
pub(crate) fn locate(longitude: f64, latitude: f64) -> [f64; 3] {
    if latitude.abs() == 90.0 {
        return [0.0, 0.0, RADIUS.copysign(latitude)];
    }
    let longitude = if longitude >= 180.0 { longitude - 360.0 } else { longitude };
    let (sin_lon, cos_lon) = longitude.to_radians().sin_cos();
    let (sin_lat, cos_lat) = latitude.to_radians().sin_cos();
    [RADIUS * cos_lat * cos_lon, RADIUS * cos_lat * sin_lon, RADIUS * sin_lat]
}

pub(crate) fn locate_all(degrees: &[f64], run: &mut Run) -> Result<Vec<f64>, Error> {
    const FIXES_PER_JOB: usize = 4096;
    const CELLS_PER_FIX: f64 = 40.0;
    let fixes = degrees.len() / 2;
    let mut points = vec![0.0; 3 * fixes];
    run.fill(&mut points, 3 * FIXES_PER_JOB, CELLS_PER_FIX * fixes as f64, |start, chunk| {
        for (point, fix) in chunk.chunks_exact_mut(3).zip(degrees[start / 3 * 2..].chunks_exact(2))
        {
            point.copy_from_slice(&locate(fix[0], fix[1]));
        }
    })?;
    Ok(points)
}

/// The great circle from one point to another.
pub(crate) struct Arc {
    start: [f64; 3],
    /// The point a quarter turn along.
    heading: [f64; 3],
    angle: f64,
}

impl Arc {
    pub fn between(start: &[f64], end: &[f64]) -> Self {
        let start = [start[0], start[1], start[2]];
        let across = |toward: &[f64]| {
            let along = dot::<Sphere, f64>(&start, toward) / (RADIUS * RADIUS);
            let across = [0, 1, 2].map(|axis| toward[axis] - along * start[axis]);
            (across, dot::<Sphere, f64>(&across, &across).sqrt())
        };
        let (mut heading, mut length) = across(end);
        let angle = (length * RADIUS).atan2(dot::<Sphere, f64>(&start, end));
        // Every meridian joins two antipodes. Take the way north, or from a pole the way to 0°.
        for fallback in [[0.0, 0.0, RADIUS], [RADIUS, 0.0, 0.0]] {
            if length < 1e-3 {
                (heading, length) = across(&fallback);
            }
        }
        Self { start, heading: heading.map(|coordinate| coordinate * RADIUS / length), angle }
    }

    pub fn length(&self) -> f64 {
        self.angle * RADIUS
    }

    pub fn at(&self, fraction: f64) -> [f64; 3] {
        let (sin, cos) = (self.angle * fraction).sin_cos();
        [0, 1, 2].map(|axis| self.start[axis] * cos + self.heading[axis] * sin)
    }
}

/// How far below the surface the middle of a chord lies, or a little more.
pub(crate) fn sag(squared_chord: f64) -> f64 {
    let share = squared_chord / (DIAMETER * DIAMETER);
    RADIUS * 0.5 * share * (1.0 + share)
}

/// The shortest and longest true arc between two points that, moved inwards by up to `sag` each,
/// lie `chord` apart.
///
/// Points at radii r and s with true chord c lie `sqrt((r - s)² + c² r s / R²)` apart.
pub(crate) fn true_arcs(chord: f64, sag: f64) -> (f64, f64) {
    let shortest = (chord * chord - sag * sag).max(0.0);
    let longest = (chord / (1.0 - sag / RADIUS)).powi(2);
    (Sphere.distance_of(shortest), Sphere.distance_of(longest))
}
