//! Edits in any order, in O(nm(n + m)) time. Short strings go one pair per lane.

use super::filling::Job;
use super::insert_first::InsertFirst;
use super::triangulation::Triangulation;
use crate::bounds::Bounds;
use crate::curves::{Columns, Curve, Size};
use crate::geometry::Space;
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::simd::{Aligned, Double, Level, MAX_LANES, Real, vectorize};
use crate::sweep::Pack;
use crate::threads::Stop;
use crate::track::{Track, Tracks};

/// The most places in a string. Two of this length take minutes, and 430 MB.
pub const LONGEST_IN_ANY_ORDER: usize = 6000;
/// Longer pairs fill vectors well by themselves, and would overflow the cache together.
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
            detail: self.0.edits(&merged, &order, [&first, &second], stop),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(&self.0)
    }

    fn effort(&self, curve: Curve) -> f64 {
        curve.len as f64 * (1.0 + curve.len as f64 / 16.0)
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

struct AnyOrderKernel<'a, G> {
    layout: &'a InsertFirst<G>,
    level: Level,
    stop: &'a Stop,
    row: Track,
    columns: Tracks,
    pack: Pack<f64>,
    scratch: Aligned,
}

impl<G: Space> AnyOrderKernel<'_, G> {
    #[inline(always)]
    fn compare_with<W: Double>(&mut self, wide: W, cells: &mut [f64]) {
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
                pack.hold::<InsertFirst<G>>(columns, members, W::LANES);
                let lengths = pack.lengths;
                let b = pack.values();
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
