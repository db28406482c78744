//! Positions as users give them: x, y and perhaps height, or degrees of longitude and latitude.
//!
//! Kernels meet each fix many times, so they convert it to a point in space. A pass along a track
//! meets it once, and spares most of that trigonometry by working on differences of degrees.

use super::sphere::{self, RADIUS, SQUARED_RADIUS};
use super::way::sin_cos;
use super::{Flat, Geometry, Space, Sphere, Way, each_axis};
use crate::Error;
use crate::simd::Real;
use crate::threads::Run;

/// Padded with zeros to three coordinates.
pub type Position = [f64; 3];

/// Radians. Over a step up to this long, a parabola is within 4 µm of the great circle.
const SHORT_STEP: f64 = 3e-4;

/// The first three coordinates, or as many as there are.
#[inline(always)]
pub fn padded(given: &[f64]) -> Position {
    each_axis(|axis| *given.get(axis).unwrap_or(&0.0))
}

/// The least and the greatest of each coordinate, over one position or more.
#[inline(always)]
pub(crate) fn extremes(given: &[f64], dims: usize) -> [Position; 2] {
    // Two positions at a time, so that no comparison waits for the one before.
    let (mut low, mut high) = ([f64::INFINITY; 6], [f64::NEG_INFINITY; 6]);
    let mut include = |values: &[f64]| {
        for (lane, &value) in values.iter().enumerate() {
            (low[lane], high[lane]) = (low[lane].lesser(value), high[lane].greater(value));
        }
    };
    given.chunks_exact(2 * dims).for_each(&mut include);
    include(&given[given.len() - dims..][..dims]);
    [
        each_axis(|axis| if axis < dims { low[axis].lesser(low[dims + axis]) } else { 0.0 }),
        each_axis(|axis| if axis < dims { high[axis].greater(high[dims + axis]) } else { 0.0 }),
    ]
}

/// Copies as many coordinates as fit. A copy of a length known only at run time would be a call.
#[inline(always)]
pub(crate) fn store(position: Position, row: &mut [f64]) {
    for (axis, value) in position.into_iter().enumerate() {
        if let Some(slot) = row.get_mut(axis) {
            *slot = value;
        }
    }
}

/// Degrees east from one longitude to another, the shorter way round.
#[inline(always)]
pub(crate) fn eastward(from: f64, to: f64) -> f64 {
    let turn = to - from;
    if turn.abs() <= 180.0 { turn } else { turn - 360.0 * (turn / 360.0).round() }
}

/// The squared sine of half an angle.
#[inline(always)]
fn haversine(degrees: f64) -> f64 {
    sin_cos((degrees / 2.0).to_radians()).0.powi(2)
}

impl Geometry {
    /// The length of the shortest way between two positions.
    #[inline(always)]
    pub fn distance(self, a: Position, b: Position) -> f64 {
        if self != Self::Sphere {
            return Flat::<3>.distance(&a, &b);
        }
        // The haversine formula, rearranged to need one cosine.
        let north = haversine(b[1] - a[1]);
        let east = haversine(eastward(a[0], b[0]));
        let parallel = a[1].midpoint(b[1]).to_radians().cos().powi(2);
        let squared_chord = 4.0 * SQUARED_RADIUS * (north * (1.0 - east) + parallel * east);
        if squared_chord.is_nan() { f64::NAN } else { Sphere.distance_of(squared_chord) }
    }
}

/// The point in space at a longitude and latitude.
pub fn to_space([longitude, latitude, _]: Position) -> [f64; 3] {
    sphere::locate(longitude, latitude)
}

/// The longitude, in [-180, 180], and latitude that a vector of any length points at.
pub fn to_degrees([x, y, z]: [f64; 3]) -> Position {
    [y.atan2(x).to_degrees(), z.atan2((x * x + y * y).sqrt()).to_degrees(), 0.0]
}

/// Metres east and north from `origin` to `point`, in the azimuthal equidistant projection.
pub fn to_local(origin: Position, point: Position) -> Position {
    let turn = eastward(origin[0], point[0]);
    let (sin_rise, cos_rise) = (point[1] - origin[1]).to_radians().sin_cos();
    let (sin_lat, cos_lat) = origin[1].to_radians().sin_cos();
    let parallel = point[1].to_radians().cos();
    let inward = 2.0 * parallel * haversine(turn);
    let (east, north) = (parallel * turn.to_radians().sin(), sin_rise + sin_lat * inward);
    let sine = east.hypot(north);
    let distance = RADIUS * sine.atan2(cos_rise - cos_lat * inward);
    if sine == 0.0 {
        [0.0, distance, 0.0]
    } else {
        [east / sine * distance, north / sine * distance, 0.0]
    }
}

/// The inverse of [`to_local`]. The longitude is within 180° of the origin's.
pub fn from_local(origin: Position, [east, north, _]: Position) -> Position {
    let distance = east.hypot(north);
    if distance == 0.0 {
        return origin;
    }
    let (aside, ahead) = (distance / RADIUS).sin_cos();
    let (east, north) = (aside * east / distance, aside * north / distance);
    let (sin_lat, cos_lat) = origin[1].to_radians().sin_cos();
    let [turn, latitude, _] =
        to_degrees([ahead * cos_lat - north * sin_lat, east, ahead * sin_lat + north * cos_lat]);
    [origin[0] + turn, latitude, 0.0]
}

/// The shortest way from one position to another, travelled at constant speed.
pub struct Step {
    start: Position,
    end: Position,
    shape: Shape,
}

enum Shape {
    Straight,
    /// A short piece of a great circle, as `start + f * change + f * (1 - f) * bend` in degrees.
    Parabola {
        change: [f64; 2],
        bend: [f64; 2],
    },
    Arc(Way<Sphere>),
}

impl Step {
    /// From `start` to `end`.
    #[inline]
    pub fn new(geometry: Geometry, start: Position, end: Position) -> Self {
        if geometry != Geometry::Sphere || start == end {
            return Self { start, end, shape: Shape::Straight };
        }
        let change = [eastward(start[0], end[0]), end[1] - start[1]];
        let (east, north) = (change[0].to_radians(), change[1].to_radians());
        let (sin, cos) = start[1].midpoint(end[1]).to_radians().sin_cos();
        let shape = if (east * cos).powi(2) + north.powi(2) <= (SHORT_STEP * cos).powi(2) {
            // A geodesic has lon'' = 2 tan(lat) lon' lat' and lat'' = -sin(lat) cos(lat) lon'².
            let bend = [-sin / cos * north * change[0], sin * cos * east * change[0] / 2.0];
            Shape::Parabola { change, bend }
        } else {
            Shape::Arc(Way::between(&to_space(start), &to_space(end)))
        };
        Self { start, end, shape }
    }

    /// The position at a fraction of the way. Longitudes run to 360 if one of the ends' is over 180.
    #[inline(always)]
    pub fn at(&self, fraction: f64) -> Position {
        let Self { start, end, .. } = *self;
        if fraction == 0.0 || fraction == 1.0 {
            return if fraction == 0.0 { start } else { end };
        }
        let [longitude, latitude] = match &self.shape {
            Shape::Straight => {
                return each_axis(|axis| start[axis] + fraction * (end[axis] - start[axis]));
            }
            Shape::Parabola { change, bend } => {
                let along = |axis: usize| {
                    start[axis] + fraction * (change[axis] + (1.0 - fraction) * bend[axis])
                };
                [along(0), along(1)]
            }
            Shape::Arc(way) => {
                let [longitude, latitude, _] = to_degrees(way.at(fraction));
                // Rounding must not take a step off its meridian.
                [if start[0] == end[0] { start[0] } else { longitude }, latitude]
            }
        };
        let west = if start[0] > 180.0 || end[0] > 180.0 { 0.0 } else { -180.0 };
        let turns = i8::from(longitude < west) - i8::from(longitude > west + 360.0);
        [longitude + 360.0 * f64::from(turns), latitude, 0.0]
    }
}

/// Fills each row of `results`, `width` long, from the same row of each input, on all threads.
///
/// An input is its values and the length of its rows.
pub fn map_rows<const INPUTS: usize>(
    inputs: [(&[f64], usize); INPUTS],
    results: &mut [f64],
    width: usize,
    run: &mut Run,
    compute: impl Fn([Position; INPUTS]) -> Position + Sync,
) -> Result<(), Error> {
    const ROWS_PER_JOB: usize = 4096;
    const CELLS_PER_VALUE: f64 = 40.0;
    let cells = CELLS_PER_VALUE * results.len() as f64;
    run.fill(results, ROWS_PER_JOB * width, cells, |start, chunk, _| {
        for (row, result) in (start / width..).zip(chunk.chunks_exact_mut(width)) {
            let computed = compute(inputs.map(|(values, len)| padded(&values[row * len..][..len])));
            store(computed, result);
        }
    })
}
