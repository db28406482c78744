//! The Earth as a sphere. Fixes become points in space once; kernels then compare chords.

use std::f64::consts::PI;

use super::{MARGIN, Space, difference, dot};
use crate::Error;
use crate::simd::Real;
use crate::threads::Run;

/// Metres.
pub const RADIUS: f64 = 6_371_008.8;
const DIAMETER: f64 = 2.0 * RADIUS;
pub(crate) const SQUARED_RADIUS: f64 = RADIUS * RADIUS;
/// The squared chord of a quarter turn.
pub(crate) const QUARTER_TURN: f64 = 2.0 * SQUARED_RADIUS;

/// Up to this squared chord, [`SERIES`] is right to 1e-12.
pub(crate) const NEAR: f64 = 200e3 * 200e3;
/// And up to this one, to 2e-7.
const NEAR_IN_SINGLE: f64 = 1600e3 * 1600e3;

/// Arc over chord, as a polynomial in the squared chord: three terms of the arcsine's series.
const SERIES: [f64; 3] = in_metres([1.0, 1.0 / 6.0, 3.0 / 40.0]);

/// The same from [`NEAR`] to a quarter turn: a minimax fit with a relative error of 5e-11. It is too
/// high at the one end and too low at the other, so that distances never step down at a seam.
const FIT: [f64; 11] = in_metres(FIT_IN_DIAMETERS);
const FIT_IN_DIAMETERS: [f64; 11] = [
    1.0000000000514502,
    0.16666664441034115,
    0.07500168161487764,
    0.04459307730856268,
    0.03113512295598592,
    0.0157780833071947,
    0.052854669533083265,
    -0.10606699862651271,
    0.2622886706552279,
    -0.29125663948068975,
    0.17503907427172985,
];

/// From a polynomial for chords in diameters.
const fn in_metres<const TERMS: usize>(mut terms: [f64; TERMS]) -> [f64; TERMS] {
    let (mut term, mut scale) = (0, 1.0);
    while term < terms.len() {
        terms[term] *= scale;
        (term, scale) = (term + 1, scale / (DIAMETER * DIAMETER));
    }
    terms
}

/// Great-circle metres.
#[derive(Clone, Copy)]
pub(crate) struct Sphere;

impl Space for Sphere {
    const DIMS: usize = 3;
    const CURVED: bool = true;
    /// Near the antipode, a chord says little about its arc.
    const LONGEST_IN_SINGLE: f64 = 0.98 * DIAMETER;

    #[inline(always)]
    fn distance_of<V: Real>(&self, squared_chord: V) -> V {
        let near = squared_chord.at_most(squared_chord.splat(if V::IS_SINGLE {
            NEAR_IN_SINGLE
        } else {
            NEAR
        }));
        if V::all(near) {
            return squared_chord.root() * series(squared_chord);
        }
        // Beyond a quarter turn, measure from the antipode.
        let from_antipode = (squared_chord.splat(DIAMETER * DIAMETER) - squared_chord)
            .greater(squared_chord.splat(0.0));
        let squared = squared_chord.lesser(from_antipode);
        let mut arc_per_chord = fit(squared);
        if V::any(near) {
            // A near lane must give the same bits as it would in the branch above.
            arc_per_chord = V::select(near, series(squared), arc_per_chord);
        }
        let arc = squared.root() * arc_per_chord;
        V::select(squared_chord.at_most(from_antipode), arc, arc.splat(PI * RADIUS) - arc)
    }

    fn proxy_above(&self, distance: f64) -> f64 {
        if distance >= PI * RADIUS * (1.0 - MARGIN) {
            return f64::INFINITY;
        }
        chord_of(distance).powi(2) * (1.0 + MARGIN) + f64::MIN_POSITIVE
    }
}

#[inline(always)]
fn series<V: Real>(squared: V) -> V {
    let higher = squared.times_plus(squared.splat(SERIES[2]), squared.splat(SERIES[1]));
    squared.times_plus(higher, squared.splat(SERIES[0]))
}

/// The even and the odd terms are summed side by side, which halves the wait for the result.
#[inline(always)]
fn fit<V: Real>(squared: V) -> V {
    // In metres, the higher terms are too small for single precision.
    let (squared, terms) = if V::IS_SINGLE {
        (squared * (DIAMETER * DIAMETER).recip(), FIT_IN_DIAMETERS)
    } else {
        (squared, FIT)
    };
    let fourth = squared * squared;
    let mut even = fourth.fused(squared.splat(terms[10]), squared.splat(terms[8]));
    let mut odd = squared.splat(terms[9]);
    for term in [6, 4, 2, 0] {
        even = even.fused(fourth, squared.splat(terms[term]));
        odd = odd.fused(fourth, squared.splat(terms[term + 1]));
    }
    odd.fused(squared, even)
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

/// The points in space at a few longitudes and latitudes, if all of them are on the globe.
pub fn on_sphere(degrees: &[f64]) -> Option<Vec<f64>> {
    let fixes = degrees.as_chunks::<2>().0.iter();
    let is_usable = |&[lon, lat]: &[f64; 2]| (-180.0..=360.0).contains(&lon) && lat.abs() <= 90.0;
    let points =
        || Vec::from_iter(fixes.clone().map(|&[lon, lat]| locate(lon, lat))).into_flattened();
    fixes.clone().all(is_usable).then(points)
}

pub(crate) fn locate_all(degrees: &[f64], run: &mut Run) -> Result<Vec<f64>, Error> {
    const FIXES_PER_JOB: usize = 4096;
    const CELLS_PER_FIX: f64 = 40.0;
    let fixes = degrees.len() / 2;
    let mut points = vec![0.0; 3 * fixes];
    run.fill(&mut points, 3 * FIXES_PER_JOB, CELLS_PER_FIX * fixes as f64, |start, chunk, _| {
        for (point, fix) in chunk.chunks_exact_mut(3).zip(degrees[start / 3 * 2..].chunks_exact(2))
        {
            point.copy_from_slice(&locate(fix[0], fix[1]));
        }
    })?;
    Ok(points)
}

/// The way in which the great circle leaves `start` for `end`. Its length is the radius times the
/// sine of the arc, or a millimetre between antipodes. Every meridian joins those: this is the way
/// north, or from a pole the way to 0°.
#[inline(always)]
pub(crate) fn heading(start: &[f64], end: &[f64]) -> [f64; 3] {
    const MILLIMETRE: f64 = 1e-3;
    let level = |step: [f64; 3]| {
        let upward = dot::<Sphere, f64>(&step, start) * SQUARED_RADIUS.recip();
        [0, 1, 2].map(|axis| step[axis] - upward * start[axis])
    };
    let length = |vector: &[f64; 3]| dot::<Sphere, f64>(vector, vector).sqrt();
    let heading = level(difference::<Sphere, f64>(end, start));
    if dot::<Sphere, f64>(start, end) > 0.0 || length(&heading) >= MILLIMETRE {
        return heading;
    }
    let north = level([0.0, 0.0, RADIUS]);
    let heading = if length(&north) >= MILLIMETRE { north } else { level([RADIUS, 0.0, 0.0]) };
    heading.map(|coordinate| coordinate * MILLIMETRE / length(&heading))
}

/// How far below the surface the middle of a chord lies, or a little more.
pub(crate) fn sag(squared_chord: f64) -> f64 {
    let share = squared_chord / (DIAMETER * DIAMETER);
    RADIUS * 0.5 * share * (1.0 + share)
}

/// At least the largest squared chord from a point to any point of an arc, given those to its ends
/// and its own. From the far side of the globe, the middle of an arc can be farthest.
#[inline(always)]
pub(crate) fn farthest_on_arc(to_start: f64, to_end: f64, own: f64) -> f64 {
    // At fraction f it exceeds the mean of the ends' by at most f (1 - f) times `bend`.
    let farther = to_start.greater(to_end);
    let bend = (farther - QUARTER_TURN) * own * SQUARED_RADIUS.recip();
    (farther + 0.25 * (bend - (to_start - to_end).abs()).greater(0.0))
        .only_if(own <= SQUARED_RADIUS)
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

/// The channels of an arc, after its start. First its [`heading`].
const HEADING: usize = 3;
/// One over the product of the squared lengths of the heading and of the start.
const INVERSE: usize = 6;
/// The diameter times the arc's cotangent, over the length of the heading.
const REACH: usize = 7;
pub(crate) const ARC_CHANNELS: usize = REACH + 1;
/// Square metres. A shorter heading is mostly rounding.
const NO_HEADING: f64 = 1e-12;

/// All that [`gap_to_arc`] needs to know of the great circle from `start` to `end`.
#[inline(always)]
pub(crate) fn arc(start: &[f64], end: &[f64]) -> [f64; ARC_CHANNELS] {
    let (mut arc, heading) = ([0.0; ARC_CHANNELS], heading(start, end));
    arc[..HEADING].copy_from_slice(start);
    let squared = dot::<Sphere, f64>(&heading, &heading);
    if squared >= NO_HEADING {
        let (inverse, cosine) = (squared.recip(), QUARTER_TURN - Sphere.proxy(start, end));
        arc[HEADING..INVERSE].copy_from_slice(&heading);
        (arc[INVERSE], arc[REACH]) = (inverse * SQUARED_RADIUS.recip(), cosine * inverse);
    }
    arc
}

/// The squared chord from a vertex to an [`arc`] that it is beside, or else to the arc's start.
///
/// Seen from the centre of the Earth, a vertex is *beside* an arc if it lies between the two planes
/// that cross the arc squarely at its ends. Its distance is then that from the arc's own plane.
/// Otherwise an end is nearest, and along a curve each end is the start of some arc.
#[inline(always)]
pub(crate) fn gap_to_arc<V: Real>(vertex: &[V], arc: &[V]) -> V {
    let (offset, heading) = (difference::<Sphere, V>(vertex, arc), &arc[HEADING..]);
    let (to_start, along) =
        (dot::<Sphere, V>(&offset, &offset), dot::<Sphere, V>(&offset, heading));
    let is_beside = along.splat(f64::MIN_POSITIVE).at_most(along)
        & (along * arc[REACH] + to_start).at_most(along.splat(QUARTER_TURN));
    if !V::any(is_beside) {
        return to_start;
    }
    let normal = [
        arc[1] * heading[2] - arc[2] * heading[1],
        arc[2] * heading[0] - arc[0] * heading[2],
        arc[0] * heading[1] - arc[1] * heading[0],
    ];
    let volume = dot::<Sphere, V>(&offset, &normal);
    let squared_height = volume * volume * arc[INVERSE];
    // The cosine from the parts within the plane: from the height, it would lose half its
    // digits a quarter turn away.
    let one = volume.splat(1.0);
    let towards_start = one - to_start * QUARTER_TURN.recip();
    let cosine = (towards_start * towards_start + along * along * arc[INVERSE]).root();
    V::select(is_beside, squared_height * 2.0 / (one + cosine), to_start)
}

/// The least factor by which a squared chord shrinks if its ends move inwards by up to `sag`.
#[inline]
pub(crate) fn shrinkage(sag: f64) -> f64 {
    (1.0 - sag / RADIUS).powi(2)
}
