//! The table of the edits in any order. `docs/metric-edit.md` derives the recurrence.
//!
//! With r the distance from a[i] to b[k], F is the cost of the edits to the left when a[i] stands
//! just before b[k], and G the same when it stands just after, both without the strings' own
//! lengths. Writing X⁺ for X + r and X⁻ for X - r, each at its own cell:
//!
//! ```text
//! F[i,k] = min(r + min(0, F⁻[i-1,k], min over h < k of G⁺[i,h] - 2 d(b[h], b[k])), F⁺[i,k-1] - r)
//! G[i,k] = min(r + min(0, G⁻[i,k-1], min over h < i of F⁺[h,k] - 2 d(a[h], a[i])), G⁺[i-1,k] - r)
//! ```
//!
//! A row of G needs only earlier rows of F, and a row of F only that row of G. So each minimum over
//! h is taken for a *block* of columns at once.

use std::marker::PhantomData;

use super::insert_first::InsertFirst;
use crate::geometry::{BoundingBox, Space};
use crate::simd::{Aligned, Float, Real};
use crate::threads::Stop;
use crate::track::{Layout, Track};

/// Vectors per block, whose minima stay in registers.
const BLOCK: usize = 4;

pub(super) struct Job<'a, G, E> {
    pub space: &'a G,
    pub a: &'a Track<E>,
    /// A track, or several interleaved.
    pub b: &'a [E],
    /// In single precision, the box of each lane's track. Its points count from the centre.
    pub boxes: &'a [BoundingBox],
    pub stop: &'a Stop,
}

impl<G: Space, E: Float> Job<'_, G, E> {
    /// Calls `visit(k, F⁺, G⁺)` for every cell, row by row. `V` has a lane per pair, and so is
    /// either the widest vector `W` or one number.
    #[inline(always)]
    pub fn fill<V: Real<Element = E>, W: Real<Element = E>>(
        &self,
        zero: V,
        wide: W,
        scratch: &mut Aligned<E>,
        mut visit: impl FnMut(usize, V, V),
    ) {
        let (a, b) = (Places::<G, f64, E>::of(self.a.values()), Places::<G, V, E>::of(self.b));
        let (n, m) = (a.len, b.len);
        // A block has `width` numbers in each row, which are those of `columns` columns.
        let (width, columns) = (BLOCK * W::LANES, BLOCK * W::LANES / V::LANES);
        let blocks = m.div_ceil(columns);
        let row = blocks * width;

        let hops_before = |block: usize| block * (block + 1) / 2 * columns * width;
        let scratch = scratch.take((n + 2) * row + hops_before(blocks) + 2 * width + n + W::LANES);
        let (f_plus, scratch) = scratch.split_at_mut(n * row);
        let (f_minus, scratch) = scratch.split_at_mut(row);
        let (g_plus, scratch) = scratch.split_at_mut(row);
        let (rungs, scratch) = scratch.split_at_mut(width);
        let (drops, scratch) = scratch.split_at_mut(width);
        let (hops_in_b, hops_in_a) = scratch.split_at_mut(hops_before(blocks));
        f_minus.fill(E::nearest(f64::INFINITY));
        g_plus.fill(E::nearest(f64::INFINITY));
        self.fill_hops(&b, wide, hops_in_b);
        let (mut offsets, bounds) = ([wide; 3], self.a.bounds.unwrap_or_default());
        for (axis, offset) in offsets.iter_mut().enumerate().filter(|_| E::IS_SINGLE) {
            *offset = wide.gather(|lane| bounds.centre(axis) - self.boxes[lane].centre(axis));
        }

        for i in (0..n).take_while(|_| !self.stop.raised()) {
            let mut place = a.everywhere(wide, i);
            for h in (0..i).step_by(W::LANES) {
                (self.space.distance(&place, &a.from(wide, h)) * 2.0).store(&mut hops_in_a[h..]);
            }
            if E::IS_SINGLE {
                place = [place[0] + offsets[0], place[1] + offsets[1], place[2] + offsets[2]];
            }
            let (mut f_plus_left, mut g_minus_left) =
                (zero.splat(f64::INFINITY), zero.splat(f64::INFINITY));
            for block in 0..blocks {
                let (first, count) = (block * columns, columns.min(m - block * columns));
                for at in (0..BLOCK).map(|vector| vector * W::LANES) {
                    self.space
                        .distance(&place, &b.from(wide, first + at / V::LANES))
                        .store(&mut rungs[at..]);
                }

                let (f_plus_above, f_plus) =
                    f_plus[block * n * width..][..(i + 1) * width].split_at_mut(i * width);
                least_differences::<f64, W, true>(wide, f_plus_above, hops_in_a, drops);
                let g_plus_here = &mut g_plus[block * width..][..width];
                for at in (0..count).map(|k| k * V::LANES) {
                    let (rung, drop) = (zero.load(&rungs[at..]), zero.load(&drops[at..]));
                    let g = (rung + drop.lesser(g_minus_left))
                        .lesser(zero.load(&g_plus_here[at..]) - rung);
                    g_minus_left = g - rung;
                    (g + rung).store(&mut g_plus_here[at..]);
                }

                let hops = &hops_in_b[hops_before(block)..][..(first + count - 1) * width];
                least_differences::<V, W, false>(wide, hops, g_plus, drops);
                let (f_minus, g_plus) =
                    (&mut f_minus[block * width..][..width], &g_plus[block * width..][..width]);
                for (k, at) in (0..count).map(|k| (first + k, k * V::LANES)) {
                    let (rung, drop) = (zero.load(&rungs[at..]), zero.load(&drops[at..]));
                    let f =
                        (rung + drop.lesser(zero.load(&f_minus[at..]))).lesser(f_plus_left - rung);
                    f_plus_left = f + rung;
                    (f - rung).store(&mut f_minus[at..]);
                    f_plus_left.store(&mut f_plus[at..]);
                    visit(k, f_plus_left, zero.load(&g_plus[at..]));
                }
            }
        }
    }

    /// For each block, and each h before its end, 2 d(b[h], b[k]). Unless h < k it is -∞, which
    /// takes that term out of the minimum.
    #[inline(always)]
    fn fill_hops<V: Real, W: Real<Element = E>>(
        &self,
        b: &Places<G, V, E>,
        wide: W,
        hops: &mut [E],
    ) {
        let (per_vector, mut slots) = (W::LANES / V::LANES, hops.chunks_exact_mut(W::LANES));
        let steps = wide.gather(
            #[inline(always)]
            |lane| (lane / V::LANES) as f64,
        );
        for first in (0..b.len).step_by(BLOCK * per_vector).take_while(|_| !self.stop.raised()) {
            for h in 0..b.len.min(first + BLOCK * per_vector) {
                let from = b.everywhere(wide, h);
                for (k, slot) in
                    (0..BLOCK).map(|vector| first + vector * per_vector).zip(&mut slots)
                {
                    let is_too_soon = steps.at_most(wide.splat(h as f64 - k as f64));
                    let mut hop = wide.splat(f64::NEG_INFINITY);
                    if h + 1 < b.len.min(k + per_vector) && k < b.len {
                        hop = W::select(
                            is_too_soon,
                            hop,
                            self.space.distance(&from, &b.from(wide, k)) * 2.0,
                        );
                    }
                    hop.store(slot);
                }
            }
        }
    }
}

/// The places of as many interleaved tracks as `V` has lanes, without the border.
struct Places<'a, G, V, E> {
    values: &'a [E],
    len: usize,
    layout: PhantomData<(G, V)>,
}

impl<'a, G: Space, V: Real, E: Float> Places<'a, G, V, E> {
    const FIX: usize = InsertFirst::<G>::CHANNELS * V::LANES;

    #[inline(always)]
    fn of(tracks: &'a [E]) -> Self {
        Self {
            values: &tracks[Self::FIX..],
            len: tracks.len() / Self::FIX - 1,
            layout: PhantomData,
        }
    }

    /// Past the end, the last place.
    #[inline(always)]
    fn axis(&self, index: usize, axis: usize) -> &[E] {
        &self.values[index.min(self.len - 1) * Self::FIX + axis * V::LANES..]
    }

    /// Place number `index` in every lane.
    #[inline(always)]
    fn everywhere<W: Real<Element = E>>(&self, wide: W, index: usize) -> [W; 3] {
        let mut place = [wide; 3];
        for (axis, lanes) in place[..G::DIMS].iter_mut().enumerate() {
            *lanes = widen::<V, W>(wide, self.axis(index, axis));
        }
        place
    }

    /// As many places from number `first` on as fill the lanes.
    #[inline(always)]
    fn from<W: Real<Element = E>>(&self, wide: W, first: usize) -> [W; 3] {
        if V::LANES == W::LANES {
            return self.everywhere(wide, first);
        }
        let mut places = [wide; 3];
        for (axis, lanes) in places[..G::DIMS].iter_mut().enumerate() {
            *lanes = wide.gather(
                #[inline(always)]
                |lane| self.axis(first + lane, axis)[0].into(),
            );
        }
        places
    }
}

/// The first `V` of `values`, as a `W`.
#[inline(always)]
fn widen<V: Real, W: Real>(wide: W, values: &[W::Element]) -> W {
    if V::LANES == W::LANES { wide.load(values) } else { wide.splat(values[0].into()) }
}

/// For each column of a block, the least of 0 and of `block[h] - weights[h]` over its rows h, or
/// without `BLOCK_FIRST` of `weights[h] - block[h]`. Each weight is a `V`.
#[inline(always)]
fn least_differences<V: Real, W: Real, const BLOCK_FIRST: bool>(
    zero: W,
    block: &[W::Element],
    weights: &[W::Element],
    out: &mut [W::Element],
) {
    let mut least = [zero; BLOCK];
    for (h, row) in block.chunks_exact(BLOCK * W::LANES).enumerate() {
        let weight = widen::<V, W>(zero, &weights[h * V::LANES..]);
        for (vector, least) in least.iter_mut().enumerate() {
            let value = zero.load(&row[vector * W::LANES..]);
            *least = least.lesser(if BLOCK_FIRST { value - weight } else { weight - value });
        }
    }
    for (vector, least) in least.iter().enumerate() {
        least.store(&mut out[vector * W::LANES..]);
    }
}
