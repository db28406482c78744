//! A few numbers that sum up a curve.

use crate::curves::Curve;
use crate::geometry::{BoundingBox, Flat, Space, difference, dot, sphere};
use crate::simd::Real;
use crate::window::{Ends, Span, TimeWindow};

// Where each feature starts. Points have three coordinates, of which the last may be 0.
pub(super) const START: usize = 0;
pub(super) const END: usize = 3;
/// Opposite corners of the bounding box.
pub(super) const LOW: usize = 6;
pub(super) const HIGH: usize = 9;
/// The centroid, or a sum of offsets.
pub(super) const CENTRE: usize = 12;
/// A length of the measure's choosing, or how far the curve may bulge out of its box.
pub(super) const SIZE: usize = 15;
pub(super) const FIRST_TIME: usize = 16;
pub(super) const LAST_TIME: usize = 17;
pub(super) const FIXES: usize = 18;
/// The fixes that lie farthest from the curve's own start and end. No measure needs these and a
/// centre too.
pub(super) const FAR_FROM_START: usize = CENTRE;
pub(super) const FAR_FROM_END: usize = 19;
const COUNT: usize = 22;

/// A tree may cut along the first so many features: lengths, and then the times.
const AXES: usize = FIXES;
pub(crate) const FIRST_TIME_AXIS: usize = FIRST_TIME;

/// The features of one curve. Those that its measure has no use for stay 0.
#[derive(Clone, Copy, Default)]
pub struct Features(pub(super) [f64; COUNT]);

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
        let (low, high) = match curve.columns().dims {
            2 => bounding_box::<2>(curve.points.as_chunks().0),
            _ => bounding_box::<3>(curve.points.as_chunks().0),
        };
        self.with_point(LOW, Some(&low)).with_point(HIGH, Some(&high))
    }

    /// With all that [`FeatureBox::leash`](super::FeatureBox::leash) reads.
    pub(crate) fn for_leash<G: Space>(curve: Curve, window: Option<TimeWindow>) -> Self {
        let features = Self::of(curve).with_ends(curve).with_box(curve);
        if window.is_none_or(|window| window.ends != Ends::Wait) {
            return features;
        }
        let farthest_from = |fix: usize| {
            let away = |point: &[f64]| squared::<G>(point, curve.point::<G>(fix));
            points(curve).max_by(|a, b| away(a).total_cmp(&away(b)))
        };
        features
            .with_point(FAR_FROM_START, farthest_from(0))
            .with_point(FAR_FROM_END, farthest_from(curve.len - 1))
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
        self.with_size(largest_sag::<G>(curve.points))
    }

    /// The number of fixes.
    pub(crate) fn len(&self) -> f64 {
        self.0[FIXES]
    }

    /// The length of the bounding box's diagonal.
    pub(crate) fn diagonal(&self) -> f64 {
        Flat::<3>.distance(&self.0[LOW..], &self.0[HIGH..])
    }

    pub(crate) fn span(&self) -> Span {
        Span { first: self.0[FIRST_TIME], last: self.0[LAST_TIME] }
    }

    pub(crate) fn axes(&self) -> [f64; AXES] {
        std::array::from_fn(|feature| self.0[feature])
    }

    pub(crate) fn combine(&self, other: &Self, choose: fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|feature| choose(self.0[feature], other.0[feature])))
    }
}

/// The squared straight line between two points.
#[inline(always)]
pub(super) fn squared<G: Space>(a: &[f64], b: &[f64]) -> f64 {
    let offset = difference::<G, f64>(a, b);
    dot::<G, f64>(&offset, &offset)
}

/// How far great circles between consecutive points stray from their chords.
pub(super) fn largest_sag<G: Space>(points: &[f64]) -> f64 {
    if !G::CURVED {
        return 0.0;
    }
    let steps = points.as_chunks::<3>().0.windows(2);
    sphere::sag(steps.map(|ends| squared::<G>(&ends[0], &ends[1])).fold(0.0, f64::greater))
}

/// The lowest and highest corner, padded to three coordinates. There must be a point.
#[inline(always)]
pub(super) fn bounding_box<const DIMS: usize>(points: &[[f64; DIMS]]) -> ([f64; 3], [f64; 3]) {
    let BoundingBox { low, high, .. } =
        BoundingBox::of::<Flat<DIMS>>(points.iter().map(|it| &it[..]));
    (low, high)
}
