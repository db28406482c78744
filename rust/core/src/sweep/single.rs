//! Tracks in single precision.
//!
//! A point is kept as its offset from the centre of its curve's box, and each lane adds the offset
//! between its two centres. So rounding depends on the pair's own size, wherever it lies.
//!
//! Times are only ever compared, and positive floats are ordered as their bits are. So a time is
//! kept as the float whose bits count the [`GRAIN`]s since an *epoch*, which is exact for 24 days.

use std::ops::RangeInclusive;

use super::Recurrence;
use crate::geometry::{BoundingBox, Space, each_axis};
use crate::simd::{Float, Real};
use crate::track::{Fix, MAX_CHANNELS, Track, finite};
use crate::window::{FOREVER, GRAIN};

/// If a recurrence counts in units, this channel of a cell's first fix holds how many make a cost of 1.
pub(crate) const UNITS: usize = MAX_CHANNELS - 1;
/// If it has a tolerance, these hold the proxies between which a match is in doubt.
pub(crate) const DOUBTFUL: [usize; 2] = [MAX_CHANNELS - 3, MAX_CHANNELS - 2];
/// The most by which the straight line between two fixes is off, as a share of its length plus the
/// [`extents`].
const POSITION_ERROR: f64 = 5e-7;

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

/// With more fixes in a pair than this, units are seldom so fine that the stated error holds.
pub(crate) const LONGEST_SUM_IN_UNITS: usize = 6000;
/// The units in the dearest path that a pair could have: a little under the bits of infinity.
const MOST_UNITS: f64 = 2.1e9;

/// What a sweep in single precision needs to know of a pair.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// What moves a point of the first curve among those of the second.
    pub offset: [f64; 3],
    /// The value of [`UNITS`], which is 0 if there are none.
    units: f64,
    extents: f64,
    fixes: f64,
}

impl Frame {
    #[inline(always)]
    pub fn new<R: Recurrence>(
        recurrence: &R,
        a: &BoundingBox,
        b: &BoundingBox,
        fixes: usize,
    ) -> Self {
        let (offset, fixes) = (each_axis(|axis| a.centre(axis) - b.centre(axis)), fixes as f64);
        // Idle lanes may be of any size.
        let units = |dearest: f64| (MOST_UNITS / (fixes * dearest)).clamp(1e-30, 1e30) as f32;
        let units = recurrence.dearest_cell(a.squared_gaps(b).1).map_or(0.0, units).into();
        Self { offset, units, extents: a.diagonal + b.diagonal, fixes }
    }

    /// A fix with only the channels that single precision adds, from each lane's frame.
    #[inline(always)]
    pub fn constants<'a, R: Recurrence, V: Real>(
        recurrence: &R,
        zero: V,
        of_lane: impl Fn(usize) -> &'a Self,
    ) -> Fix<V> {
        let mut fix = [zero; _];
        if V::IS_SINGLE {
            fix[UNITS] = zero.gather(
                #[inline(always)]
                |lane| of_lane(lane).units,
            );
            let error = zero.gather(
                #[inline(always)]
                |lane| of_lane(lane).extents * POSITION_ERROR,
            );
            let chord = recurrence.tolerance();
            let inner = (zero.splat(chord * (1.0 - POSITION_ERROR)) - error).greater(zero);
            let outer = zero.splat(chord * (1.0 + POSITION_ERROR)) + error;
            (fix[DOUBTFUL[0]], fix[DOUBTFUL[1]]) = (inner * inner, outer * outer);
        }
        fix
    }

    /// A cost as the cells of the sweep hold it.
    #[inline(always)]
    pub fn held(&self, cost: f64) -> f64 {
        let units = self.units;
        if units == 0.0 || cost < 0.0 {
            return cost;
        }
        f32::from_bits(((cost * units + 0.5) as u32).min(f32::INFINITY.to_bits())).into()
    }

    /// The cost that a cell holds, or NaN if its units are too coarse for the stated error.
    #[inline(always)]
    pub fn cost(&self, held: f64) -> f64 {
        let units = self.units;
        if units == 0.0 || held == f64::INFINITY {
            return held;
        }
        let cost = f64::from((held as f32).to_bits()) / units;
        // Whole units add up exactly, so most of the error in proportion to the sum is spare.
        let spare = 4e-6 * cost + spare_error(cost, self.fixes * self.extents);
        if 0.5 * self.fixes / units <= spare { cost } else { f64::NAN }
    }
}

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
    for fix in track.fixes::<R>() {
        (0..R::CHANNELS).for_each(|channel| put(rounded::<R, E>(fix, channel, &bounds, epoch)));
    }
}

/// One channel of a fix as a lane of `E` holds it, if points count from the centre of `bounds`.
#[inline(always)]
pub(super) fn rounded<R: Recurrence, E: Float>(
    fix: &[f64],
    channel: usize,
    bounds: &BoundingBox,
    epoch: i64,
) -> E {
    let value = fix[channel];
    let is_time =
        R::GATE.is_some_and(|gate| gate.marks.contains(&channel) || gate.limits.contains(&channel));
    E::nearest(if !E::IS_SINGLE {
        value
    } else if channel < R::DIMS {
        value - bounds.centre(channel)
    } else if is_time {
        let bits = (value as i64).saturating_sub(epoch) / GRAIN + BITS.start();
        f32::from_bits(bits.clamp(*BITS.start(), *BITS.end()) as u32).into()
    } else {
        finite(value).into()
    })
}
