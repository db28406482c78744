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

    /// Whether the two meet in space.
    #[inline(always)]
    pub fn meets<G: Space>(&self, other: &Self) -> bool {
        (0..G::DIMS)
            .all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    /// Its low and high corner from `origin`, in single precision.
    ///
    /// Rounding keeps order, so boxes that meet still do.
    #[inline(always)]
    fn rounded(&self, origin: &[f64; 4]) -> Corners {
        [self.low, self.high].map(|corner| [0, 1, 2, 3].map(|k| (corner[k] - origin[k]) as f32))
    }
}

type Corners = [[f32; 4]; 2];

/// The [`Corners`] of a family of boxes, side by side. A missing one is NaN, which meets nothing.
#[repr(align(64))]
struct Node([[[f32; FANOUT]; 4]; 2]);

impl Node {
    fn of(family: impl Iterator<Item = Corners>) -> Self {
        let mut node = [[[f32::NAN; FANOUT]; 4]; 2];
        for (child, corners) in family.enumerate() {
            for (lanes, &value) in node.as_flattened_mut().iter_mut().zip(corners.as_flattened()) {
                lanes[child] = value;
            }
        }
        Self(node)
    }

    fn around(&self) -> Corners {
        let [low, high] = self.0;
        let extreme = |lanes: [f32; FANOUT], pick| lanes.into_iter().fold(f32::NAN, pick);
        let (least, greatest): (fn(_, _) -> _, fn(_, _) -> _) = (f32::min, f32::max);
        [low.map(|lanes| extreme(lanes, least)), high.map(|lanes| extreme(lanes, greatest))]
    }

    /// Which children meet a box. All are tried, in vectors, before any branch on the answers.
    #[inline(always)]
    fn meeting(&self, [low, high]: &Corners) -> impl Iterator<Item = usize> {
        let mut flags: [u32; FANOUT] = std::array::from_fn(|child| 1 << child);
        for axis in 0..4 {
            for (child, flag) in flags.iter_mut().enumerate() {
                let meets =
                    (self.0[0][axis][child] <= high[axis]) & (low[axis] <= self.0[1][axis][child]);
                *flag &= u32::from(meets).wrapping_neg();
            }
        }
        let mut bits = flags.into_iter().fold(0, |bits, flag| bits | flag);
        std::iter::from_fn(move || {
            let child = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(child)
        })
    }
}

/// A box, and the number by which it is known.
pub(super) type Leaf = (Bounds, usize);

pub(super) struct Tree {
    /// Amid the boxes, where single precision is finest.
    origin: [f64; 4],
    /// From the leaves up to the root.
    levels: Vec<Vec<Node>>,
}

impl Tree {
    /// Puts `leaves` in the order by which the tree knows them.
    pub fn new(leaves: &mut [Leaf], run: &mut Run) -> Result<Self, Error> {
        const LEAVES_PER_JOB: usize = 1 << 12;
        const CELLS_PER_CUT: f64 = 15.0;
        let cells = CELLS_PER_CUT * leaves.len() as f64;
        let mut size = leaves.len().next_power_of_two();
        while size > LEAVES_PER_JOB {
            run.fill(leaves, size, cells, |_, leaves, _| cut(leaves, size / 2))?;
            size /= 2;
        }
        run.fill(leaves, size, 10.0 * cells, |_, leaves, _| arrange(leaves))?;

        let origin = leaves.get(leaves.len() / 2).map_or([0.0; 4], |leaf| leaf.0.low);
        let lowest = |family: &[Leaf]| Node::of(family.iter().map(|leaf| leaf.0.rounded(&origin)));
        let mut levels = vec![Vec::from_iter(leaves.chunks(FANOUT).map(lowest))];
        while let Some(top) = levels.last().filter(|top| top.len() > 1) {
            let parent = |family: &[Node]| Node::of(family.iter().map(Node::around));
            levels.push(top.chunks(FANOUT).map(parent).collect());
        }
        Ok(Self { origin, levels })
    }

    /// The places of the leaves that meet `query`, and of any that miss it by a rounding error.
    ///
    /// It goes a level at a time, so that many nodes are on their way from memory at once.
    pub fn search<'a>(&self, query: &Bounds, room: &'a mut [Vec<usize>; 2]) -> &'a [usize] {
        let (query, [found, parents]) = (query.rounded(&self.origin), room);
        found.clear();
        found.extend(0..self.levels[self.levels.len() - 1].len());
        for level in self.levels.iter().rev() {
            std::mem::swap(found, parents);
            found.clear();
            for &node in &*parents {
                level[node].meeting(&query).for_each(|child| found.push(node * FANOUT + child));
            }
        }
        found
    }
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
