//! The vertex of one curve that is farthest from the other, usually in linear time.

use super::Segments;
use crate::simd::Real;
use crate::threads::Stop;
use crate::track::{Fix, Track, broadcast};

/// Each pass takes this many times as many vertices as the one before.
pub(crate) const REFINEMENT: usize = 16;
/// Segments on either side that a scan tries before it doubles its reach.
const FIRST_REACH: usize = 32;

/// The largest squared gap from any vertex of `from` to `line`, or `floor` if that is larger.
/// Gives up on passing `ceiling`.
///
/// A vertex is done as soon as one segment lies within the largest gap so far. The segment that
/// served the vertex before usually does. Coarse passes go
/// first, so that the largest gap is nearly known before most vertices are seen.
#[inline(always)]
pub(crate) fn farthest<S: Segments, V: Real>(
    zero: V,
    from: &Track<V::Element>,
    line: &Track<V::Element>,
    mut floor: f64,
    ceiling: f64,
    stop: &Stop,
) -> f64 {
    let (mut served, mut spacing) = (0, from.len().div_ceil(V::LANES * REFINEMENT));
    loop {
        for first in (spacing / 2..from.len()).step_by(spacing * V::LANES) {
            let mut lanes = S::gather(zero, from, first, spacing);
            from.move_beside(line, &mut lanes[..S::DIMS]);
            floor = largest_gap::<S, V>(&lanes, line, &mut served, None, floor);
            if floor > ceiling || stop.raised() {
                return floor;
            }
        }
        if spacing == 1 {
            return floor;
        }
        spacing = spacing.div_ceil(REFINEMENT);
    }
}

/// The largest squared gap from a landmark of `from` to `line`, or `floor` if that is larger.
#[inline(always)]
pub(crate) fn farthest_landmark<S: Segments, V: Real>(
    zero: V,
    from: &Track<V::Element>,
    line: &Track<V::Element>,
    mut floor: f64,
) -> f64 {
    /// Segments between checks.
    const STRIDE: usize = 8;
    for landmarks in from.landmarks.chunks(V::LANES) {
        // The widest vectors have more lanes than there are landmarks.
        let mut lanes = S::pick(
            zero,
            from.values(),
            #[inline(always)]
            |lane| landmarks[lane % landmarks.len()],
        );
        from.move_beside(line, &mut lanes[..S::DIMS]);
        let (mut gaps, enough) = (zero.splat(f64::INFINITY), zero.splat(floor));
        for segments in line.values().chunks(STRIDE * S::CHANNELS) {
            for segment in segments.chunks_exact(S::CHANNELS) {
                gaps = gaps.shorter(S::gap(&lanes, &broadcast(zero, segment)));
            }
            if V::all(gaps.at_most(enough)) {
                break;
            }
        }
        floor = gaps.greatest().greater(floor);
    }
    floor
}

/// The largest squared gap from the vertices in `lanes` to `line`, or `floor` if that is larger.
/// Tries the segment that `served` those before, and the `simultaneous` one.
#[inline(always)]
pub(crate) fn largest_gap<S: Segments, V: Real>(
    lanes: &Fix<V>,
    line: &Track<V::Element>,
    served: &mut usize,
    simultaneous: Option<usize>,
    floor: f64,
) -> f64 {
    let (mut gaps, enough) = (S::gaps(lanes, line, *served), lanes[0].splat(floor));
    if let Some(segment) = simultaneous
        && !V::all(gaps.at_most(enough))
    {
        gaps = gaps.lesser(S::gaps(lanes, line, segment));
    }
    if !V::all(gaps.at_most(enough)) {
        match scan_outwards::<S, V>(lanes, line, simultaneous.unwrap_or(*served), gaps, enough) {
            Ok(segment) => *served = segment,
            Err(gaps) => return gaps.greatest(),
        }
    }
    floor
}

/// Lowers `gaps` by ever more distant segments on both sides of `centre`. Returns the segment
/// that brings the last of them within `enough`, or else the least gaps.
#[inline(always)]
fn scan_outwards<S: Segments, V: Real>(
    lanes: &Fix<V>,
    line: &Track<V::Element>,
    centre: usize,
    mut gaps: V,
    enough: V,
) -> Result<usize, V> {
    let (opens, closes) = match S::TIMING {
        Some(timing) => (lanes[timing.opens].least(), lanes[timing.closes].greatest()),
        None => (0.0, 0.0),
    };
    let is_open = |index: usize| {
        index < line.len()
            && S::TIMING.is_none_or(|timing| {
                let segment = line.fix::<S>(index);
                segment[timing.opens].into() <= closes
                    && opens <= segment[timing.next_closes].into()
            })
    };
    let (mut fronts, mut reach) = ([(centre, 1), (centre.wrapping_sub(1), -1)], FIRST_REACH);
    while fronts.iter().any(|front| is_open(front.0)) {
        for front in &mut fronts {
            let (mut index, direction) = *front;
            let limit = index.wrapping_add_signed(direction * reach as isize);
            while index != limit && is_open(index) {
                gaps = gaps.shorter(S::gaps(lanes, line, index));
                if V::all(gaps.at_most(enough)) {
                    return Ok(index);
                }
                index = index.wrapping_add_signed(direction);
            }
            front.0 = index;
        }
        reach *= 2;
    }
    Err(gaps)
}
