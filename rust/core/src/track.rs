//! A curve, laid out as one kernel wants it.

use std::ops::Range;
use std::slice::ChunksExact;

use crate::curves::Curve;
use crate::geometry::{BoundingBox, Space};
use crate::pages;
use crate::simd::{MAX_LANES, Real};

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
#[derive(Default)]
pub(crate) struct Track {
    values: Vec<f64>,
    channels: usize,
    len: usize,
    /// A summary of the whole curve, if the measure needs one.
    pub summary: f64,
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
    pub fn find_box<G: Space>(&mut self) {
        let points = self.values.chunks_exact(self.channels);
        self.bounds.get_or_insert_with(|| BoundingBox::of::<G>(points));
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

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub fn fix<L: Layout>(&self, index: usize) -> &[f64] {
        &self.values[index * L::CHANNELS..(index + 1) * L::CHANNELS]
    }

    #[inline(always)]
    pub fn fixes<L: Layout>(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(L::CHANNELS)
    }

    #[inline(always)]
    pub fn between<L: Layout>(&self, indices: Range<usize>) -> ChunksExact<'_, f64> {
        self.values[indices.start * L::CHANNELS..indices.end * L::CHANNELS]
            .chunks_exact(L::CHANNELS)
    }

    /// Fix number `index` in every lane.
    #[inline(always)]
    pub fn broadcast<L: Layout, V: Real>(&self, zero: V, index: usize) -> Fix<V> {
        let mut fix = [zero; MAX_CHANNELS];
        for (lanes, &value) in fix.iter_mut().zip(self.fix::<L>(index)) {
            *lanes = zero.splat(value);
        }
        fix
    }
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
