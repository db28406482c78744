//! The vertex of one curve that is farthest from the other, usually in linear time.

use super::Polylines;
use crate::curves::Curve;
use crate::simd::Real;
use crate::space::Space;
use crate::sweep::{Fix, Recurrence, Track};
use crate::threads::Stop;

/// Each pass takes this many times as many vertices as the one before.
const REFINEMENT: usize = 16;
/// Segments on either side that a scan tries before it doubles its reach.
const FIRST_REACH: usize = 32;

/// Records that each start with a point.
#[derive(Clone, Copy)]
pub(crate) struct Vertices<'a> {
    values: &'a [f64],
    stride: usize,
    pub len: usize,
}

impl<'a> Vertices<'a> {
    #[inline(always)]
    pub fn of_track<R: Recurrence>(track: &'a Track) -> Self {
        Self { values: track.values(), stride: R::CHANNELS, len: track.len() }
    }

    #[inline(always)]
    pub fn of_curve<G: Space>(curve: Curve<'a>) -> Self {
        Self { values: curve.points, stride: G::DIMS, len: curve.len }
    }

    #[inline(always)]
    pub fn between(self, indices: std::ops::Range<usize>) -> std::slice::ChunksExact<'a, f64> {
        self.values[indices.start * self.stride..indices.end * self.stride]
            .chunks_exact(self.stride)
    }

    /// Past the end, the last vertex.
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a [f64] {
        &self.values[index.min(self.len - 1) * self.stride..][..self.stride]
    }
}

impl<G: Space, const TIMED: bool> Polylines<G, TIMED> {
    /// Vertices `first`, `first + spacing` and so on, one per lane. Spare lanes repeat the last.
    #[inline(always)]
    pub fn gather<V: Real>(zero: V, vertices: Vertices, first: usize, spacing: usize) -> Fix<V> {
        let mut fix = [zero; _];
        for (channel, lanes) in
            fix[..if TIMED { Self::CLOSES + 1 } else { G::DIMS }].iter_mut().enumerate()
        {
            *lanes = zero.gather(
                #[inline(always)]
                |lane| vertices.get(first + lane * spacing)[channel],
            );
        }
        fix
    }

    /// The largest squared gap from any of `vertices` to `line`, or `floor` if that is larger.
    /// Gives up on passing `ceiling`.
    ///
    /// A vertex is done as soon as one segment lies within the largest gap so far. The segment that
    /// served the vertex before usually does, or else the one at the same time. Coarse passes go
    /// first, so that the largest gap is nearly known before most vertices are seen.
    #[inline(always)]
    pub fn farthest<V: Real>(
        zero: V,
        vertices: Vertices,
        line: &Track,
        mut floor: f64,
        ceiling: f64,
        stop: &Stop,
    ) -> f64 {
        let (mut served, mut spacing) = (0, (vertices.len / V::LANES).max(1));
        loop {
            let mut simultaneous = 0;
            for first in (spacing / 2..vertices.len).step_by(spacing * V::LANES) {
                let lanes = Self::gather(zero, vertices, first, spacing);
                let mut gaps = Self::gap(&lanes, &line.broadcast::<Self, V>(zero, served));
                if TIMED {
                    let now = vertices.get(first + V::LANES / 2 * spacing)[Self::OPENS];
                    while line.fix::<Self>(simultaneous)[Self::NEXT_OPENS] < now {
                        simultaneous += 1;
                    }
                    gaps = gaps
                        .lesser(Self::gap(&lanes, &line.broadcast::<Self, V>(zero, simultaneous)));
                }
                if V::all(gaps.at_most(zero.splat(floor))) {
                    continue;
                }
                let centre = if TIMED { simultaneous } else { served };
                match Self::scan_outwards(&lanes, line, centre, gaps, zero.splat(floor)) {
                    Ok(segment) => served = segment,
                    Err(gaps) => floor = gaps.greatest(),
                }
                if floor > ceiling || stop.raised() {
                    return floor;
                }
            }
            if spacing == 1 {
                return floor;
            }
            spacing = spacing.div_ceil(REFINEMENT);
        }
    }

    /// Lowers `gaps` by ever more distant segments on both sides of `centre`. Returns the segment
    /// that brings the last of them within `enough`, or else the least gaps.
    #[inline(always)]
    fn scan_outwards<V: Real>(
        lanes: &Fix<V>,
        line: &Track,
        centre: usize,
        mut gaps: V,
        enough: V,
    ) -> Result<usize, V> {
        let (opens, closes) = (lanes[Self::OPENS].least(), lanes[Self::CLOSES].greatest());
        let is_open = |index: usize| {
            index < line.len()
                && (!TIMED
                    || (line.fix::<Self>(index)[Self::OPENS] <= closes
                        && opens <= line.fix::<Self>(index)[Self::NEXT_CLOSES]))
        };
        let (mut fronts, mut reach) = ([(centre, 1), (centre.wrapping_sub(1), -1)], FIRST_REACH);
        while fronts.iter().any(|front| is_open(front.0)) {
            for front in &mut fronts {
                let (mut index, direction) = *front;
                let limit = index.wrapping_add_signed(direction * reach as isize);
                while index != limit && is_open(index) {
                    gaps = gaps.lesser(Self::gap(lanes, &line.broadcast::<Self, V>(gaps, index)));
                    if V::all(gaps.at_most(enough)) {
                        return Ok(index);
                    }
                    index = index.wrapping_add_signed(direction);
                }
                front.0 = index;
            }
            reach *= 2;
        }
        Err(gaps)
    }
}
