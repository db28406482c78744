//! A few numbers that sum up a curve, and the lower bounds that they give.

use crate::curves::Curve;
use crate::geometry::{MARGIN, Space, sphere};
use crate::simd::Real;
use crate::window::{Ends, Span, TimeWindow};

// Where each feature starts. Points have three coordinates, of which the last may be 0.
const START: usize = 0;
const END: usize = 3;
/// Opposite corners of the bounding box.
const LOW: usize = 6;
const HIGH: usize = 9;
/// The centroid, or a sum of offsets.
const CENTRE: usize = 12;
/// A length of the measure's choosing, or how far the curve may bulge out of its box.
const SIZE: usize = 15;
/// The features before this are lengths, and so can be compared when the tree chooses a cut.
pub(crate) const LENGTHS: usize = 16;
const FIXES: usize = 16;
const FIRST_TIME: usize = 17;
const LAST_TIME: usize = 18;
const COUNT: usize = 19;

/// The features of one curve. Those that its measure has no use for stay 0.
#[derive(Clone, Copy, Default)]
pub struct Features([f64; COUNT]);

fn points(curve: Curve<'_>) -> std::slice::ChunksExact<'_, f64> {
    curve.points.chunks_exact(curve.columns().dims)
}

impl Features {
    pub(crate) fn of(curve: Curve) -> Self {
        let mut features = [0.0; COUNT];
        let span = Span::of(curve);
        (features[FIXES], features[FIRST_TIME], features[LAST_TIME]) =
            (curve.len as f64, span.first, span.last);
        Self(features)
    }

    fn with_point(mut self, feature: usize, point: Option<&[f64]>) -> Self {
        self.0[feature..]
            .iter_mut()
            .zip(point.unwrap_or_default())
            .for_each(|(to, from)| *to = *from);
        self
    }

    pub(crate) fn with_ends(self, curve: Curve) -> Self {
        self.with_point(START, points(curve).next()).with_point(END, points(curve).last())
    }

    pub(crate) fn with_box(self, curve: Curve) -> Self {
        let Self(mut features) =
            self.with_point(LOW, points(curve).next()).with_point(HIGH, points(curve).next());
        for point in points(curve) {
            for (axis, &value) in point.iter().enumerate() {
                features[LOW + axis] = features[LOW + axis].lesser(value);
                features[HIGH + axis] = features[HIGH + axis].greater(value);
            }
        }
        Self(features)
    }

    /// With the sum of the fixes' offsets from `origin`.
    pub(crate) fn with_sum(mut self, curve: Curve, origin: &[f64]) -> Self {
        for point in points(curve) {
            for (axis, value) in point.iter().enumerate() {
                self.0[CENTRE + axis] += value - origin[axis];
            }
        }
        self
    }

    pub(crate) fn with_centroid(self, curve: Curve) -> Self {
        let Self(mut features) = self.with_sum(curve, curve.points);
        for (centre, origin) in
            features[CENTRE..].iter_mut().zip(&curve.points[..curve.columns().dims])
        {
            *centre = origin + *centre / curve.len as f64;
        }
        Self(features)
    }

    pub(crate) fn with_size(mut self, size: f64) -> Self {
        self.0[SIZE] = size;
        self
    }

    /// With how far great circles between the fixes stray from their chords.
    pub(crate) fn with_sag<G: Space>(self, curve: Curve) -> Self {
        if !G::CURVED {
            return self;
        }
        let chords = points(curve)
            .zip(points(curve).skip(1))
            .map(|(from, to)| sphere::Sphere.proxy(from, to));
        self.with_size(sphere::sag(chords.fold(0.0, f64::greater)))
    }

    /// The number of fixes.
    pub(crate) fn len(&self) -> f64 {
        self.0[FIXES]
    }

    pub(crate) fn lengths(&self) -> [f64; LENGTHS] {
        std::array::from_fn(|feature| self.0[feature])
    }

    pub(crate) fn combine(&self, other: &Self, choose: fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|feature| choose(self.0[feature], other.0[feature])))
    }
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

    /// Between two boxes, each given by the features of its corners.
    #[inline(always)]
    fn spatial_gap(&self, query: &Features, ours: (usize, usize), theirs: (usize, usize)) -> f64 {
        let gap = |axis: usize| {
            self.gap(query, (ours.0 + axis, ours.1 + axis), (theirs.0 + axis, theirs.1 + axis))
        };
        (gap(0).powi(2) + gap(1).powi(2) + gap(2).powi(2)).sqrt()
    }

    #[inline(always)]
    fn point_gap(&self, query: &Features, ours: usize, theirs: usize) -> f64 {
        self.spatial_gap(query, (ours, ours), (theirs, theirs))
    }

    /// The distance between the starts, and between the ends.
    pub(crate) fn end_gaps(&self, query: &Features) -> (f64, f64) {
        (self.point_gap(query, START, START), self.point_gap(query, END, END))
    }

    /// The distance between any two fixes.
    pub(crate) fn box_gap(&self, query: &Features) -> f64 {
        self.spatial_gap(query, (LOW, HIGH), (LOW, HIGH))
    }

    /// The distance from the query's centroid to the other's box, and the other way round.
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

    pub(crate) fn length_gap(&self, query: &Features) -> f64 {
        self.feature_gap(query, FIXES)
    }

    pub(crate) fn shortest(&self) -> f64 {
        self.low.0[FIXES]
    }

    /// The most that either curve may bulge out of its box.
    pub(crate) fn sag(&self, query: &Features) -> f64 {
        query.0[SIZE].greater(self.high.0[SIZE])
    }

    /// The distance from the fix that sticks out most to the other curve.
    pub(crate) fn side_gap(&self, query: &Features) -> f64 {
        (LOW..HIGH + 3).map(|side| self.feature_gap(query, side)).fold(0.0, f64::greater)
            - self.sag(query)
    }

    /// The distance between two points that the window forces together: if one curve is over
    /// before the other starts, its end waits for that start.
    pub(crate) fn time_gap(&self, query: &Features, window: Option<TimeWindow>) -> f64 {
        let Some(TimeWindow { width, ends, period: None }) = window else { return 0.0 };
        let is_earlier = |ours: usize, theirs: usize| query.0[ours] + width < self.low.0[theirs];
        let is_later = |ours: usize, theirs: usize| self.high.0[theirs] + width < query.0[ours];
        let is_apart = match ends {
            Ends::Wait => false,
            Ends::Overlap => is_earlier(LAST_TIME, FIRST_TIME) || is_later(FIRST_TIME, LAST_TIME),
            Ends::Strict => [FIRST_TIME, LAST_TIME]
                .into_iter()
                .any(|time| is_earlier(time, time) || is_later(time, time)),
        };
        if is_apart {
            f64::INFINITY
        } else if is_earlier(LAST_TIME, FIRST_TIME) {
            self.point_gap(query, END, START).greater(self.waiting_gap(query, END, START))
        } else if is_later(FIRST_TIME, LAST_TIME) {
            self.point_gap(query, START, END).greater(self.waiting_gap(query, START, END))
        } else {
            0.0
        }
    }

    /// Each curve is travelled whole while the other waits at one of its ends.
    fn waiting_gap(&self, query: &Features, ours: usize, theirs: usize) -> f64 {
        let (query, low, high) = (&query.0, &self.low.0, &self.high.0);
        let along = |axis: usize| {
            let to_theirs = (query[HIGH + axis] - high[theirs + axis])
                .greater(low[theirs + axis] - query[LOW + axis]);
            let to_ours = (low[HIGH + axis] - query[ours + axis])
                .greater(query[ours + axis] - high[LOW + axis]);
            to_theirs.greater(to_ours)
        };
        along(0).greater(along(1)).greater(along(2))
    }

    /// Either Fréchet distance.
    pub(crate) fn leash(&self, query: &Features, window: Option<TimeWindow>) -> f64 {
        let (starts, ends) = self.end_gaps(query);
        self.rounded_down(
            query,
            starts
                .greater(ends)
                .greater(self.side_gap(query))
                .greater(self.time_gap(query, window)),
        )
    }

    /// `bound`, less all that rounding could have added to it or taken from the distance.
    pub(crate) fn rounded_down(&self, query: &Features, bound: f64) -> f64 {
        let magnitude: f64 = [START, LOW, HIGH]
            .into_iter()
            .flat_map(|point| point..point + 3)
            .chain([SIZE])
            .map(|feature| query.0[feature].abs())
            .sum();
        // Long arcs obey the triangle inequality only to within a share of their own length.
        let slack = MARGIN * (query.0[SIZE] + self.high.0[SIZE]);
        (bound * (1.0 - MARGIN) - slack - 1e-14 * magnitude * (query.len() + self.high.0[FIXES]))
            .greater(0.0)
    }
}
