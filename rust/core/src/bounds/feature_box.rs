//! The lower bounds that features give, on one curve or on a whole node of a tree.

use super::features::*;
use crate::geometry::{MARGIN, Space, sphere};
use crate::simd::Real;
use crate::window::{Ends, Span, TimeWindow};

/// When the query is, if it and another curve are more than the window apart.
enum Order {
    Before,
    After,
}

/// The least and greatest features of some curves. Each method bounds from below something about
/// the query and any one of them.
pub struct FeatureBox<'a> {
    pub(crate) low: &'a Features,
    pub(crate) high: &'a Features,
}

impl FeatureBox<'_> {
    /// Between the query's interval from one feature to another, and the region's.
    #[inline(always)]
    fn gap(&self, query: &Features, ours: (usize, usize), theirs: (usize, usize)) -> f64 {
        (self.low.0[theirs.0] - query.0[ours.1])
            .greater(query.0[ours.0] - self.high.0[theirs.1])
            .greater(0.0)
    }

    #[inline(always)]
    fn feature_gap(&self, query: &Features, feature: usize) -> f64 {
        self.gap(query, (feature, feature), (feature, feature))
    }

    /// The squared gap between two boxes, each given by the features of its corners.
    #[inline(always)]
    fn squared_gap(&self, query: &Features, ours: (usize, usize), theirs: (usize, usize)) -> f64 {
        let gap = |axis: usize| {
            self.gap(query, (ours.0 + axis, ours.1 + axis), (theirs.0 + axis, theirs.1 + axis))
        };
        gap(0).powi(2) + gap(1).powi(2) + gap(2).powi(2)
    }

    #[inline(always)]
    fn spatial_gap(&self, query: &Features, ours: (usize, usize), theirs: (usize, usize)) -> f64 {
        self.squared_gap(query, ours, theirs).sqrt()
    }

    #[inline(always)]
    fn squared_between(&self, query: &Features, ours: usize, theirs: usize) -> f64 {
        self.squared_gap(query, (ours, ours), (theirs, theirs))
    }

    #[inline(always)]
    fn point_gap(&self, query: &Features, ours: usize, theirs: usize) -> f64 {
        self.squared_between(query, ours, theirs).sqrt()
    }

    /// The distance between the starts, and between the ends.
    #[inline(always)]
    pub(crate) fn end_gaps(&self, query: &Features) -> (f64, f64) {
        (self.point_gap(query, START, START), self.point_gap(query, END, END))
    }

    /// The distance from the query's centroid to the other's box, and the other way round.
    #[inline(always)]
    pub(crate) fn centroid_gaps(&self, query: &Features) -> (f64, f64) {
        (
            self.spatial_gap(query, (CENTRE, CENTRE), (LOW, HIGH)),
            self.spatial_gap(query, (LOW, HIGH), (CENTRE, CENTRE)),
        )
    }

    pub(crate) fn sum_gap(&self, query: &Features) -> f64 {
        self.point_gap(query, CENTRE, CENTRE)
    }

    pub(crate) fn size_gap(&self, query: &Features) -> f64 {
        self.feature_gap(query, SIZE)
    }

    pub(crate) fn shortest(&self) -> f64 {
        self.low.0[FIXES]
    }

    /// The most that either curve may bulge out of its box.
    pub(crate) fn sag(&self, query: &Features) -> f64 {
        query.0[SIZE].greater(self.high.0[SIZE])
    }

    /// The distance from the fix that sticks out most to the other curve.
    #[inline(always)]
    pub(crate) fn side_gap(&self, query: &Features) -> f64 {
        (LOW..HIGH + 3).map(|side| self.feature_gap(query, side)).fold(0.0, f64::greater)
            - self.sag(query)
    }

    /// The least that `bound` gives for any way in which the curves may lie in time.
    #[inline(always)]
    fn least_in_time(
        &self,
        query: &Features,
        window: Option<TimeWindow>,
        bound: impl Fn(Order) -> f64,
    ) -> f64 {
        let Some(window) = window else { return 0.0 };
        let (ours, earliest, latest) = (query.span(), self.low.span(), self.high.span());
        let at = |[our_delay, their_delay]: [f64; 2]| {
            let is_earlier = |s: f64, t: f64| s + our_delay + window.width < t + their_delay;
            let is_later = |s: f64, t: f64| t + their_delay + window.width < s + our_delay;
            let (before, after) =
                (is_earlier(ours.last, earliest.first), is_later(ours.first, latest.last));
            let is_apart = match window.ends {
                Ends::Wait => false,
                Ends::Overlap => before || after,
                Ends::Strict => {
                    is_earlier(ours.first, earliest.first)
                        || is_earlier(ours.last, earliest.last)
                        || is_later(ours.first, latest.first)
                        || is_later(ours.last, latest.last)
                }
            };
            match (is_apart, before, after) {
                (true, ..) => f64::INFINITY,
                (_, true, _) => bound(Order::Before),
                (_, _, true) => bound(Order::After),
                _ => 0.0,
            }
        };
        let Some(period) = window.period else { return at([0.0; 2]) };
        // The shift never falls from the earliest curve to the latest.
        let delays = |theirs: Span| {
            TimeWindow { ends: Ends::Wait, ..window }.delays(ours, theirs).unwrap_or_default()
        };
        let (least, most) = (delays(earliest), delays(latest));
        let has_shifts_between = (most[0] - most[1]) - (least[0] - least[1]) > 1.5 * period;
        if has_shifts_between { 0.0 } else { at(least).lesser(at(most)) }
    }

    /// The distance between two points that the window forces together: if one curve is over
    /// before the other starts, its end waits for that start.
    pub(crate) fn time_gap(&self, query: &Features, window: Option<TimeWindow>) -> f64 {
        self.least_in_time(query, window, |order| match order {
            Order::Before => self.point_gap(query, END, START),
            Order::After => self.point_gap(query, START, END),
        })
    }

    /// Either Fréchet distance, from the features of [`Features::for_leash`].
    ///
    /// The bound from two fixes is rounded just as a kernel rounds their distance. Trips that tie,
    /// as all departures on one route do while they wait for each other, can then be passed over.
    #[inline(always)]
    pub(crate) fn leash<G: Space>(
        &self,
        space: &G,
        query: &Features,
        window: Option<TimeWindow>,
    ) -> f64 {
        let between = |ours: usize, theirs: usize| self.squared_between(query, ours, theirs);
        // Each curve is travelled whole while the other waits at one of its ends.
        let waiting = self.least_in_time(query, window, |order| match order {
            Order::Before => between(END, START)
                .greater(between(FAR_FROM_START, START))
                .greater(between(END, FAR_FROM_END)),
            Order::After => between(START, END)
                .greater(between(START, FAR_FROM_START))
                .greater(between(FAR_FROM_END, END)),
        });
        if waiting == f64::INFINITY {
            return waiting;
        }
        let squared = waiting.greater(between(START, START)).greater(between(END, END));
        let (fixes, sides) = (space.distance_of(squared), self.side_gap(query));
        let fixes =
            if G::CURVED && squared > sphere::NEAR { fixes * (1.0 - MARGIN) } else { fixes };
        fixes.greater(self.rounded_down(query, sides))
    }

    /// How far a kernel's estimate of a sum near `distance` may be off, with room to spare.
    pub(crate) fn error_of_estimate(&self, query: &Features, distance: f64) -> f64 {
        let side = |axis: usize| self.high.0[HIGH + axis] - self.low.0[LOW + axis];
        let diagonals = query.diagonal() + side(0) + side(1) + side(2);
        1e-4 * distance + 4e-6 * diagonals * (query.len() + self.high.0[FIXES])
    }

    /// `bound`, less all that rounding could have added to it or taken from the distance.
    #[inline(always)]
    pub(crate) fn rounded_down(&self, query: &Features, bound: f64) -> f64 {
        let size = |point: usize| {
            query.0[point].abs() + query.0[point + 1].abs() + query.0[point + 2].abs()
        };
        let magnitude = size(START) + size(LOW) + size(HIGH) + query.0[SIZE];
        // Long arcs obey the triangle inequality only to within a share of their own length.
        let slack = MARGIN * (query.0[SIZE] + self.high.0[SIZE]);
        (bound * (1.0 - MARGIN) - slack - 1e-14 * magnitude * (query.len() + self.high.0[FIXES]))
            .greater(0.0)
    }
}
