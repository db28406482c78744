//! A packed tree of boxes in space and time.
//!
//! A box is stored once however large it is, so a step across an ocean costs no more room than one
//! across a street, and no cell size has to suit both.

use crate::Error;
use crate::geometry::Space;
use crate::geometry::motion::{Point, bulge};
use crate::simd::Real;
use crate::threads::Run;

const FANOUT: usize = 8;

/// Unlike `array::from_fn`, this is always inlined.
#[inline(always)]
fn per_axis(value: impl Fn(usize) -> f64) -> [f64; 4] {
    [value(0), value(1), value(2), value(3)]
}

/// A closed box. Its axes are the three of space, and time.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounds {
    low: [f64; 4],
    high: [f64; 4],
}

impl Bounds {
    #[inline(always)]
    pub fn at([x, y, z]: Point, time: f64) -> Self {
        Self { low: [x, y, z, time], high: [x, y, z, time] }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: per_axis(|axis| self.low[axis].lesser(other.low[axis])),
            high: per_axis(|axis| self.high[axis].greater(other.high[axis])),
        }
    }

    /// The box with a margin all round it in space.
    #[inline(always)]
    pub fn widened(self, margin: f64) -> Self {
        let margins = [margin, margin, margin, 0.0];
        Self {
            low: per_axis(|axis| self.low[axis] - margins[axis]),
            high: per_axis(|axis| self.high[axis] + margins[axis]),
        }
    }

    /// Whether the box round a step, with its bulge, meets this one in space.
    #[inline(always)]
    pub fn meets_step<G: Space>(&self, start: &Point, end: &Point) -> bool {
        let margin = bulge::<G>(start, end);
        (0..G::DIMS).all(|axis| {
            start[axis].lesser(end[axis]) <= self.high[axis] + margin
                && self.low[axis] - margin <= start[axis].greater(end[axis])
        })
    }

    #[inline(always)]
    fn meets(&self, other: &Self) -> bool {
        // No early exit, so that this vectorises.
        (0..4).fold(true, |all, axis| {
            all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        })
    }
}

/// A box, and the number by which it is known.
pub(super) type Leaf = (Bounds, usize);

pub(super) struct Tree {
    leaves: Vec<Leaf>,
    /// From the bottom up, the box round each [`FANOUT`] boxes of the level below.
    levels: Vec<Vec<Bounds>>,
}

impl Tree {
    pub fn new(mut leaves: Vec<Leaf>, run: &mut Run) -> Result<Self, Error> {
        const LEAVES_PER_JOB: usize = 1 << 12;
        const CELLS_PER_CUT: f64 = 15.0;
        let cells = CELLS_PER_CUT * leaves.len() as f64;
        let mut size = leaves.len().next_power_of_two();
        while size > LEAVES_PER_JOB {
            run.fill(&mut leaves, size, cells, |_, leaves, _| cut(leaves, size / 2))?;
            size /= 2;
        }
        run.fill(&mut leaves, size, 10.0 * cells, |_, leaves, _| arrange(leaves))?;

        let mut levels = vec![parents(&leaves, |leaf| leaf.0)];
        while let Some(top) = levels.last().filter(|top| top.len() > FANOUT) {
            levels.push(parents(top, |&bounds| bounds));
        }
        Ok(Self { leaves, levels })
    }

    /// Adds to `found` the numbers of the boxes that meet `query`.
    pub fn search(&self, query: &Bounds, found: &mut Vec<usize>) {
        self.descend(&self.levels, 0, query, found);
    }

    fn descend(
        &self,
        levels: &[Vec<Bounds>],
        first: usize,
        query: &Bounds,
        found: &mut Vec<usize>,
    ) {
        let Some((level, below)) = levels.split_last() else {
            let leaves = &self.leaves[first..];
            found.extend(meeting(leaves, |leaf| leaf.0.meets(query)).map(|at| leaves[at].1));
            return;
        };
        for at in meeting(&level[first..], |bounds| bounds.meets(query)) {
            self.descend(below, (first + at) * FANOUT, query, found);
        }
    }
}

/// Which of the first [`FANOUT`] items pass a test. All are tried before any branch on the answers.
#[inline(always)]
fn meeting<T>(items: &[T], meets: impl Fn(&T) -> bool) -> impl Iterator<Item = usize> {
    let tests = items.iter().take(FANOUT).enumerate();
    let mut bits = tests.fold(0_u32, |bits, (at, item)| bits | u32::from(meets(item)) << at);
    (0..bits.count_ones()).map(move |_| {
        let at = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        at
    })
}

fn parents<T>(children: &[T], bounds: impl Fn(&T) -> Bounds) -> Vec<Bounds> {
    let around = |family: &[T]| family.iter().map(&bounds).reduce(Bounds::union);
    children.chunks(FANOUT).filter_map(around).collect()
}

/// Orders leaves so that each aligned block of a power of two is compact.
fn arrange(leaves: &mut [Leaf]) {
    if leaves.len() > FANOUT {
        let half = leaves.len().next_power_of_two() / 2;
        cut(leaves, half);
        leaves.chunks_mut(half).for_each(arrange);
    }
}

/// Puts first the `count` lowest leaves along the axis on which most boxes fit side by side.
///
/// That choice needs no rate of exchange between metres and seconds.
fn cut(leaves: &mut [Leaf], count: usize) {
    const SAMPLE: usize = 16;
    if count >= leaves.len() {
        return;
    }
    let middle = |leaf: &Leaf, axis: usize| leaf.0.low[axis] + leaf.0.high[axis];
    let sample = leaves.iter().step_by(leaves.len().div_ceil(SAMPLE));
    let mean: [f64; 4] = per_axis(|axis| {
        sample.clone().map(|leaf| middle(leaf, axis)).sum::<f64>() / sample.len() as f64
    });
    let (mut spread, mut size) = ([0.0; 4], [f64::MIN_POSITIVE; 4]);
    for leaf in sample {
        for axis in 0..4 {
            spread[axis] += (middle(leaf, axis) - mean[axis]).abs();
            size[axis] += leaf.0.high[axis] - leaf.0.low[axis];
        }
    }
    let room = |axis: usize| spread[axis] / size[axis];
    let axis = (1..4).fold(0, |best, axis| if room(axis) > room(best) { axis } else { best });
    leaves.select_nth_unstable_by(count, |a, b| middle(a, axis).total_cmp(&middle(b, axis)));
}
