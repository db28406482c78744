//! Several tracks, interleaved so that one load fetches the same fix of them all.

use std::ops::{Range, RangeInclusive};

use super::{Recurrence, single};
use crate::geometry::BoundingBox;
use crate::simd::{Aligned, Float, MAX_LANES};
use crate::track::Track;
use crate::window::Gate;

/// The most lanes in either precision.
pub(super) const MAX_PACKED: usize = 2 * MAX_LANES;

/// Tracks by fix, then channel, then lane. Shorter ones are padded with their last fix.
#[derive(Default)]
pub(crate) struct Pack<E> {
    members: Vec<usize>,
    /// Each lane's number of fixes.
    pub lengths: [usize; MAX_PACKED],
    pub(super) longest: usize,
    pub boxes: [BoundingBox; MAX_PACKED],
    /// What times count from in single precision, unless they do not fit.
    pub(super) epoch: Option<i64>,
    values: Aligned<E>,
    size: usize,
    envelopes: Envelopes<E>,
}

impl<E: Float> Pack<E> {
    pub fn forget(&mut self) {
        self.members.clear();
    }

    /// Interleaves `members` of `columns`, unless they are already held. Spare lanes repeat the last.
    pub fn hold<R: Recurrence>(&mut self, columns: &[Track], members: &[usize], lanes: usize) {
        if self.members.iter().eq(members) {
            return;
        }
        members.clone_into(&mut self.members);
        let track = |lane: usize| &columns[members[lane.min(members.len() - 1)]];
        self.lengths = std::array::from_fn(|lane| track(lane).len());
        self.longest = self.lengths.into_iter().max().unwrap_or(0);
        self.epoch = Some(0);
        if E::IS_SINGLE {
            self.boxes = std::array::from_fn(|lane| track(lane).bounds.unwrap_or_default());
            self.epoch = common_epoch(
                members.iter().map(|&column| single::span_of_marks::<R>(&columns[column])),
            );
        }
        let Some(epoch) = self.epoch else { return };

        let fix = R::CHANNELS * lanes;
        self.size = self.longest * fix;
        let values = self.values.take(self.size);
        for lane in 0..lanes {
            let mut at = lane;
            single::convert::<R, E>(track(lane), epoch, |value| {
                values[at] = value;
                at += lanes;
            });
            (at..self.size).step_by(lanes).for_each(|at| values[at] = values[at - fix]);
        }
        if let Some(gate) = R::GATE {
            self.envelopes.find(gate, values.chunks_exact(fix), &self.lengths[..lanes]);
        }
    }

    /// The interleaved values.
    #[inline(always)]
    pub fn values(&mut self) -> &[E] {
        self.values.take(self.size)
    }

    /// Replaces `plan` with the columns to visit in each block of rows of `a`.
    pub(super) fn plan<R: Recurrence>(&self, a: &[E], plan: &mut Vec<Block>) {
        let fix = |row: usize| &a[row * R::CHANNELS..][..R::CHANNELS];
        let (count, whole) = (a.len() / R::CHANNELS, 0..self.longest);
        let mut block =
            Block { rows: 0..0, columns: whole.clone(), clear_from: 0, clear_until: whole.end };
        if R::GATE.is_some() {
            (block.columns.end, block.clear_until) = (0, 0);
        }
        plan.clear();
        while block.rows.end < count {
            let first = block.rows.end;
            let is_full = R::CHEAP && first > 0 && first + Block::ROWS <= count;
            block.rows = first..first + if is_full { Block::ROWS } else { 1 };
            if let Some(gate) = R::GATE {
                self.envelopes.descend(gate, fix(first), fix(block.rows.end - 1), &mut block);
            }
            plan.push(block.clone());
        }
    }
}

fn common_epoch(spans: impl Iterator<Item = Option<RangeInclusive<i64>>>) -> Option<i64> {
    let join = |a: RangeInclusive<i64>, b: RangeInclusive<i64>| {
        *a.start().min(b.start())..=*a.end().max(b.end())
    };
    let all = spans.reduce(|a, b| Some(join(a?, b?)))??;
    Some(single::epoch_before(*all.start())).filter(|&epoch| single::fits(&all, epoch))
}

/// Rows that are advanced together, and the columns that any lane needs of them.
#[derive(Clone)]
pub(super) struct Block {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The first column that is clear of the window's left edge in every row and lane.
    pub clear_from: usize,
    /// The first column that is not clear of its right edge.
    pub clear_until: usize,
}

impl Block {
    /// So many rows of a cheap recurrence hide the latency of its chain.
    pub const ROWS: usize = 4;
}

/// The least and greatest marks and limits of any lane, column by column.
#[derive(Default)]
struct Envelopes<E> {
    least_marks: [Vec<E>; 2],
    greatest_limits: [Vec<E>; 2],
    /// Of the first mark and limit only: a pair that passes those is clear of the edge.
    greatest_mark: Vec<E>,
    least_limit: Vec<E>,
}

impl<E: Float> Envelopes<E> {
    /// Nothing is read from a lane's padding, so it counts only as needed to keep an envelope rising.
    fn find<'a>(
        &mut self,
        gate: Gate,
        fixes: impl Iterator<Item = &'a [E]> + Clone,
        lengths: &[usize],
    ) {
        let lanes = lengths.len();
        let fill = |envelope: &mut Vec<E>, channel: usize, is_least: bool| {
            envelope.clear();
            envelope.extend(fixes.clone().enumerate().map(|(column, fix)| {
                let values = fix[channel * lanes..][..lanes].iter().zip(lengths);
                let worst = E::nearest(if is_least { f64::INFINITY } else { f64::NEG_INFINITY });
                values.fold(worst, |best, (&value, &len)| {
                    let is_better =
                        if is_least { (value < best) & (column < len) } else { value > best };
                    std::hint::select_unpredictable(is_better, value, best)
                })
            }));
        };
        for which in 0..2 {
            fill(&mut self.least_marks[which], gate.marks[which], true);
            fill(&mut self.greatest_limits[which], gate.limits[which], false);
        }
        fill(&mut self.greatest_mark, gate.marks[0], false);
        fill(&mut self.least_limit, gate.limits[0], true);
        // A count reads whole strides, and stops at these.
        let [first, second] = &mut self.least_marks;
        let [third, fourth] = &mut self.greatest_limits;
        for envelope in
            [first, second, third, fourth, &mut self.greatest_mark, &mut self.least_limit]
        {
            envelope.extend([E::nearest(f64::INFINITY); STRIDE]);
        }
    }

    /// Moves the columns of a block on to those of the rows from `top` to `bottom`.
    #[inline(always)]
    fn descend(&self, gate: Gate, top: &[E], bottom: &[E], block: &mut Block) {
        let Block { columns, clear_from, clear_until, .. } = block;
        let reached = |which: usize| {
            run_on(&self.least_marks[which], columns.end, |mark| mark <= bottom[gate.limits[which]])
        };
        let end = reached(0).max(reached(1));
        let passed = |which: usize| {
            run_on(&self.greatest_limits[which], columns.start, |limit| {
                limit < top[gate.marks[which]]
            })
        };
        *columns = passed(0).min(passed(1)).min(end)..end;
        *clear_from = run_on(&self.least_limit, *clear_from, |limit| limit < bottom[gate.marks[0]]);
        *clear_until =
            run_on(&self.greatest_mark, *clear_until, |mark| mark <= top[gate.limits[0]]);
    }
}

const STRIDE: usize = 8;

/// The first index from `from` on at which `holds` fails, as it must for all later ones. Counting a
/// stride at a time leaves no branch to mispredict.
#[inline(always)]
fn run_on<E: Float>(values: &[E], mut from: usize, holds: impl Fn(E) -> bool) -> usize {
    loop {
        let count =
            values[from..][..STRIDE].iter().map(|&value| u32::from(holds(value))).sum::<u32>()
                as usize;
        from += count;
        if count < STRIDE {
            return from;
        }
    }
}
