//! Straight segments, which a time window may clip. On the sphere they are chords.
//!
//! A timed track starts with a wait, as every track ends with one.

use std::ops::Range;

use super::pieces::{FIRST_PIECE, Piece};
use super::{Segments, Timing};
use crate::bisect::first_that_fails;
use crate::curves::Curve;
use crate::geometry::{Space, difference, dot, sphere};
use crate::simd::Real;
use crate::sweep::{Neighbours, Recurrence, State};
use crate::track::{Layout, Track};
use crate::window::{FOREVER, Gate, Span};

/// How curves are cut into segments and, if `TIMED`, which parts of them a vertex may meet.
#[derive(Clone)]
pub(crate) struct Polylines<G, const TIMED: bool> {
    pub space: G,
    width: f64,
    constant_speed: bool,
    pub(super) longest_piece: f64,
}

/// The part of a segment that a vertex may meet, as fractions of its length.
pub(crate) struct Clip<V: Real> {
    pub exists: V::Mask,
    pub from: V,
    pub to: V,
}

impl<G: Space> Polylines<G, false> {
    pub fn untimed(space: G) -> Self {
        Self { longest_piece: FIRST_PIECE, ..Self::uncut(space) }
    }

    /// One chord from each fix to the next, however long.
    pub fn uncut(space: G) -> Self {
        Self { space, width: 0.0, constant_speed: false, longest_piece: f64::INFINITY }
    }
}

impl<G: Space> Polylines<G, true> {
    pub fn timed(space: G, width: f64, constant_speed: bool) -> Self {
        Self { space, width, constant_speed, longest_piece: FIRST_PIECE }
    }
}

impl<G: Space, const TIMED: bool> Polylines<G, TIMED> {
    /// The vector to the next vertex.
    const STEP: usize = G::DIMS;
    /// One over its squared length, or 0 if it has none.
    const INVERSE: usize = 2 * G::DIMS;
    /// The earliest time at the vertex, and the latest plus the window; then the same for the next.
    const OPENS: usize = Self::INVERSE + 1;
    const CLOSES: usize = Self::INVERSE + 2;
    const NEXT_OPENS: usize = Self::INVERSE + 3;
    const NEXT_CLOSES: usize = Self::INVERSE + 4;
    /// The share of the segment covered in unit time, or 0 if time does not fix a position on it.
    const RATE: usize = Self::INVERSE + 5;

    #[inline(always)]
    pub fn clip<V: Real>(vertex: &[V], segment: &[V]) -> Clip<V> {
        let (zero, one) = (vertex[0].splat(0.0), vertex[0].splat(1.0));
        if !TIMED {
            return Clip { exists: zero.at_most(one), from: zero, to: one };
        }
        Clip {
            exists: segment[Self::OPENS].at_most(vertex[Self::CLOSES])
                & vertex[Self::OPENS].at_most(segment[Self::NEXT_CLOSES]),
            from: ((vertex[Self::OPENS] - segment[Self::CLOSES]) * segment[Self::RATE])
                .greater(zero),
            to: one
                - ((segment[Self::NEXT_OPENS] - vertex[Self::CLOSES]) * segment[Self::RATE])
                    .greater(zero),
        }
    }

    /// The fraction at which the segment's line passes nearest to the vertex.
    #[inline(always)]
    pub fn foot<V: Real>(vertex: &[V], segment: &[V]) -> V {
        dot::<G, V>(&difference::<G, V>(vertex, segment), Self::step(segment))
            * segment[Self::INVERSE]
    }

    /// The fraction at which the clipped segment passes nearest to the vertex.
    #[inline(always)]
    pub fn nearest<V: Real>(vertex: &[V], segment: &[V]) -> V {
        let clip = Self::clip(vertex, segment);
        Self::foot(vertex, segment).longer(clip.from).shorter(clip.to)
    }

    /// The squared distance from the vertex to a fraction of the segment.
    #[inline(always)]
    pub fn squared_at<V: Real>(vertex: &[V], segment: &[V], fraction: V) -> V {
        let mut offset = difference::<G, V>(vertex, segment);
        for (offset, &step) in offset.iter_mut().zip(Self::step(segment)) {
            *offset = offset.minus_product(step, fraction);
        }
        dot::<G, V>(&offset, &offset)
    }

    #[inline(always)]
    pub fn step<V>(segment: &[V]) -> &[V] {
        &segment[Self::STEP..Self::STEP + G::DIMS]
    }

    /// The fraction at which the segment's line comes within the squared `leash` of the vertex.
    #[inline(always)]
    pub fn entry(vertex: &[f64], segment: &[f64], leash: f64) -> f64 {
        let foot = Self::foot(vertex, segment);
        let spare = leash - Self::squared_at(vertex, segment, foot);
        foot - (spare.greater(0.0) * segment[Self::INVERSE]).sqrt()
    }

    /// The earliest time at a timed vertex.
    #[inline(always)]
    pub fn time(vertex: &[f64]) -> f64 {
        vertex[Self::OPENS]
    }

    /// The time at which a timed segment ends.
    #[inline(always)]
    pub fn end_time(segment: &[f64]) -> f64 {
        segment[Self::NEXT_OPENS]
    }

    /// Where on a timed segment its object is at `time`: at the start, if time does not fix that.
    #[inline(always)]
    pub fn fraction_at(time: f64, segment: &[f64]) -> f64 {
        ((time - segment[Self::OPENS]) * segment[Self::RATE]).lesser(1.0)
    }

    /// Whether a timed vertex is passed more than the window before `time`.
    #[inline(always)]
    pub fn closes_before(vertex: &[f64], time: f64) -> bool {
        vertex[Self::CLOSES] < time
    }

    /// Whether a timed segment ends more than the window before `time`.
    #[inline(always)]
    pub fn ends_before(segment: &[f64], time: f64) -> bool {
        segment[Self::NEXT_CLOSES] < time
    }

    /// The segments of `track` that some vertex of `other` may meet.
    pub fn open_to(other: &Track, track: &Track) -> Range<usize> {
        if !TIMED {
            return 0..track.len();
        }
        let (first, last) = (other.fix::<Self>(0), other.fix::<Self>(other.len() - 1));
        let count_while = |test: &dyn Fn(&[f64]) -> bool| {
            first_that_fails(0..track.len(), |index| test(track.fix::<Self>(index)))
        };
        count_while(&|segment| Self::ends_before(segment, Self::time(first)))
            ..count_while(&|segment| segment[Self::OPENS] <= last[Self::CLOSES])
    }

    /// The channels from `OPENS` to `RATE`.
    #[inline(always)]
    fn timing(&self, curve: Curve, Piece { fix, piece, pieces }: Piece) -> [f64; 5] {
        let [start, end] = [fix, fix + 1].map(|fix| curve.time(fix).unwrap_or(FOREVER));
        if !self.constant_speed || end == FOREVER {
            // A cut may be passed at any time during its segment.
            let latest = if piece == 0 { start } else { end };
            return [start, latest + self.width, end, end + self.width, 0.0];
        }
        let at = |piece: usize| {
            if piece == pieces {
                end
            } else {
                end.lesser(start + (end - start) * (piece as f64 / pieces as f64))
            }
        };
        let (start, end) = if pieces == 1 { (start, end) } else { (at(piece), at(piece + 1)) };
        [start, start + self.width, end, end + self.width, reciprocal(end - start)]
    }
}

impl<G: Space, const TIMED: bool> Segments for Polylines<G, TIMED> {
    const DIMS: usize = G::DIMS;
    const TIMING: Option<Timing> = if TIMED {
        Some(Timing { opens: Self::OPENS, closes: Self::CLOSES, next_closes: Self::NEXT_CLOSES })
    } else {
        None
    };

    /// The least squared distance from the vertex to the clipped segment.
    #[inline(always)]
    fn gap<V: Real>(vertex: &[V], segment: &[V]) -> V {
        let gap = Self::squared_at(vertex, segment, Self::nearest(vertex, segment));
        if TIMED { gap.only_if(Self::clip(vertex, segment).exists) } else { gap }
    }
}

impl<G: Space, const TIMED: bool> Layout for Polylines<G, TIMED> {
    const CHANNELS: usize = if TIMED { Self::RATE + 1 } else { Self::INVERSE + 1 };

    /// The track's summary is the largest sag of its segments.
    fn lay_out(&self, curve: Curve, track: &mut Track) {
        if TIMED {
            track.push(&curve.points[..G::DIMS]);
            track.push(&[0.0; 4][..G::DIMS + 1]);
            let start = Span::of(curve).first;
            track.push(&[-FOREVER, -FOREVER, start, start + self.width, 0.0]);
        }
        let mut longest = 0.0;
        self.for_each_piece(curve, |piece, start, end| {
            let step = difference::<G, f64>(end, start);
            let squared = dot::<G, f64>(&step, &step);
            longest = squared.greater(longest);
            track.push(&start[..G::DIMS]);
            track.push(&step[..G::DIMS]);
            track.push(&[reciprocal(squared)]);
            if TIMED {
                track.push(&self.timing(curve, piece));
            }
        });
        track.longest_step = longest;
        track.summary = if G::CURVED { sphere::sag(longest) } else { 0.0 };
    }
}

/// The vertex-edge bound on the squared Fréchet distance: the path through the cells whose worst
/// edge is least, ignoring the order of the points at which it crosses them.
impl<G: Space, const TIMED: bool> Recurrence for Polylines<G, TIMED> {
    const DIMS: usize = G::DIMS;
    const GATE: Option<Gate> = if TIMED {
        Some(Gate { marks: [Self::OPENS; 2], limits: [Self::NEXT_CLOSES; 2] })
    } else {
        None
    };
    const CHEAP: bool = false;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        [from.above[0].greater(Self::gap(a, b)).lesser(from.left[0].greater(Self::gap(b, a))); 2]
    }
}

/// `1 / value`, or 0 if that would be too large. Rounded so that the far end of a segment comes
/// out at a fraction of at least 1, and so at a gap of exactly 0 from itself.
#[inline(always)]
fn reciprocal(value: f64) -> f64 {
    if value < 1e-200 {
        return 0.0;
    }
    let inverse = value.recip();
    f64::from_bits(inverse.to_bits() + u64::from(inverse * value < 1.0))
}
