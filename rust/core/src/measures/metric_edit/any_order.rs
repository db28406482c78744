//! Edits in any order, in O(nm(n + m)) time. Short strings go one pair per lane.

use std::ops::Range;

use super::filling::Job;
use super::insert_first::InsertFirst;
use super::triangulation::Triangulation;
use crate::bounds::Bounds;
use crate::curves::{Columns, Curve, Size};
use crate::geometry::Space;
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::simd::{Aligned, Double, Level, MAX_LANES, Real, vectorize};
use crate::sweep::{Pack, extents, is_in_range};
use crate::threads::Stop;
use crate::track::{Track, Tracks};

/// The most places in a string. Two of this length take minutes, and 430 MB.
pub const LONGEST_IN_ANY_ORDER: usize = 6000;
/// Longer pairs fill vectors well by themselves, and would overflow the cache together. In single
/// precision, twice as many lanes make up for that.
const LONGEST_PACKED: usize = 80;

/// It reads the tracks of the simpler distance, whose first fix it ignores.
pub(super) struct AnyOrder<G>(pub InsertFirst<G>);

impl<G: Space> Measure for AnyOrder<G> {
    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, rounded_row, columns, doubles, singles) = Default::default();
        Box::new(AnyOrderKernel {
            layout: &self.0,
            level,
            stop,
            row,
            rounded_row,
            columns,
            doubles,
            singles,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let [first, second] = [a, b].map(|curve| Track::of(&self.0, curve));
        let mut table = Vec::with_capacity(a.len * b.len);
        let record = |_, f: f64, g: f64| table.push([f, g]);
        let job = Job { space: &self.0.0, a: &first, b: second.values(), boxes: &[], stop };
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
    rounded_row: Track<f32>,
    columns: Tracks,
    doubles: (Pack<f64>, Aligned<f64>),
    singles: (Pack<f32>, Aligned<f32>),
}

impl<G: Space> AnyOrderKernel<'_, G> {
    fn all_fit(&self, mut members: Range<usize>, longest: usize) -> bool {
        members.len() > 1
            && self.row.len() <= longest
            && members.all(|column| self.columns[column].len() <= longest)
    }

    /// Fills in the cells of the columns from `first` on.
    #[inline(always)]
    fn compare_with<W: Double>(&mut self, wide: W, first: usize, cells: &mut [f64]) {
        for (first, cells) in (first..).step_by(W::LANES).zip(cells.chunks_mut(W::LANES)) {
            let is_packed = self.all_fit(first..first + cells.len(), LONGEST_PACKED);
            let Self { layout, stop, row: a, columns, doubles, .. } = self;
            let columns = &columns[first..][..cells.len()];
            let mut least = [f64::INFINITY; MAX_LANES];
            if is_packed {
                least_in_lanes(wide, &layout.0, a, columns, doubles, stop).store(&mut least);
            } else {
                for (least, b) in least.iter_mut().zip(columns) {
                    let job = Job { space: &layout.0, a, b: b.values(), boxes: &[], stop };
                    job.fill(
                        0.0,
                        wide,
                        &mut doubles.1,
                        #[inline(always)]
                        |_, f, g| *least = least.lesser(f.lesser(g)),
                    );
                }
            }
            for ((cell, b), least) in cells.iter_mut().zip(columns).zip(least) {
                *cell = distance(least, a, b);
            }
        }
    }

    fn exact(&mut self, first: usize, cells: &mut [f64]) {
        vectorize!(self.level, wide => self.compare_with(wide, first, cells));
    }

    /// Whether single precision keeps to its stated error. Every step adds and takes off the distance
    /// between two places, and so rounds by a share of that, of the lengths and of the result.
    fn suits_single(&self, b: &Track) -> bool {
        const MOST_ROUNDED: f64 = 40.0;
        let a = &self.row;
        let (nearest, farthest) =
            a.bounds.zip(b.bounds).map_or((0.0, 0.0), |(a, b)| a.squared_gaps(&b));
        // The result is at least twice the gap, and 1e-5 of it is shared among the steps.
        let allowed = extents(a, b) + 20.0 * nearest.sqrt() / (a.len() + b.len()) as f64;
        is_in_range::<G, _>(a, b)
            && a.summary + b.summary + 4.0 * farthest.sqrt() <= MOST_ROUNDED * allowed
    }

    #[inline(always)]
    fn estimate_with<W: Real<Element = f32>>(&mut self, wide: W, cells: &mut [f64]) {
        for (first, cells) in (0..).step_by(W::LANES).zip(cells.chunks_mut(W::LANES)) {
            let members = first..first + cells.len();
            if !self.all_fit(members.clone(), 2 * LONGEST_PACKED)
                || !self.columns[members.clone()].iter().all(|b| self.suits_single(b))
            {
                self.exact(first, cells);
                continue;
            }
            let Self { layout, stop, rounded_row, singles, .. } = self;
            let columns = &self.columns[members];
            let least = least_in_lanes(wide, &layout.0, rounded_row, columns, singles, stop);
            for (lane, (cell, b)) in cells.iter_mut().zip(columns).enumerate() {
                *cell = distance(least.lane(lane), &self.row, b);
            }
        }
    }
}

/// The least value in the table of `a` and each of a vector's worth of `columns`.
#[inline(always)]
fn least_in_lanes<G: Space, W: Real>(
    wide: W,
    space: &G,
    a: &Track<W::Element>,
    columns: &[Track],
    (pack, scratch): &mut (Pack<W::Element>, Aligned<W::Element>),
    stop: &Stop,
) -> W {
    let members: [usize; 2 * MAX_LANES] = std::array::from_fn(|lane| lane);
    pack.forget();
    pack.hold::<InsertFirst<G>>(columns, &members[..columns.len()], W::LANES);
    let (lengths, boxes) = (pack.lengths, pack.boxes);
    let last = wide.gather(
        #[inline(always)]
        |lane| lengths[lane] as f64 - 2.0,
    );
    let mut least = wide.splat(f64::INFINITY);
    Job { space, a, b: pack.values(), boxes: &boxes, stop }.fill(
        wide,
        wide,
        scratch,
        #[inline(always)]
        |k, f, g| least = least.lesser(f.lesser(g).only_if(wide.splat(k as f64).at_most(last))),
    );
    least
}

impl<'a, G: Space> Kernel<'a> for AnyOrderKernel<'a, G> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row.load(self.layout, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.load(self.layout, columns);
    }

    fn compare(&mut self, cells: &mut [f64]) {
        self.exact(0, cells);
    }

    fn estimate(&mut self, cells: &mut [f64]) {
        if const { G::LONGEST_IN_SINGLE == 0.0 } {
            return self.compare(cells);
        }
        self.columns.iter_mut().for_each(|track| _ = track.find_box::<G>());
        let bounds = self.row.find_box::<G>();
        self.rounded_row.round::<G>(&self.row, bounds);
        vectorize!(self.level, wide: f32 => self.estimate_with(wide, cells));
    }
}
