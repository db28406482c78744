//! A curve as a few boxes, each around a run of fixes, and the bounds from the gaps between them.
//!
//! All gaps of a pair take a few vector instructions in single precision, about a local origin.
//! Each is then lowered by more than rounding can have added, so the bounds stay true.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::features::{bounding_box, largest_sag};
use super::frame::Frame;
use crate::curves::Curve;
use crate::geometry::Space;
use crate::simd::{Level, Real};

const LANES: usize = 8;
const MOST_RUNS: usize = 64;
/// Runs per square root of the fixes. Gaps then cost a small share of a sweep at every length.
const DENSITY: f64 = 2.4;
/// The error of a sum of gaps, as a share of itself.
const SUM_ROUNDING: f64 = 1e-4;

/// Eight runs. Spare lanes repeat the last, with no fixes.
#[derive(Clone, Copy, Default)]
struct Boxes {
    low: [[f32; LANES]; 3],
    high: [[f32; LANES]; 3],
    fixes: [f32; LANES],
}

/// Which of a curve's two covers to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grain {
    /// One vector of boxes, which rules out most pairs at a fraction of the cost.
    Coarse,
    Fine,
}

/// Boxes that cover one curve, twice over.
pub struct Runs {
    frame: Frame,
    coarse: [Boxes; 1],
    boxes: Vec<Boxes>,
    len: usize,
    fixes: usize,
    dims: usize,
}

impl Runs {
    /// Boxes around the fixes.
    pub(crate) fn of_fixes<G: Space>(curve: Curve) -> Self {
        if G::DIMS == 2 { Self::cover::<2>(curve, 0) } else { Self::cover::<3>(curve, 0) }
    }

    /// Boxes around the fixes and the segments that leave them.
    pub(crate) fn of_segments<G: Space>(curve: Curve) -> Self {
        let mut runs =
            if G::DIMS == 2 { Self::cover::<2>(curve, 1) } else { Self::cover::<3>(curve, 1) };
        runs.frame.slack += largest_sag::<G>(curve.points);
        runs
    }

    /// Each box also takes in the `overlap` fixes after its run.
    fn cover<const DIMS: usize>(curve: Curve, overlap: usize) -> Self {
        let points = curve.points.as_chunks::<DIMS>().0;
        let step = |fix: usize| -> f64 {
            let next = points.get(fix + 1).unwrap_or(&points[fix]);
            next.iter().zip(&points[fix]).map(|(to, from)| (to - from).abs()).sum()
        };
        let most = ((DENSITY * (curve.len as f64).sqrt()) as usize).clamp(1, MOST_RUNS);
        let most = most.next_multiple_of(LANES);
        // Runs take equal shares of the path and the fixes together: a stay needs few boxes, but
        // its many fixes weigh much.
        let per_fix = ((0..curve.len).map(step).sum::<f64>() / curve.len as f64).greater(1e-300);
        let share = 2.0 * per_fix * curve.len as f64 / most as f64;

        let (frame, boxes) = (Frame::around(points), Vec::with_capacity(most / LANES));
        let mut runs =
            Self { frame, coarse: Default::default(), boxes, len: 0, fixes: curve.len, dims: DIMS };
        let (mut start, mut covered) = (0, 0.0);
        for fix in 0..curve.len {
            covered += per_fix + step(fix);
            let is_full = covered >= share * (runs.len + 1) as f64 && runs.len + 1 < most;
            if is_full || fix + 1 == curve.len {
                let end = (fix + 1 + overlap).min(curve.len);
                runs.push(bounding_box(&points[start..end]), fix + 1 - start);
                start = fix + 1;
            }
        }
        runs.merge();
        runs
    }

    /// Makes each coarse box of a few consecutive fine ones.
    fn merge(&mut self) {
        let [coarse] = &mut self.coarse;
        (coarse.low, coarse.high) = ([[f32::INFINITY; LANES]; 3], [[f32::NEG_INFINITY; LANES]; 3]);
        for (at, boxes) in self.boxes.iter().enumerate() {
            for lane in 0..LANES {
                let to = (at * LANES + lane) / self.boxes.len();
                coarse.fixes[to] += boxes.fixes[lane];
                for axis in 0..3 {
                    coarse.low[axis][to] = coarse.low[axis][to].min(boxes.low[axis][lane]);
                    coarse.high[axis][to] = coarse.high[axis][to].max(boxes.high[axis][lane]);
                }
            }
        }
    }

    fn at(&self, grain: Grain) -> Cover<'_> {
        match grain {
            Grain::Coarse => Cover { boxes: &self.coarse, len: LANES, fixes: self.fixes },
            Grain::Fine => Cover { boxes: &self.boxes, len: self.len, fixes: self.fixes },
        }
    }

    fn push(&mut self, (low, high): ([f64; 3], [f64; 3]), fixes: usize) {
        let lane = self.len % LANES;
        if lane == 0 {
            self.boxes.push(Boxes::default());
        }
        let boxes = &mut self.boxes[self.len / LANES];
        for (axis, origin) in self.frame.origin.iter().enumerate() {
            boxes.low[axis][lane..].fill((low[axis] - origin) as f32);
            boxes.high[axis][lane..].fill((high[axis] - origin) as f32);
        }
        boxes.fixes[lane] = fixes as f32;
        self.len += 1;
    }
}

/// The runs of one grain.
#[derive(Clone, Copy)]
struct Cover<'a> {
    boxes: &'a [Boxes],
    len: usize,
    fixes: usize,
}

/// The gap between every run of one curve and every run of another.
pub struct Gaps<'a> {
    runs: [Cover<'a>; 2],
    level: Level,
    /// A row for each run of the first curve.
    table: &'a [[f32; LANES]],
    /// For each curve, the least gap of each run.
    least: [[f32; MOST_RUNS]; 2],
    /// The most by which a gap may overstate the distance between two points.
    slack: f64,
}

impl<'a> Gaps<'a> {
    /// The gaps, unless single precision cannot hold them. `table` is room to keep them in.
    #[inline]
    pub(crate) fn between(
        [a, b]: [&'a Runs; 2],
        grain: Grain,
        level: Level,
        table: &'a mut Vec<[f32; LANES]>,
    ) -> Option<Self> {
        // Beyond this many, single precision miscounts fixes.
        let (offset, slack) =
            a.frame.seen_from(&b.frame).filter(|_| a.fixes.max(b.fixes) < 1 << 24)?;
        let (dims, a, b) = (a.dims, a.at(grain), b.at(grain));
        table.resize(table.len().max(a.len * b.boxes.len()), [0.0; LANES]);
        let table = &mut table[..a.len * b.boxes.len()];
        let mut least = [[f32::INFINITY; MOST_RUNS]; 2];
        match dims {
            2 => dispatch!(level, simd => fill::<_, 2>(simd, [a, b], offset, table, &mut least)),
            _ => dispatch!(level, simd => fill::<_, 3>(simd, [a, b], offset, table, &mut least)),
        }
        Some(Self { runs: [a, b], level, table, least, slack })
    }

    /// The numbers of fixes of the two curves.
    pub(crate) fn fixes(&self) -> [f64; 2] {
        [self.runs[0].fixes as f64, self.runs[1].fixes as f64]
    }

    /// For each curve, the mean distance from its fixes to the other.
    pub(crate) fn means(&self) -> [f64; 2] {
        let mean = |side: usize| {
            let sum = self.sum_over_fixes(side, &self.least[side], |gap| gap);
            (sum * (1.0 - SUM_ROUNDING) / self.fixes()[side] - self.slack).greater(0.0)
        };
        [mean(0), mean(1)]
    }

    /// For each curve, at least the number of its fixes that have one of the other's this near.
    pub(crate) fn fixes_within(&self, distance: f64) -> [f64; 2] {
        let limit = ((distance + self.slack) as f32).next_up();
        let is_near = |gap: f32| if gap <= limit { 1.0 } else { 0.0 };
        let count = |side: usize| self.sum_over_fixes(side, &self.least[side], is_near);
        [count(0), count(1)]
    }

    /// The sum of the distances of any set of pairs that uses every fix of both curves.
    ///
    /// Each fix of one curve pays its least gap. Each of the other then pays the least that any of
    /// its gaps has left, as in the Hungarian method's first step. Either curve may go first.
    pub(crate) fn least_coupling(&self) -> f64 {
        let mut left = [[f32::INFINITY; MOST_RUNS]; 2];
        dispatch!(self.level, simd => self.reduce(simd, &mut left));
        let paid = |first: usize| {
            self.sum_over_fixes(first, &self.least[first], |gap| gap)
                + self.sum_over_fixes(1 - first, &left[1 - first], |gap| gap)
        };
        let [n, m] = self.fixes();
        (paid(0).greater(paid(1)) * (1.0 - SUM_ROUNDING) - self.slack * (n + m)).greater(0.0)
    }

    /// For each run, the least of its gaps less the least gap of the other run.
    #[inline(always)]
    fn reduce<S: Simd>(&self, simd: S, [of_rows, of_columns]: &mut [[f32; MOST_RUNS]; 2]) {
        let rows = self.table.chunks_exact(self.runs[1].boxes.len());
        for ((row, &row_least), of_row) in rows.zip(&self.least[0]).zip(of_rows) {
            let mut left = f32x8::splat(simd, f32::INFINITY);
            let columns = self.least[1].as_chunks::<LANES>().0.iter();
            for ((gaps, column_least), of_column) in
                row.iter().zip(columns).zip(of_columns.as_chunks_mut::<LANES>().0)
            {
                let gaps = f32x8::from_slice(simd, gaps);
                left = left.min(gaps - f32x8::from_slice(simd, column_least));
                f32x8::from_slice(simd, of_column).min(gaps - row_least).store_slice(of_column);
            }
            *of_row = left.reduce_min();
        }
    }

    /// The sum, over one curve's fixes, of a term from their run's value.
    #[inline(always)]
    fn sum_over_fixes(&self, side: usize, values: &[f32], term: impl Fn(f32) -> f32) -> f64 {
        let mut sums = [0.0; LANES];
        for (boxes, values) in self.runs[side].boxes.iter().zip(values.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                // A spare lane has no fixes, and may hold infinity.
                let value = if values[lane] < f32::MAX { values[lane] } else { f32::MAX };
                sums[lane] += boxes.fixes[lane] * term(value);
            }
        }
        sums.iter().sum::<f32>().into()
    }
}

/// Writes the gaps, and the least of each row and column. `offset` is from b's origin to a's.
#[inline(always)]
fn fill<S: Simd, const DIMS: usize>(
    simd: S,
    [a, b]: [Cover; 2],
    offset: [f32; 3],
    table: &mut [[f32; LANES]],
    [of_rows, of_columns]: &mut [[f32; MOST_RUNS]; 2],
) {
    let zero = f32x8::splat(simd, 0.0);
    for (run, (row, of_row)) in table.chunks_exact_mut(b.boxes.len()).zip(of_rows).enumerate() {
        let (ours, lane) = (&a.boxes[run / LANES], run % LANES);
        let (mut low, mut high) = ([zero; 3], [zero; 3]);
        for axis in 0..DIMS {
            low[axis] = f32x8::splat(simd, ours.low[axis][lane]) + offset[axis];
            high[axis] = f32x8::splat(simd, ours.high[axis][lane]) + offset[axis];
        }
        let mut least = f32x8::splat(simd, f32::INFINITY);
        for ((cells, theirs), of_column) in
            row.iter_mut().zip(b.boxes).zip(of_columns.as_chunks_mut::<LANES>().0)
        {
            let mut squared = zero;
            for axis in 0..DIMS {
                let gap = (f32x8::from_slice(simd, &theirs.low[axis]) - high[axis])
                    .max(low[axis] - f32x8::from_slice(simd, &theirs.high[axis]))
                    .max(zero);
                squared = gap.mul_add(gap, squared);
            }
            let gaps = squared.sqrt();
            gaps.store_slice(cells);
            least = least.min(gaps);
            f32x8::from_slice(simd, of_column).min(gaps).store_slice(of_column);
        }
        *of_row = least.reduce_min();
    }
}
