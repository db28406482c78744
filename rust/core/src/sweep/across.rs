//! One curve against several at once, one pair per lane.
//!
//! The shared curve gives the rows, and each of its fixes is broadcast. Lanes never exchange values,
//! and each lane's result is read from its own last column. Under a window, only the columns near
//! its edges pay for testing it. With no window, rows visit only the *live* columns, in which some
//! lane is within its ceiling. The others keep stale values, which are above every ceiling too.

use std::ops::Range;

use super::pack::{Block, MAX_PACKED, Pack};
use super::single::Frame;
use super::{Edges, Neighbours, Recurrence, State, Task, least_state};
use crate::geometry::BoundingBox;
use crate::simd::{Aligned, Float, Real};
use crate::threads::Stop;
use crate::track::{Fix, load_fix};

/// Rows between checks of the ceilings.
const CHECK_EVERY: usize = 8;

/// The shared curve.
#[derive(Clone, Copy)]
pub(super) struct Row<'a, E> {
    pub values: &'a [E],
    pub bounds: BoundingBox,
    pub plan: &'a [Block],
}

#[inline(always)]
pub(super) fn sweep<R: Recurrence, V: Real>(
    recurrence: &R,
    zero: V,
    a: Row<V::Element>,
    pack: &mut Pack<V::Element>,
    states: &mut Aligned<V::Element>,
    tasks: &mut [Task],
    stop: &Stop,
) {
    let (lengths, boxes) = (pack.lengths, &pack.boxes);
    let (mut frames, mut frame) = ([Frame::default(); MAX_PACKED], [zero; _]);
    if V::IS_SINGLE {
        for (lane, frame) in frames[..V::LANES].iter_mut().enumerate() {
            *frame = Frame::new(
                recurrence,
                &a.bounds,
                &boxes[lane],
                a.values.len() / R::CHANNELS + lengths[lane],
            );
        }
        frame = Frame::constants(recurrence, zero, |lane| &frames[lane]);
        for (axis, offset) in frame[..R::DIMS].iter_mut().enumerate() {
            *offset = zero.gather(
                #[inline(always)]
                |lane| frames[lane].offset[axis],
            );
        }
    }
    let ceilings = zero.gather(
        #[inline(always)]
        |lane| tasks.get(lane).map_or(f64::NEG_INFINITY, |task| frames[lane].held(task.ceiling)),
    );
    let has_ceilings = !V::any(zero.splat(f64::INFINITY).at_most(ceilings));
    let states = states.take((pack.longest + 1) * R::STATES * V::LANES);
    states.fill(V::Element::nearest(f64::INFINITY));
    let mut rows = Rows { recurrence, zero, a: a.values, frame, fixes: pack.values(), states };

    let origin =
        recurrence.origin(&rows.broadcast(0), &load_fix::<R, V>(zero, rows.fixes, V::LANES));
    let (mut before, mut next_check) = (origin, 1 + Block::ROWS);
    let mut live = 0..rows.states.len() / Rows::<R, V>::STATE - 1;
    for block in a.plan {
        let is_full = R::CHEAP && block.rows.len() == Block::ROWS;
        if is_full && R::GATE.is_none() {
            rows.advance_live::<{ Block::ROWS }>(block, &mut live, ceilings);
        } else if is_full {
            rows.advance_block(block);
        } else if R::GATE.is_none() && block.rows.start > 0 {
            rows.advance_live::<1>(block, &mut live, ceilings);
        } else {
            let is_first = block.rows.start == 0;
            let columns = block.columns.start + usize::from(is_first)..block.columns.end;
            let mut front = rows.start::<1>(block.rows.start, columns.start, before);
            rows.advance(&mut front, Edges::BOTH, columns);
            if is_first {
                store_state::<R, V>(origin, rows.state_at(0));
                before = [zero.splat(f64::INFINITY); 2];
            }
        }
        if R::GATE.is_none() && has_ceilings {
            rows.trim(&mut live, ceilings);
        }
        if block.rows.end >= next_check || live.is_empty() {
            next_check = block.rows.end + CHECK_EVERY;
            let is_hopeless = match R::GATE {
                None => live.is_empty(),
                Some(_) => has_ceilings && !rows.is_live(block.columns.clone(), ceilings),
            };
            if is_hopeless || stop.raised() {
                tasks.iter_mut().for_each(|task| task.result = f64::INFINITY);
                return;
            }
        }
    }
    for (lane, task) in tasks.iter_mut().enumerate() {
        let last = least_state::<R, V>(load_state::<R, V>(zero, rows.state_at(lengths[lane] - 1)));
        let last = if has_ceilings { last.only_if(last.at_most(ceilings)) } else { last };
        task.result = frames[lane].cost(last.lane(lane));
    }
}

struct Rows<'a, R, V: Real> {
    recurrence: &'a R,
    zero: V,
    a: &'a [V::Element],
    /// In single precision, what moves a point of `a` into each lane's frame, and the constants.
    frame: Fix<V>,
    fixes: &'a [V::Element],
    /// The latest row, after one infinite cell that stands for column -1.
    states: &'a mut [V::Element],
}

/// `COUNT` rows on their way through the columns.
struct Front<V, const COUNT: usize> {
    fixes: [Fix<V>; COUNT],
    lefts: [State<V>; COUNT],
    diagonal: State<V>,
}

impl<R: Recurrence, V: Real> Rows<'_, R, V> {
    const FIX: usize = R::CHANNELS * V::LANES;
    const STATE: usize = R::STATES * V::LANES;

    #[inline(always)]
    fn state_at(&mut self, column: usize) -> &mut [V::Element] {
        &mut self.states[(column + 1) * Self::STATE..][..Self::STATE]
    }

    #[inline(always)]
    fn broadcast(&self, row: usize) -> Fix<V> {
        let (mut fix, values) = (self.frame, &self.a[row * R::CHANNELS..][..R::CHANNELS]);
        for channel in 0..R::CHANNELS {
            let value = self.zero.splat(values[channel].into());
            fix[channel] =
                if V::IS_SINGLE && channel < R::DIMS { fix[channel] + value } else { value };
        }
        fix
    }

    /// Rows from `first` on, about to enter `column` from cells that hold `before`.
    #[inline(always)]
    fn start<const COUNT: usize>(
        &mut self,
        first: usize,
        column: usize,
        before: State<V>,
    ) -> Front<V, COUNT> {
        let mut fixes = [self.broadcast(first); COUNT];
        for (offset, fix) in fixes.iter_mut().enumerate().skip(1) {
            *fix = self.broadcast(first + offset);
        }
        let corner = &mut self.states[column * Self::STATE..][..Self::STATE];
        let diagonal = load_state::<R, V>(self.zero, corner);
        store_state::<R, V>([self.zero.splat(f64::INFINITY); 2], corner);
        Front { fixes, lefts: [before; COUNT], diagonal }
    }

    /// Advances through the `live` columns, and widens them for as long as a path leads on.
    #[inline(always)]
    fn advance_live<const COUNT: usize>(
        &mut self,
        block: &Block,
        live: &mut Range<usize>,
        ceilings: V,
    ) {
        let (outside, end) = (self.zero.splat(f64::INFINITY), block.columns.end);
        let front = &mut self.start::<COUNT>(block.rows.start, live.start, [outside; 2]);
        let mut from = live.start;
        loop {
            live.end = end.min(live.end + COUNT + 1);
            self.advance(front, Edges::BOTH, from..live.end);
            let mut least = outside;
            for left in front.lefts {
                least = least.lesser(least_state::<R, V>(left));
            }
            if live.end == end || !V::any(least.at_most(ceilings)) {
                return;
            }
            from = live.end;
        }
    }

    #[inline(always)]
    fn trim(&self, live: &mut Range<usize>, ceilings: V) {
        while live.start < live.end && !self.is_live(live.start..live.start + 1, ceilings) {
            live.start += 1;
        }
        while live.start < live.end && !self.is_live(live.end - 1..live.end, ceilings) {
            live.end -= 1;
        }
    }

    #[inline(always)]
    fn advance_block(&mut self, block: &Block) {
        let (Range { start, end }, outside) =
            (block.columns.clone(), [self.zero.splat(f64::INFINITY); 2]);
        let front = &mut self.start::<{ Block::ROWS }>(block.rows.start, start, outside);
        let [from, until] =
            [block.clear_from, block.clear_until].map(|column| column.max(start).min(end));
        self.advance(front, Edges { left: true, right: false }, start..from.min(until));
        if from <= until {
            self.advance(front, Edges { left: false, right: false }, from..until);
        } else {
            self.advance(front, Edges::BOTH, until..from);
        }
        self.advance(front, Edges { left: false, right: true }, from.max(until)..end);
    }

    #[inline(always)]
    fn advance<const COUNT: usize>(
        &mut self,
        front: &mut Front<V, COUNT>,
        edges: Edges,
        columns: Range<usize>,
    ) {
        let states =
            &mut self.states[(columns.start + 1) * Self::STATE..(columns.end + 1) * Self::STATE];
        let fixes = &self.fixes[columns.start * Self::FIX..columns.end * Self::FIX];
        for (fix, slot) in fixes.chunks_exact(Self::FIX).zip(states.chunks_exact_mut(Self::STATE)) {
            let b = load_fix::<R, V>(self.zero, fix, V::LANES);
            let top = load_state::<R, V>(self.zero, slot);
            let (mut diagonal, mut above) = (front.diagonal, top);
            for (a, left) in front.fixes.iter().zip(&mut front.lefts) {
                above = self.recurrence.cell_near(
                    edges,
                    a,
                    &b,
                    Neighbours { diagonal, above, left: *left },
                );
                diagonal = std::mem::replace(left, above);
            }
            store_state::<R, V>(above, slot);
            front.diagonal = top;
        }
    }

    /// Whether any lane is within its ceiling in `columns` of the latest row, which every path crosses.
    #[inline(always)]
    fn is_live(&self, columns: Range<usize>, ceilings: V) -> bool {
        let mut least = self.zero.splat(f64::INFINITY);
        for state in self.states[(columns.start + 1) * Self::STATE..(columns.end + 1) * Self::STATE]
            .chunks_exact(V::LANES)
        {
            least = least.lesser(self.zero.load(state));
        }
        V::any(least.at_most(ceilings))
    }
}

#[inline(always)]
fn load_state<R: Recurrence, V: Real>(zero: V, slot: &[V::Element]) -> State<V> {
    [zero.load(slot), zero.load(&slot[(R::STATES - 1) * V::LANES..])]
}

#[inline(always)]
fn store_state<R: Recurrence, V: Real>(state: State<V>, slot: &mut [V::Element]) {
    for (value, slot) in state[..R::STATES].iter().zip(slot.chunks_exact_mut(V::LANES)) {
        value.store(slot);
    }
}
