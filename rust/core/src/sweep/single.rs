//! Tracks in single precision.
//!
//! A point is kept as its offset from the centre of its curve's box, and each lane adds the offset
//! between its two centres. So rounding depends on the pair's own size, wherever it lies.
//!
//! Times are only ever compared, and positive floats are ordered as their bits are. So a time is
//! kept as the float whose bits count the [`GRAIN`]s since an *epoch*, which is exact for 24 days.

use std::ops::RangeInclusive;

use super::Recurrence;
use crate::geometry::Space;
use crate::simd::Float;
use crate::track::{MAX_CHANNELS, Track, finite};
use crate::window::{FOREVER, GRAIN};

/// In single precision, this channel of a cell's first fix holds the sum of the two boxes' diagonals.
pub(crate) const EXTENTS: usize = MAX_CHANNELS - 1;
/// If a recurrence counts in units, this channel of that fix holds how many make a cost of 1.
pub(crate) const UNITS: usize = MAX_CHANNELS - 2;
/// The most by which the straight line between two fixes is off, as a share of its length plus
/// [`EXTENTS`].
pub(crate) const POSITION_ERROR: f64 = 5e-7;

/// Whether the lines between two tracks, which have their boxes, neither underflow in single
/// precision nor are too long for it.
#[inline]
pub(crate) fn is_in_range<G: Space, E>(a: &Track<E>, b: &Track<E>) -> bool {
    const SHORTEST: f64 = 1e-10;
    let squares = SHORTEST.powi(2)..G::LONGEST_IN_SINGLE.powi(2);
    a.bounds.zip(b.bounds).is_some_and(|(a, b)| squares.contains(&a.squared_gaps(&b).1))
}

/// The sum of the diagonals of their boxes.
#[inline]
pub(crate) fn extents<E>(a: &Track<E>, b: &Track<E>) -> f64 {
    a.bounds.zip(b.bounds).map_or(0.0, |(a, b)| a.diagonal + b.diagonal)
}

/// What is left of the stated error of a `distance` after the rounding of single precision.
#[inline]
pub(crate) fn spare_error(distance: f64, extents: f64) -> f64 {
    2e-6 * distance + 4e-7 * extents
}

/// The most fixes in a pair whose units are so fine that the stated error holds.
pub(crate) const LONGEST_SUM_IN_UNITS: usize = 2000;
/// The units in the dearest path that a pair could have: a little under the bits of infinity.
pub(super) const MOST_UNITS: f64 = 2.1e9;

/// The bits of the normal positive floats.
const BITS: RangeInclusive<i64> = 0x0080_0000..=0x7F7F_FFFF;
/// Epochs are multiples of this many ticks, about six days, so that most pairs have the same.
const EPOCH_STEP: i64 = GRAIN << 29;
/// Beyond this, ticks are no longer whole numbers in `f64`.
const LARGEST_TICKS: f64 = (1_u64 << 53) as f64;

/// The first and last mark of a track, unless its window cannot be decided in whole grains.
pub(super) fn span_of_marks<R: Recurrence>(track: &Track) -> Option<RangeInclusive<i64>> {
    let Some(gate) = R::GATE else { return Some(0..=0) };
    let (mut first, mut last, mut is_exact) = (i64::MAX, i64::MIN, true);
    let is_whole = |ticks: f64| (ticks as i64) as f64 == ticks;
    for fix in track.fixes::<R>() {
        for (mark, limit) in
            gate.marks.into_iter().zip(gate.limits).map(|(mark, limit)| (fix[mark], fix[limit]))
        {
            is_exact &= limit > LARGEST_TICKS || is_whole(limit);
            // Only the time before the first fix is left out: it is before all others.
            if mark > -FOREVER {
                is_exact &=
                    mark.abs() < LARGEST_TICKS && is_whole(mark) && mark as i64 % GRAIN == 0;
                (first, last) = (first.min(mark as i64), last.max(mark as i64));
            }
        }
    }
    is_exact.then_some(first..=last)
}

/// An epoch well before a time.
pub(super) fn epoch_before(time: i64) -> i64 {
    (time.div_euclid(EPOCH_STEP) - 1) * EPOCH_STEP
}

/// Whether all these marks can be counted from `epoch`.
pub(super) fn fits(marks: &RangeInclusive<i64>, epoch: i64) -> bool {
    epoch < *marks.start() && (marks.end() - epoch) / GRAIN < BITS.end() - BITS.start()
}

/// Calls `put` with each of a track's values in turn, as a lane of `E` holds it.
#[inline(always)]
pub(super) fn convert<R: Recurrence, E: Float>(track: &Track, epoch: i64, mut put: impl FnMut(E)) {
    let bounds = track.bounds.unwrap_or_default();
    let is_time = |channel| {
        R::GATE.is_some_and(|gate| gate.marks.contains(&channel) || gate.limits.contains(&channel))
    };
    for fix in track.fixes::<R>() {
        for (channel, &value) in fix[..R::CHANNELS].iter().enumerate() {
            put(E::nearest(if E::IS_SINGLE && channel < R::DIMS {
                value - bounds.centre(channel)
            } else if E::IS_SINGLE && is_time(channel) {
                let bits = (value as i64).saturating_sub(epoch) / GRAIN + BITS.start();
                f32::from_bits(bits.clamp(*BITS.start(), *BITS.end()) as u32).into()
            } else if E::IS_SINGLE {
                finite(value).into()
            } else {
                value
            }));
        }
    }
}
