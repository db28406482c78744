//! One curve against several at once, one pair per lane.
//!
//! The shared curve gives the rows, and each of its fixes is broadcast. The other curves are
//! interleaved, so one load fetches fix j of them all. Lanes never exchange values. Shorter curves
//! are padded with their last fix, and each lane's result is read from its own last column.

use std::ops::Range;

use super::{Neighbours, Recurrence, State, Task, least_state};
use crate::simd::{Aligned, MAX_LANES, Real};
use crate::threads::Stop;
use crate::track::{Track, load_fix};
use crate::window::{Gate, Staircase};

/// Rows that a cheap recurrence advances together, to hide the latency of its chain.
const BLOCK: usize = 4;
/// Rows between checks of the ceilings.
const CHECK_EVERY: usize = 8;

/// Tracks interleaved by fix, then channel, then lane.
#[derive(Default)]
pub(crate) struct Pack {
    members: Vec<usize>,
    lengths: [usize; MAX_LANES],
    longest: usize,
    values: Aligned,
    size: usize,
    /// A track with the least marks and the greatest limits of any lane, whose staircase
    /// therefore contains all of theirs.
    envelope: Vec<f64>,
}

impl Pack {
    pub fn forget(&mut self) {
        self.members.clear();
    }

    /// Interleaves `members` of `columns`, unless they are already held. Spare lanes repeat the last.
    pub fn hold(&mut self, columns: &[Track], members: &[usize], lanes: usize, gate: Option<Gate>) {
        if self.members.len() == members.len()
            && self.members.iter().zip(members).all(|(a, b)| a == b)
        {
            return;
        }
        members.clone_into(&mut self.members);
        let track = |lane: usize| &columns[members[lane.min(members.len() - 1)]];
        let channels = track(0).channels();
        self.lengths = std::array::from_fn(|lane| track(lane).len());
        self.longest = self.lengths.into_iter().max().unwrap_or(0);
        self.size = self.longest * channels * lanes;
        let values = self.values.take(self.size);
        for lane in 0..lanes {
            let source = track(lane).values();
            let (own, padding) = values.split_at_mut(source.len() * lanes);
            for (vector, &value) in own.chunks_exact_mut(lanes).zip(source) {
                vector[lane] = value;
            }
            for (vector, &value) in padding
                .chunks_exact_mut(lanes)
                .zip(source[source.len() - channels..].iter().cycle())
            {
                vector[lane] = value;
            }
        }

        let Some(gate) = gate else { return };
        self.envelope.resize(self.longest * channels, 0.0);
        for (outer, fix) in
            self.envelope.chunks_exact_mut(channels).zip(values.chunks_exact(channels * lanes))
        {
            let in_lanes = |channel: usize| fix[channel * lanes..][..lanes].iter().copied();
            for (mark, limit) in gate.marks.into_iter().zip(gate.limits) {
                outer[mark] = in_lanes(mark).fold(f64::INFINITY, f64::lesser);
                outer[limit] = in_lanes(limit).fold(f64::NEG_INFINITY, f64::greater);
            }
        }
    }

    /// The interleaved values, and each lane's number of fixes.
    #[inline(always)]
    pub fn contents(&mut self) -> (&[f64], [usize; MAX_LANES]) {
        (self.values.take(self.size), self.lengths)
    }
}

/// The columns to visit in each row. Empty if the recurrence has no window.
#[derive(Default)]
pub(super) struct Plan(Vec<Range<usize>>);

impl Plan {
    /// Returns how many vectors of cells the plan visits.
    pub fn draw<R: Recurrence>(&mut self, a: &Track, pack: &Pack) -> usize {
        self.0.clear();
        let Some(gate) = R::GATE else { return a.len() * pack.longest };
        let mut staircase = Staircase::default();
        let column = |j: usize| &pack.envelope[j * R::CHANNELS..(j + 1) * R::CHANNELS];
        let rows = a.fixes::<R>();
        self.0.extend(rows.map(|row| staircase.descend(gate, row, pack.longest, column)));
        self.0.iter().map(Range::len).sum()
    }
}

#[allow(clippy::too_many_arguments)]
#[inline(always)]
pub(super) fn sweep<R: Recurrence, V: Real>(
    recurrence: &R,
    zero: V,
    a: &Track,
    pack: &mut Pack,
    plan: &Plan,
    row: &mut Aligned,
    tasks: &mut [Task],
    stop: &Stop,
) {
    let longest = pack.longest;
    let (fixes, lengths) = pack.contents();
    let columns_of = |i: usize| if R::GATE.is_some() { plan.0[i].clone() } else { 0..longest };
    let ceilings = zero.gather(
        #[inline(always)]
        |lane| tasks.get(lane).map_or(f64::NEG_INFINITY, |task| task.ceiling),
    );
    let has_ceilings = V::all(ceilings.at_most(zero.splat(f64::MAX)));
    let mut rows =
        Rows { recurrence, zero, a, fixes, states: row.take((longest + 1) * R::STATES * V::LANES) };
    rows.states.fill(f64::INFINITY);

    let origin =
        recurrence.origin(&a.broadcast::<R, V>(zero, 0), &load_fix::<R, V>(zero, fixes, V::LANES));
    rows.advance::<1>(0, 1..columns_of(0).end, origin);
    store_state::<R, V>(origin, rows.state_at(0));

    let outside = [zero.splat(f64::INFINITY); 2];
    let (mut i, mut next_check) = (1, 1 + BLOCK);
    while i < a.len() {
        if R::CHEAP && i + BLOCK <= a.len() {
            rows.advance::<BLOCK>(i, columns_of(i).start..columns_of(i + BLOCK - 1).end, outside);
            i += BLOCK;
        } else {
            rows.advance::<1>(i, columns_of(i), outside);
            i += 1;
        }
        if i >= next_check {
            next_check = i + CHECK_EVERY;
            if stop.raised()
                || (has_ceilings && !V::any(rows.least(columns_of(i - 1)).at_most(ceilings)))
            {
                tasks.iter_mut().for_each(|task| task.result = f64::INFINITY);
                return;
            }
        }
    }
    for (lane, task) in tasks.iter_mut().enumerate() {
        task.result =
            least_state::<R, V>(load_state::<R, V>(zero, rows.state_at(lengths[lane] - 1)))
                .lane(lane);
    }
}

struct Rows<'a, R, V> {
    recurrence: &'a R,
    zero: V,
    a: &'a Track,
    fixes: &'a [f64],
    /// The latest row, after one infinite cell that stands for column -1.
    states: &'a mut [f64],
}

impl<R: Recurrence, V: Real> Rows<'_, R, V> {
    const FIX: usize = R::CHANNELS * V::LANES;
    const STATE: usize = R::STATES * V::LANES;

    #[inline(always)]
    fn state_at(&mut self, column: usize) -> &mut [f64] {
        &mut self.states[(column + 1) * Self::STATE..][..Self::STATE]
    }

    /// Computes `COUNT` rows from row `first` on, where `before` is the cell left of `columns`.
    #[inline(always)]
    fn advance<const COUNT: usize>(
        &mut self,
        first: usize,
        columns: Range<usize>,
        before: State<V>,
    ) {
        let zero = self.zero;
        let mut rows = [self.a.broadcast::<R, V>(zero, first); COUNT];
        for (offset, row) in rows.iter_mut().enumerate().skip(1) {
            *row = self.a.broadcast::<R, V>(zero, first + offset);
        }
        let (corner, states) = self.states
            [columns.start * Self::STATE..(columns.end + 1) * Self::STATE]
            .split_at_mut(Self::STATE);
        let fixes = &self.fixes[columns.start * Self::FIX..columns.end * Self::FIX];
        let mut lefts = [before; COUNT];
        let mut diagonal = load_state::<R, V>(zero, corner);
        store_state::<R, V>([zero.splat(f64::INFINITY); 2], corner);

        for (fix, slot) in fixes.chunks_exact(Self::FIX).zip(states.chunks_exact_mut(Self::STATE)) {
            let b = load_fix::<R, V>(zero, fix, V::LANES);
            let top = load_state::<R, V>(zero, slot);
            let mut above = top;
            for (a, left) in rows.iter().zip(&mut lefts) {
                above = self.recurrence.cell(a, &b, Neighbours { diagonal, above, left: *left });
                diagonal = std::mem::replace(left, above);
            }
            store_state::<R, V>(above, slot);
            diagonal = top;
        }
    }

    /// The least value in `columns` of the latest row, which every path crosses.
    #[inline(always)]
    fn least(&self, columns: Range<usize>) -> V {
        let mut least = self.zero.splat(f64::INFINITY);
        for state in self.states[(columns.start + 1) * Self::STATE..(columns.end + 1) * Self::STATE]
            .chunks_exact(V::LANES)
        {
            least = least.lesser(self.zero.load(state));
        }
        least
    }
}

#[inline(always)]
fn load_state<R: Recurrence, V: Real>(zero: V, slot: &[f64]) -> State<V> {
    [zero.load(slot), zero.load(&slot[(R::STATES - 1) * V::LANES..])]
}

#[inline(always)]
fn store_state<R: Recurrence, V: Real>(state: State<V>, slot: &mut [f64]) {
    for (value, slot) in state[..R::STATES].iter().zip(slot.chunks_exact_mut(V::LANES)) {
        value.store(slot);
    }
}
