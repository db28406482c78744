//! A curve laid out for one recurrence.

use std::ops::Range;
use std::slice::ChunksExact;

use super::Recurrence;
use crate::curves::Curve;
use crate::simd::{MAX_LANES, Real};
use crate::window::Span;

pub(super) const MAX_CHANNELS: usize = 12;

/// One fix in vector registers. Channels past [`Recurrence::CHANNELS`] compile away.
pub(crate) type Fix<V> = [V; MAX_CHANNELS];

/// For each fix, all that a cell needs to know of it: its *channels*.
#[derive(Default)]
pub(crate) struct Track {
    values: Vec<f64>,
    channels: usize,
    len: usize,
    pub span: Span,
    /// A summary of the whole curve, if the measure needs one.
    pub summary: f64,
    /// Some fixes of note, if the measure needs them.
    pub landmarks: [usize; MAX_LANES],
}

impl Track {
    pub fn of<R: Recurrence>(recurrence: &R, curve: Curve) -> Self {
        let mut track = Self::default();
        track.load(recurrence, curve);
        track
    }

    pub fn load<R: Recurrence>(&mut self, recurrence: &R, curve: Curve) {
        self.values.clear();
        self.values.reserve((curve.len + 1) * R::CHANNELS);
        #[cfg(target_os = "linux")]
        prefer_huge_pages(self.values.spare_capacity_mut());
        (self.channels, self.span, self.summary) = (R::CHANNELS, Span::of(curve), 0.0);
        recurrence.lay_out(curve, self);
        self.len = self.values.len() / R::CHANNELS;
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
    pub fn channels(&self) -> usize {
        self.channels
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub fn fix<R: Recurrence>(&self, index: usize) -> &[f64] {
        &self.values[index * R::CHANNELS..(index + 1) * R::CHANNELS]
    }

    #[inline(always)]
    pub fn fixes<R: Recurrence>(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(R::CHANNELS)
    }

    #[inline(always)]
    pub fn between<R: Recurrence>(&self, indices: Range<usize>) -> ChunksExact<'_, f64> {
        self.values[indices.start * R::CHANNELS..indices.end * R::CHANNELS]
            .chunks_exact(R::CHANNELS)
    }

    /// Fix number `index` in every lane.
    #[inline(always)]
    pub fn broadcast<R: Recurrence, V: Real>(&self, zero: V, index: usize) -> Fix<V> {
        let mut fix = [zero; MAX_CHANNELS];
        for (lanes, &value) in fix.iter_mut().zip(self.fix::<R>(index)) {
            *lanes = zero.splat(value);
        }
        fix
    }
}

/// Touching a huge track page by page would take as long as sweeping a narrow window over it.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (memory.as_mut_ptr().cast::<u8>(), size_of_val(memory));
    if bytes >= 2 * HUGE_PAGE {
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let whole_pages = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies inside `memory`, and this advice changes none of its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}

/// The fix whose channel `c` starts at `values[c * stride]`.
#[inline(always)]
pub(crate) fn load_fix<R: Recurrence, V: Real>(zero: V, values: &[f64], stride: usize) -> Fix<V> {
    let mut fix = [zero; MAX_CHANNELS];
    for (channel, lanes) in fix[..R::CHANNELS].iter_mut().enumerate() {
        *lanes = zero.load(&values[channel * stride..]);
    }
    fix
}

/// A list of tracks that keeps their memory when it is refilled.
#[derive(Default)]
pub(crate) struct Tracks(Vec<Track>);

impl Tracks {
    pub fn load<R: Recurrence>(&mut self, recurrence: &R, curves: &[Curve]) {
        if self.0.len() < curves.len() {
            self.0.resize_with(curves.len(), Track::default);
        }
        for (track, &curve) in self.0.iter_mut().zip(curves) {
            // Otherwise every slot would grow to the longest curve that it ever held.
            if track.values.capacity() > (4 * curve.len + 512) * R::CHANNELS {
                *track = Track::default();
            }
            track.load(recurrence, curve);
        }
    }
}

impl std::ops::Deref for Tracks {
    type Target = [Track];

    fn deref(&self) -> &[Track] {
        &self.0
    }
}
