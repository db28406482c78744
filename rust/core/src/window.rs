//! Which pairs of fixes a time window or an index band admits.
//!
//! Both come down to one test. Each fix has two marks and two limits, and fix `a` *reaches* fix `b`
//! when either mark of `b` is within the matching limit of `a`. A pair is admitted when each
//! reaches the other. Marks and limits never fall along a curve, so admitted pairs form a
//! staircase.

use crate::Error;
use crate::curves::Curve;
use crate::simd::Real;

/// Stands for infinite time, yet gives 0 and not NaN when multiplied by 0.
pub(crate) const FOREVER: f64 = 1e300;

/// The step of time that single precision tells apart, in ticks: a millisecond.
pub(crate) const GRAIN: i64 = 1000;

/// What a window makes of curves that start or end at different times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    /// As [`Self::Wait`], but infinitely far apart if one ends over a window before the other starts.
    Overlap,
    /// An object waits at its first fix beforehand, and at its last fix afterwards.
    Wait,
    /// As [`Self::Wait`], but infinitely far apart unless both starts and both ends are in the window.
    Strict,
}

/// A limit on how far apart in time two coupled points may be.
#[derive(Clone, Copy, Debug)]
pub struct TimeWindow {
    /// In the unit of the curves' times. Exactly this far apart is allowed.
    pub(crate) width: f64,
    pub(crate) ends: Ends,
    /// The time after which the clock repeats, if it does.
    pub(crate) period: Option<f64>,
}

impl TimeWindow {
    /// A window of `width`, which may be infinite but not negative, on a clock that may repeat.
    pub fn new(width: f64, ends: Ends, period: Option<f64>) -> Result<Self, Error> {
        /// Wider than any two times are apart, yet nothing beside [`FOREVER`].
        const WIDEST: f64 = 1e200;
        if !period.is_none_or(|period| (1.0..WIDEST).contains(&period)) {
            Err(Error::Invalid("a period must be finite and at least one tick"))
        } else if width >= 0.0 {
            Ok(Self { width: width.min(WIDEST), ends, period })
        } else {
            Err(Error::Invalid("a window must not be negative"))
        }
    }

    /// What to add to the times of each curve before comparing them, unless they are infinitely
    /// far apart.
    ///
    /// The earlier curve moves on by the whole periods that bring the middles nearest, and by the
    /// fewer in a tie. So the order of the two changes no bit.
    #[inline]
    pub(crate) fn delays(self, a: Span, b: Span) -> Option<[f64; 2]> {
        let twice_the_lead = (b.first + b.last) - (a.first + a.last);
        let delays = match self.period {
            Some(period) if twice_the_lead.abs() > period => {
                let delay = ((twice_the_lead.abs() - period) / (2.0 * period)).ceil() * period;
                if twice_the_lead > 0.0 { [delay, 0.0] } else { [0.0, delay] }
            }
            _ => [0.0; 2],
        };
        let in_reach = |of_a: f64, of_b: f64| {
            let (s, t) = (of_a + delays[0], of_b + delays[1]);
            (s <= t + self.width, t <= s + self.width)
        };
        let is_finite = match self.ends {
            Ends::Overlap => in_reach(a.first, b.last).0 & in_reach(a.last, b.first).1,
            Ends::Wait => true,
            Ends::Strict => {
                [in_reach(a.first, b.first), in_reach(a.last, b.last)] == [(true, true); 2]
            }
        };
        is_finite.then_some(delays)
    }
}

/// The first and last time of a curve. Both are 0 if it has no times.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub first: f64,
    pub last: f64,
}

impl Span {
    pub fn of(curve: Curve) -> Self {
        Self {
            first: curve.time(0).unwrap_or(0.0),
            last: curve.time(curve.len.wrapping_sub(1)).unwrap_or(0.0),
        }
    }
}

/// A limit on the couplings of a measure on fixes.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    /// Either fix must lie within the window of the span from the other's previous fix to its next.
    Time(TimeWindow),
    /// The Sakoe-Chiba band of this radius, widened by the difference in length.
    Band(usize),
}

impl Window {
    /// The first mark and limit of fix `index`, then its second mark and limit.
    #[inline(always)]
    pub(crate) fn marks(self, curve: Curve, index: usize) -> [f64; 4] {
        match self {
            Self::Time(TimeWindow { width, .. }) => {
                let previous = curve.time(index.wrapping_sub(1)).unwrap_or(-FOREVER);
                let [own, next] = [index, index + 1].map(|fix| curve.time(fix).unwrap_or(FOREVER));
                [previous, own + width, own, next + width]
            }
            Self::Band(radius) => {
                let [index, len, radius] =
                    [index, curve.len, radius].map(|fixes| fixes as f64 * GRAIN as f64);
                [index, index + radius, index - len, index - len + radius]
            }
        }
    }

    pub(crate) fn in_time(self) -> Option<TimeWindow> {
        match self {
            Self::Time(window) => Some(window),
            Self::Band(_) => None,
        }
    }
}

/// The channels in which a fix keeps its marks and limits.
#[derive(Clone, Copy)]
pub(crate) struct Gate {
    pub marks: [usize; 2],
    pub limits: [usize; 2],
}

impl Gate {
    /// Whether mark number `which` of `b` is within that limit of `a`.
    #[inline(always)]
    pub fn passes<V: Real>(self, which: usize, a: &[V], b: &[V]) -> V::Mask {
        b[self.marks[which]].at_most(a[self.limits[which]])
    }

    /// Whether `b` is not too far ahead of `a`.
    #[inline(always)]
    pub fn reaches<V: Real>(self, a: &[V], b: &[V]) -> V::Mask {
        self.passes(0, a, b) | self.passes(1, a, b)
    }
}

/// Walks down a staircase row by row, in O(n + m) in all.
#[derive(Default)]
pub(crate) struct Staircase {
    start: usize,
    end: usize,
}

impl Staircase {
    /// The columns admitted in `row`, which follows all earlier rows.
    #[inline(always)]
    pub fn descend<'a>(
        &mut self,
        gate: Gate,
        row: &[f64],
        columns: usize,
        column: impl Fn(usize) -> &'a [f64],
    ) -> std::ops::Range<usize> {
        while self.end < columns && gate.reaches(row, column(self.end)) {
            self.end += 1;
        }
        while self.start < self.end && !gate.reaches(column(self.start), row) {
            self.start += 1;
        }
        self.start..self.end
    }
}
