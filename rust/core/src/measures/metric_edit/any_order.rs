//! Edits in any order, in O(nm(n + m)) time. `docs/metric-edit.md` derives the recurrence.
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
//! Short strings go one pair per lane. For a long pair, the lanes share the minima over h.

use super::insert_first::InsertFirst;
use super::triangulation::Triangulation;
use crate::curves::{Columns, Curve, Size};
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::search::Bounds;
use crate::simd::{Aligned, Level, MAX_LANES, Real, least_of, vectorize};
use crate::space::Space;
use crate::sweep::Pack;
use crate::threads::Stop;
use crate::track::{Layout, Track, Tracks, load_fix};

/// The most places in a string. Two of this length take minutes, and 430 MB.
pub const LONGEST_IN_ANY_ORDER: usize = 6000;
/// The tables of longer pairs would overflow the cache if lanes shared them.
const LONGEST_PACKED: usize = 80;

/// It reads the tracks of the simpler distance, whose first fix it ignores.
pub(super) struct AnyOrder<G>(pub InsertFirst<G>);

impl<G: Space> Measure for AnyOrder<G> {
    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, pack, scratch) = Default::default();
        Box::new(AnyOrderKernel { layout: &self.0, level, stop, row, columns, pack, scratch })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let [first, second] = [a, b].map(|curve| Track::of(&self.0, curve));
        let mut table = Vec::with_capacity(a.len * b.len);
        let record = |_, f: f64, g: f64| table.push([f, g]);
        let job = Job { space: &self.0.0, a: &first, b: second.values(), stop };
        vectorize!(level, wide => job.fill(0.0, wide, &mut Aligned::default(), record));
        if stop.raised() {
            return Alignment { distance: f64::INFINITY, detail: Detail::Edits(Vec::new()) };
        }
        let (least, merged, order) =
            Triangulation { space: &self.0.0, curves: [a, b], table: &table }.trace();
        Alignment {
            distance: distance(least, &first, &second),
            detail: self.0.edits(&merged, &order, [&first, &second]),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Outlines(&self.0)
    }

    fn effort(&self, curve: Curve) -> f64 {
        (curve.len as f64).powi(2)
    }

    fn refusal(&self, size: Size) -> Option<&'static str> {
        (size.fixes > LONGEST_IN_ANY_ORDER).then_some("a string is too long for edits in any order")
    }
}

/// Adds the strings' lengths. What is left of them by rounding alone is 0.
fn distance(least: f64, a: &Track, b: &Track) -> f64 {
    let lengths = a.summary + b.summary;
    let noise = 2.0 * f64::EPSILON * (a.len() + b.len()) as f64 * lengths;
    if least + lengths > noise { least + lengths } else { 0.0 }
}

struct Job<'a, G> {
    space: &'a G,
    a: &'a Track,
    /// A track, or several interleaved.
    b: &'a [f64],
    stop: &'a Stop,
}

impl<G: Space> Job<'_, G> {
    /// Calls `visit(k, F⁺, G⁺)` for every cell, row by row. `V` is `W`, or one number.
    #[inline(always)]
    fn fill<V: Real, W: Real>(
        &self,
        zero: V,
        wide: W,
        scratch: &mut Aligned,
        mut visit: impl FnMut(usize, V, V),
    ) {
        let (lanes, fix) = (V::LANES, InsertFirst::<G>::CHANNELS * V::LANES);
        let (n, m) = (self.a.len() - 1, self.b.len() / fix - 1);
        let b = |k: usize| &self.b[(k + 1) * fix..][..fix];
        let infinity = zero.splat(f64::INFINITY);

        let scratch = scratch.take((n * m + m * (m - 1) / 2 + n + 2 * m) * lanes);
        let (f_plus_by_column, scratch) = scratch.split_at_mut(n * m * lanes);
        let (hops_in_a, scratch) = scratch.split_at_mut(n * lanes);
        let (f_minus, scratch) = scratch.split_at_mut(m * lanes);
        let (g_plus, hops_in_b) = scratch.split_at_mut(m * lanes);
        f_minus.fill(f64::INFINITY);
        g_plus.fill(f64::INFINITY);
        let mut hops = hops_in_b.chunks_exact_mut(lanes);
        for k in (0..m).take_while(|_| !self.stop.raised()) {
            let to = load_fix::<InsertFirst<G>, V>(zero, b(k), lanes);
            for (h, hop) in (0..k).zip(&mut hops) {
                (self.space.distance(&load_fix::<InsertFirst<G>, V>(zero, b(h), lanes), &to) * 2.0)
                    .store(hop);
            }
        }

        for i in (0..n).take_while(|_| !self.stop.raised()) {
            let a = self.a.broadcast::<InsertFirst<G>, V>(zero, i + 1);
            for (h, hop) in (0..i).zip(hops_in_a.chunks_exact_mut(lanes)) {
                (self.space.distance(&self.a.broadcast::<InsertFirst<G>, V>(zero, h + 1), &a)
                    * 2.0)
                    .store(hop);
            }
            let (mut f_plus_left, mut g_minus_left, mut hops_to_k) =
                (infinity, infinity, &*hops_in_b);
            for (k, column) in f_plus_by_column.chunks_exact_mut(n * lanes).enumerate() {
                let rung =
                    self.space.distance(&a, &load_fix::<InsertFirst<G>, V>(zero, b(k), lanes));
                let drop_b =
                    least_difference(zero, wide, &g_plus[..k * lanes], &hops_to_k[..k * lanes]);
                let drop_a =
                    least_difference(zero, wide, &column[..i * lanes], &hops_in_a[..i * lanes]);
                let f = (rung + drop_b.lesser(zero.load(&f_minus[k * lanes..])))
                    .lesser(f_plus_left - rung);
                let g = (rung + drop_a.lesser(g_minus_left))
                    .lesser(zero.load(&g_plus[k * lanes..]) - rung);
                (f_plus_left, g_minus_left, hops_to_k) =
                    (f + rung, g - rung, &hops_to_k[k * lanes..]);
                f_plus_left.store(&mut column[i * lanes..]);
                (f - rung).store(&mut f_minus[k * lanes..]);
                (g + rung).store(&mut g_plus[k * lanes..]);
                visit(k, f_plus_left, g + rung);
            }
        }
    }
}

/// The least of 0 and every `values - hops`, in each lane of `V`.
#[inline(always)]
fn least_difference<V: Real, W: Real>(zero: V, wide: W, values: &[f64], hops: &[f64]) -> V {
    let least = least_of::<W, true>(wide, values, hops);
    if V::LANES == W::LANES {
        zero.gather(
            #[inline(always)]
            |lane| least.lane(lane),
        )
    } else {
        zero.splat(least.least())
    }
}

struct AnyOrderKernel<'a, G> {
    layout: &'a InsertFirst<G>,
    level: Level,
    stop: &'a Stop,
    row: Track,
    columns: Tracks,
    pack: Pack,
    scratch: Aligned,
}

impl<G: Space> AnyOrderKernel<'_, G> {
    #[inline(always)]
    fn compare_with<W: Real>(&mut self, wide: W, cells: &mut [f64]) {
        let Self { layout, stop, row: a, columns, pack, scratch, .. } = self;
        for (group, cells) in cells.chunks_mut(W::LANES).enumerate() {
            let members: [usize; MAX_LANES] = std::array::from_fn(|lane| group * W::LANES + lane);
            let members = &members[..cells.len()];
            let mut least = [f64::INFINITY; MAX_LANES];
            if members.len() > 1
                && a.len() <= LONGEST_PACKED
                && members.iter().all(|&column| columns[column].len() <= LONGEST_PACKED)
            {
                pack.forget();
                pack.hold(columns, members, W::LANES, None);
                let (b, lengths) = pack.contents();
                let last = wide.gather(
                    #[inline(always)]
                    |lane| lengths[lane] as f64 - 2.0,
                );
                let mut lanes = wide.splat(f64::INFINITY);
                Job { space: &layout.0, a, b, stop }.fill(
                    wide,
                    wide,
                    scratch,
                    #[inline(always)]
                    |k, f, g| {
                        lanes =
                            lanes.lesser(f.lesser(g).only_if(wide.splat(k as f64).at_most(last)));
                    },
                );
                lanes.store(&mut least);
            } else {
                for (least, &column) in least.iter_mut().zip(members) {
                    let job = Job { space: &layout.0, a, b: columns[column].values(), stop };
                    job.fill(
                        0.0,
                        wide,
                        scratch,
                        #[inline(always)]
                        |_, f, g| *least = least.lesser(f.lesser(g)),
                    );
                }
            }
            for ((cell, &column), least) in cells.iter_mut().zip(members).zip(least) {
                *cell = distance(least, a, &columns[column]);
            }
        }
    }
}

impl<'a, G: Space> Kernel<'a> for AnyOrderKernel<'a, G> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row.load(self.layout, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.load(self.layout, columns);
    }

    fn compare(&mut self, cells: &mut [f64]) {
        vectorize!(self.level, wide => self.compare_with(wide, cells));
    }
}
