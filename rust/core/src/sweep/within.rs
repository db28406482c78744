//! One pair, vectorised along the antidiagonals of its grid.
//!
//! The cells (i, d - i) of antidiagonal d depend only on the two antidiagonals before it. With
//! each channel in an array of its own, and the second curve reversed, all that a run of cells
//! needs is contiguous. The last vector of a run spills over its end; what it writes there is
//! never read, apart from one infinite cell on either side.

use std::ops::Range;

use super::track::MAX_CHANNELS;
use super::{Neighbours, Recurrence, State, Track, least_state};
use crate::simd::{Level, MAX_LANES, Real, vectorize};
use crate::threads::Stop;

/// Antidiagonals between checks of the ceiling.
const CHECK_EVERY: usize = 32;

/// The state of a sweep, and the space for it.
#[derive(Default)]
pub(super) struct Wavefront {
    /// Every channel of the first curve, then of the reversed second, each padded for the spill.
    channels: Vec<f64>,
    /// Three antidiagonals, used in turn. Row i is at index i + 1 of each state's array.
    states: Vec<f64>,
    /// The length of each array of the first curve or of states, and of the second curve.
    strides: (usize, usize),
    /// The number of the latest antidiagonal.
    latest: usize,
    /// The rows that it covers, and those that the one before covers.
    rows: [Range<usize>; 2],
}

/// A copy of some rows of one antidiagonal.
pub(super) struct Diagonal {
    rows: Range<usize>,
    states: Vec<f64>,
}

impl Diagonal {
    pub fn state(&self, row: usize) -> State<f64> {
        if !self.rows.contains(&row) {
            return [f64::INFINITY; 2];
        }
        let offset = row - self.rows.start;
        [self.states[offset], self.states[self.states.len() - self.rows.len() + offset]]
    }
}

/// All that is needed to resume a sweep.
pub(super) struct Checkpoint {
    pub latest: usize,
    pub diagonals: [Diagonal; 2],
}

impl Wavefront {
    /// Computes antidiagonal 0.
    pub fn start<R: Recurrence>(&mut self, recurrence: &R, a: &Track, b: &Track) {
        let strides = (a.len() + MAX_LANES + 2, b.len() + MAX_LANES);
        self.channels.resize(R::CHANNELS * (strides.0 + strides.1), 0.0);
        let (forward, backward) = self.channels.split_at_mut(R::CHANNELS * strides.0);
        for channel in 0..R::CHANNELS {
            for (value, fix) in
                forward[channel * strides.0..].iter_mut().zip(a.values().chunks_exact(R::CHANNELS))
            {
                *value = fix[channel];
            }
            for (value, fix) in backward[channel * strides.1..]
                .iter_mut()
                .zip(b.values().rchunks_exact(R::CHANNELS))
            {
                *value = fix[channel];
            }
        }
        self.states.clear();
        self.states.resize(3 * R::STATES * strides.0, f64::INFINITY);
        (self.strides, self.latest, self.rows) = (strides, 0, [0..1, 0..0]);
        let origin = recurrence.origin(a.fix::<R>(0), b.fix::<R>(0));
        for (state, &value) in origin[..R::STATES].iter().enumerate() {
            self.states[state * strides.0 + 1] = value;
        }
    }

    /// Sweeps to the last cell and returns its value, or infinity once that must exceed `ceiling`.
    pub fn finish<R: Recurrence>(
        &mut self,
        recurrence: &R,
        level: Level,
        a: &Track,
        b: &Track,
        ceiling: f64,
        stop: &Stop,
    ) -> f64 {
        let last = a.len() + b.len() - 2;
        while self.latest < last {
            if stop.raised() || (ceiling < f64::INFINITY && self.least::<R>() > ceiling) {
                return f64::INFINITY;
            }
            self.advance_to(recurrence, level, a, b, last.min(self.latest + CHECK_EVERY));
        }
        let value = |state| self.states[self.array::<R>(0, state) + a.len()];
        least_state::<R, f64>([value(0), value(R::STATES - 1)])
    }

    pub fn advance_to<R: Recurrence>(
        &mut self,
        recurrence: &R,
        level: Level,
        a: &Track,
        b: &Track,
        diagonal: usize,
    ) {
        vectorize!(level, zero => while self.latest < diagonal {
            self.advance(recurrence, zero, a, b);
        });
    }

    #[inline(always)]
    fn advance<R: Recurrence, V: Real>(&mut self, recurrence: &R, zero: V, a: &Track, b: &Track) {
        self.latest += 1;
        let rows = self.next_rows::<R>(a, b);
        let strides = self.strides;
        let (forward, backward) = self.channels.split_at(R::CHANNELS * strides.0);
        let (first, rest) = self.states.split_at_mut(R::STATES * strides.0);
        let (second, third) = rest.split_at_mut(R::STATES * strides.0);
        let (current, previous, earlier) = match self.latest % 3 {
            0 => (first, &*third, &*second),
            1 => (second, &*first, &*third),
            _ => (third, &*second, &*first),
        };

        // Runs of one length let the loop do without bounds checks.
        let len = rows.len().next_multiple_of(V::LANES);
        let (row, column) = (rows.start, b.len() - 1 + rows.start - self.latest);
        let a_runs = runs::<MAX_CHANNELS>(&forward[row..], R::CHANNELS, strides.0, len);
        let b_runs = runs::<MAX_CHANNELS>(&backward[column..], R::CHANNELS, strides.1, len);
        let diagonal = runs::<2>(&earlier[row..], R::STATES, strides.0, len);
        let above = runs::<2>(&previous[row..], R::STATES, strides.0, len);
        let left = runs::<2>(&previous[row + 1..], R::STATES, strides.0, len);
        let (firsts, seconds) =
            current[row + 1..].split_at_mut(if R::STATES > 1 { strides.0 } else { len });
        let (firsts, seconds) = (&mut firsts[..len], &mut seconds[..(R::STATES - 1) * len]);
        let mut at = 0;
        while at + V::LANES <= len {
            let from = Neighbours {
                diagonal: load_runs(zero, &diagonal, R::STATES, at),
                above: load_runs(zero, &above, R::STATES, at),
                left: load_runs(zero, &left, R::STATES, at),
            };
            let cell = recurrence.cell(
                &load_runs(zero, &a_runs, R::CHANNELS, at),
                &load_runs(zero, &b_runs, R::CHANNELS, at),
                from,
            );
            cell[0].store(&mut firsts[at..]);
            if R::STATES > 1 {
                cell[1].store(&mut seconds[at..]);
            }
            at += V::LANES;
        }
        for state in 0..R::STATES {
            current[state * strides.0 + rows.start] = f64::INFINITY;
            current[state * strides.0 + rows.end + 1] = f64::INFINITY;
        }
        self.rows = [rows, self.rows[0].clone()];
    }

    /// From one antidiagonal to the next, each end of a staircase moves by at most one row.
    #[inline(always)]
    fn next_rows<R: Recurrence>(&self, a: &Track, b: &Track) -> Range<usize> {
        let Range { start, end } = self.rows[0];
        let (top_column, bottom_column) = (self.latest - start, self.latest - end);
        let keeps_top = top_column < b.len()
            && R::GATE.is_none_or(|gate| gate.reaches(a.fix::<R>(start), b.fix::<R>(top_column)));
        let gains_bottom = end < a.len()
            && R::GATE.is_none_or(|gate| gate.reaches(b.fix::<R>(bottom_column), a.fix::<R>(end)));
        start + usize::from(!keeps_top)..end + usize::from(gains_bottom)
    }

    /// Where the array of one state starts, for the antidiagonal `age` before the latest.
    fn array<R: Recurrence>(&self, age: usize, state: usize) -> usize {
        ((self.latest + 3 - age) % 3 * R::STATES + state) * self.strides.0
    }

    fn values<R: Recurrence>(&self, age: usize, rows: Range<usize>) -> impl Iterator<Item = f64> {
        (0..R::STATES).flat_map(move |state| {
            self.states[self.array::<R>(age, state) + 1..][rows.clone()].iter().copied()
        })
    }

    /// The least value on the last two antidiagonals, one of which every path meets.
    fn least<R: Recurrence>(&self) -> f64 {
        (0..2)
            .flat_map(|age| self.values::<R>(age, self.rows[age].clone()))
            .fold(f64::INFINITY, f64::lesser)
    }

    /// Copies those of `rows` that the antidiagonal `age` before the latest covers.
    pub fn copy<R: Recurrence>(&self, age: usize, rows: Range<usize>) -> Diagonal {
        let covered = &self.rows[age];
        let rows = rows.start.clamp(covered.start, covered.end)
            ..rows.end.clamp(covered.start, covered.end);
        Diagonal { states: self.values::<R>(age, rows.clone()).collect(), rows }
    }

    pub fn checkpoint<R: Recurrence>(&self) -> Checkpoint {
        Checkpoint {
            latest: self.latest,
            diagonals: [0, 1].map(|age| self.copy::<R>(age, 0..usize::MAX)),
        }
    }

    pub fn resume<R: Recurrence>(&mut self, checkpoint: &Checkpoint) {
        self.latest = checkpoint.latest;
        for (age, diagonal) in checkpoint.diagonals.iter().enumerate() {
            self.rows[age] = diagonal.rows.clone();
            for state in 0..R::STATES {
                let array = self.array::<R>(age, state);
                for index in diagonal.rows.start..diagonal.rows.end + 2 {
                    self.states[array + index] = diagonal.state(index.wrapping_sub(1))[state];
                }
            }
        }
    }
}

/// The first `len` values of each of `count` arrays that start `stride` apart.
#[inline(always)]
fn runs<const MOST: usize>(
    values: &[f64],
    count: usize,
    stride: usize,
    len: usize,
) -> [&[f64]; MOST] {
    let mut runs = [&values[..0]; MOST];
    for (array, run) in runs[..count].iter_mut().enumerate() {
        *run = &values[array * stride..][..len];
    }
    runs
}

#[inline(always)]
fn load_runs<V: Real, const MOST: usize>(
    zero: V,
    runs: &[&[f64]; MOST],
    count: usize,
    at: usize,
) -> [V; MOST] {
    let mut vectors = [zero; MOST];
    for (vector, run) in vectors[..count].iter_mut().zip(runs) {
        *vector = zero.load(&run[at..]);
    }
    vectors
}
