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

/// A limit on how far apart in time two coupled points may be.
#[derive(Clone, Copy, Debug)]
pub struct TimeWindow {
    /// In the unit of the curves' times. Exactly this far apart is allowed.
    pub(crate) width: f64,
    /// Whether curves must also start and end within the window, rather than wait at their ends.
    pub(crate) strict: bool,
}

impl TimeWindow {
    /// A window of `width`, which may be infinite but not negative.
    pub fn new(width: f64, strict: bool) -> Result<Self, Error> {
        /// Wider than any two times are apart, yet nothing beside [`FOREVER`].
        const WIDEST: f64 = 1e200;
        if width >= 0.0 {
            Ok(Self { width: width.min(WIDEST), strict })
        } else {
            Err(Error::Invalid("a window must not be negative"))
        }
    }

    /// Whether the two curves are at a finite distance.
    pub(crate) fn joins(self, a: Span, b: Span) -> bool {
        let close = |s: f64, t: f64| s <= t + self.width && t <= s + self.width;
        !self.strict || (close(a.first, b.first) && close(a.last, b.last))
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
            first: *curve.times.first().unwrap_or(&0.0),
            last: *curve.times.last().unwrap_or(&0.0),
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
                let previous = *curve.times.get(index.wrapping_sub(1)).unwrap_or(&-FOREVER);
                let next = *curve.times.get(index + 1).unwrap_or(&FOREVER);
                [previous, curve.times[index] + width, curve.times[index], next + width]
            }
            Self::Band(radius) => {
                let (from_start, from_end) = (index as f64, index as f64 - curve.len as f64);
                [from_start, from_start + radius as f64, from_end, from_end + radius as f64]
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
