//! A curve, laid out as one kernel wants it.

use std::ops::Range;
use std::slice::ChunksExact;

use crate::curves::Curve;
use crate::geometry::{BoundingBox, Space};
use crate::pages;
use crate::simd::{Float, MAX_LANES, Real};

pub(crate) const MAX_CHANNELS: usize = 12;

/// One fix in vector registers. Channels past [`Layout::CHANNELS`] compile away.
pub(crate) type Fix<V> = [V; MAX_CHANNELS];

/// How a kernel wants its curves.
pub(crate) trait Layout {
    /// Numbers per fix.
    const CHANNELS: usize;

    /// Appends the fixes of `curve` to an empty track.
    fn lay_out(&self, curve: Curve, track: &mut Track);
}

/// For each fix, all that a cell needs to know of it: its *channels*.
///
/// In single precision, its points count from the centre of its box.
#[derive(Default)]
pub(crate) struct Track<E = f64> {
    values: Vec<E>,
    channels: usize,
    len: usize,
    /// A summary of the whole curve, if the measure needs one.
    pub summary: f64,
    /// The square of its longest segment, if the measure has segments.
    pub longest_step: f64,
    /// The box of its points, once [`Self::find_box`] has been called.
    pub bounds: Option<BoundingBox>,
    /// Some fixes of note, if the measure needs them.
    pub landmarks: [usize; MAX_LANES],
}

impl Track {
    pub fn of<L: Layout>(layout: &L, curve: Curve) -> Self {
        let mut track = Self::default();
        track.load(layout, curve);
        track
    }

    pub fn load<L: Layout>(&mut self, layout: &L, curve: Curve) {
        self.values.clear();
        // Otherwise every track of a list would grow to the longest curve that it ever held.
        if self.values.capacity() > (4 * curve.len + 512) * L::CHANNELS {
            self.values = Vec::new();
        }
        pages::reserve(&mut self.values, (curve.len + 1) * L::CHANNELS);
        (self.channels, self.summary, self.bounds) = (L::CHANNELS, 0.0, None);
        layout.lay_out(curve, self);
        self.len = self.values.len() / L::CHANNELS;
    }

    /// Finds the box of the points with which its fixes begin.
    #[inline]
    pub fn find_box<G: Space>(&mut self) -> BoundingBox {
        let points = || self.values.chunks_exact(self.channels);
        *self.bounds.get_or_insert_with(|| BoundingBox::of::<G>(points()))
    }

    /// A copy of some fixes.
    pub fn part(&self, fixes: Range<usize>) -> Self {
        let values = self.values[fixes.start * self.channels..fixes.end * self.channels].to_vec();
        Self { values, len: fixes.len(), ..*self }
    }

    /// Appends channels, fix after fix.
    #[inline(always)]
    pub fn push(&mut self, channels: &[f64]) {
        self.values.extend_from_slice(channels);
    }
}

impl Track<f32> {
    /// Becomes a copy of `exact`, which has no times, and whose points lie in `bounds`.
    pub fn round<G: Space>(&mut self, exact: &Track, bounds: BoundingBox) {
        let mut origin = [0.0; MAX_CHANNELS];
        (0..G::DIMS).for_each(|axis| origin[axis] = bounds.centre(axis));
        self.values.clear();
        for fix in exact.values.chunks_exact(exact.channels) {
            self.values
                .extend(fix.iter().zip(origin).map(|(value, origin)| finite(value - origin)));
        }
        (self.channels, self.len) = (exact.channels, exact.len);
        self.landmarks = exact.landmarks;
        (self.summary, self.bounds) = (exact.summary, Some(bounds));
    }
}

/// In single precision. The inverse of a negligible length must not become infinite.
#[inline(always)]
pub(crate) fn finite(value: f64) -> f32 {
    value.lesser(f32::MAX.into()) as f32
}

impl<E: Float> Track<E> {
    /// Moves its `points` to where they stand among those of `other`.
    #[inline(always)]
    pub fn move_beside<V: Real>(&self, other: &Self, points: &mut [V]) {
        if let (true, Some(own), Some(other)) = (E::IS_SINGLE, &self.bounds, &other.bounds) {
            for (axis, lanes) in points.iter_mut().enumerate() {
                *lanes = *lanes + lanes.splat(own.centre(axis) - other.centre(axis));
            }
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn values(&self) -> &[E] {
        &self.values
    }

    #[inline(always)]
    pub fn fix<L: Layout>(&self, index: usize) -> &[E] {
        &self.values[index * L::CHANNELS..(index + 1) * L::CHANNELS]
    }

    #[inline(always)]
    pub fn fixes<L: Layout>(&self) -> ChunksExact<'_, E> {
        self.values.chunks_exact(L::CHANNELS)
    }

    #[inline(always)]
    pub fn between<L: Layout>(&self, indices: Range<usize>) -> ChunksExact<'_, E> {
        self.values[indices.start * L::CHANNELS..indices.end * L::CHANNELS]
            .chunks_exact(L::CHANNELS)
    }
}

/// One fix in every lane.
#[inline(always)]
pub(crate) fn broadcast<V: Real>(zero: V, values: &[V::Element]) -> Fix<V> {
    let mut fix = [zero; MAX_CHANNELS];
    for (lanes, &value) in fix.iter_mut().zip(values) {
        *lanes = zero.splat(value.into());
    }
    fix
}

/// The fix whose channel `c` starts at `values[c * stride]`.
#[inline(always)]
pub(crate) fn load_fix<L: Layout, V: Real>(
    zero: V,
    values: &[V::Element],
    stride: usize,
) -> Fix<V> {
    let mut fix = [zero; MAX_CHANNELS];
    for (channel, lanes) in fix[..L::CHANNELS].iter_mut().enumerate() {
        *lanes = zero.load(&values[channel * stride..]);
    }
    fix
}

/// A list of tracks that keeps their memory when it is refilled.
#[derive(Default)]
pub(crate) struct Tracks {
    tracks: Vec<Track>,
    len: usize,
}

impl Tracks {
    pub fn load<L: Layout>(&mut self, layout: &L, curves: &[Curve]) {
        self.len = curves.len();
        if self.tracks.len() < curves.len() {
            self.tracks.resize_with(curves.len(), Track::default);
        }
        for (track, &curve) in self.tracks.iter_mut().zip(curves) {
            track.load(layout, curve);
        }
    }
}

impl std::ops::Deref for Tracks {
    type Target = [Track];

    fn deref(&self) -> &[Track] {
        &self.tracks[..self.len]
    }
}

impl std::ops::DerefMut for Tracks {
    fn deref_mut(&mut self) -> &mut [Track] {
        &mut self.tracks[..self.len]
    }
}

/// The fixes that lie farthest out in eight directions.
pub(crate) fn outermost<G: Space>(curve: Curve) -> [usize; MAX_LANES] {
    let (mut extents, mut fixes) = ([f64::NEG_INFINITY; MAX_LANES], [0; MAX_LANES]);
    for (fix, point) in curve.points.chunks_exact(G::DIMS).enumerate() {
        let (x, y, skew) = (point[0], point[1], point[0] - point[1]);
        let third = if G::DIMS == 3 { point[2] } else { x + y };
        for (direction, extent) in
            [x, y, skew, third, -x, -y, -skew, -third].into_iter().enumerate()
        {
            fixes[direction] =
                std::hint::select_unpredictable(extent > extents[direction], fix, fixes[direction]);
            extents[direction] = extent.greater(extents[direction]);
        }
    }
    fixes
}
