//! One pair, vectorised along the antidiagonals of its grid.
//!
//! The cells (i, d - i) of antidiagonal d depend only on the two antidiagonals before it. With
//! each channel in an array of its own, and the second curve reversed, all that a run of cells
//! needs is contiguous. The last vector of a run spills over its end; what it writes there is
//! never read, apart from one infinite cell on either side.
//!
//! The arrays hold only the stretch of each curve that the next few thousand antidiagonals can
//! reach, so that a narrow window stays in the cache however long the curves are.

use std::ops::Range;

use super::diagonals::Diagonals;
use super::pack::MAX_PACKED;
use super::single::{self, Frame};
use super::{Neighbours, Recurrence, State, least_state};
use crate::geometry::BoundingBox;
use crate::simd::{Float, Level, Real, vectorize};
use crate::threads::Stop;
use crate::track::{Fix, MAX_CHANNELS, Track, load_fix};

/// Antidiagonals between checks of the ceiling.
pub(super) const CHECK_EVERY: usize = 32;
/// Antidiagonals between refills of the arrays.
const HORIZON: usize = 2048;

/// The memory of a [`Wavefront`], which outlives it.
#[derive(Default)]
pub(super) struct Arrays<E = f64> {
    /// Every channel of the first curve, then of the reversed second, each padded for the spill.
    channels: Vec<E>,
    /// Three antidiagonals, used in turn, each with an array per state.
    states: Vec<E>,
}

/// A sweep in progress.
pub(super) struct Wavefront<'a, R, E = f64> {
    recurrence: &'a R,
    level: Level,
    a: &'a Track,
    b: &'a Track,
    frame: Frame,
    arrays: &'a mut Arrays<E>,
    /// The first row that the arrays hold, and the end of the columns. In an array of states, that
    /// row is at index 1.
    first_row: usize,
    column_end: usize,
    /// The length of each array of the first curve or of states, and of the second curve.
    strides: (usize, usize),
    /// The last antidiagonal that the arrays suffice for.
    horizon: usize,
    /// The number of the latest antidiagonal.
    latest: usize,
    /// The rows that it covers, and those that the one before covers.
    rows: [Range<usize>; 2],
}

/// All that is needed to resume a sweep.
pub(super) struct Checkpoint {
    pub latest: usize,
    /// The antidiagonal before the latest, and the latest.
    diagonals: Diagonals,
}

/// Every row of a grid.
const ALL: Range<usize> = 0..usize::MAX;

impl<'a, R: Recurrence, E: Float> Wavefront<'a, R, E> {
    /// Computes antidiagonal 0. In single precision, the tracks need their boxes and no window.
    pub fn new(
        recurrence: &'a R,
        level: Level,
        a: &'a Track,
        b: &'a Track,
        arrays: &'a mut Arrays<E>,
    ) -> Self {
        let boxes = a.bounds.as_ref().zip(b.bounds.as_ref()).filter(|_| E::IS_SINGLE);
        let frame = boxes.map(|boxes| Frame::new(recurrence, boxes.0, boxes.1, a.len() + b.len()));
        let (first_row, column_end, strides, horizon, latest) = Default::default();
        let mut front = Self {
            recurrence,
            level,
            a,
            b,
            frame: frame.unwrap_or_default(),
            arrays,
            first_row,
            column_end,
            strides,
            horizon,
            latest,
            rows: [0..1, 0..0],
        };
        front.refill();
        let origin = match E::IS_SINGLE {
            true => vectorize!(level, zero: E => front.origin(zero)),
            false => recurrence.origin(a.fix::<R>(0), b.fix::<R>(0)),
        };
        for (state, &value) in origin[..R::STATES].iter().enumerate() {
            let index = front.index(0, state, 0);
            front.arrays.states[index] = E::nearest(value);
        }
        front
    }

    #[inline(always)]
    fn origin<V: Real<Element = E>>(&self, zero: V) -> State<f64> {
        let (forward, backward) = self.arrays.channels.split_at(R::CHANNELS * self.strides.0);
        let a = load_fix::<R, V>(zero, forward, self.strides.0);
        let a = completed::<R, V>(a, Frame::constants(self.recurrence, zero, |_| &self.frame));
        let b = load_fix::<R, V>(zero, &backward[self.column_end - 1..], self.strides.1);
        let cell = self.recurrence.origin(&a, &b);
        [cell[0].lane(0), cell[1].lane(0)]
    }

    /// Sweeps to the last cell and returns its value, or infinity once that must exceed `ceiling`.
    pub fn finish(mut self, ceiling: f64, stop: &Stop) -> f64 {
        let (last, ceiling) = (self.a.len() + self.b.len() - 2, self.frame.held(ceiling));
        while self.latest < last {
            if stop.raised() || (ceiling < f64::INFINITY && self.least() > ceiling) {
                return f64::INFINITY;
            }
            self.advance_to(last.min(self.latest + CHECK_EVERY));
        }
        let value = |state| self.arrays.states[self.index(0, state, self.a.len() - 1)].into();
        self.frame.cost(least_state::<R, f64>([value(0), value(R::STATES - 1)]))
    }

    /// `diagonal` must be no more than [`HORIZON`] ahead.
    pub fn advance_to(&mut self, diagonal: usize) {
        if diagonal > self.horizon {
            self.resume(&self.checkpoint(), &ALL);
        }
        vectorize!(self.level, zero: E => {
            let constants = Frame::constants(self.recurrence, zero, |_| &self.frame);
            while self.latest < diagonal {
                self.advance(zero, constants);
            }
        });
    }

    /// Loads the fixes that lie ahead of the latest antidiagonal, and makes every state infinite.
    fn refill(&mut self) {
        let Range { start, end } = self.rows[0];
        self.horizon = self.latest + HORIZON;
        let rows = self.rows[1].start..self.a.len().min(end + HORIZON);
        let columns = self.latest + 1 - end..self.b.len().min(self.horizon + 1 - start);
        let strides = (rows.len() + MAX_PACKED + 2, columns.len() + MAX_PACKED);
        (self.first_row, self.column_end, self.strides) = (rows.start, columns.end, strides);

        let Arrays { channels, states } = &mut *self.arrays;
        channels.resize(R::CHANNELS * (strides.0 + strides.1), E::default());
        let (forward, backward) = channels.split_at_mut(R::CHANNELS * strides.0);
        let bounds = self.b.bounds.unwrap_or_default();
        spread::<R, E>(self.a.between::<R>(rows), &bounds, forward, strides.0);
        spread::<R, E>(self.b.between::<R>(columns).rev(), &bounds, backward, strides.1);
        states.clear();
        states.resize(3 * R::STATES * strides.0, E::nearest(f64::INFINITY));
    }

    #[inline(always)]
    fn advance<V: Real<Element = E>>(&mut self, zero: V, constants: Fix<V>) {
        self.latest += 1;
        let (rows, strides) = (self.next_rows(), self.strides);
        let (forward, backward) = self.arrays.channels.split_at(R::CHANNELS * strides.0);
        let (first, rest) = self.arrays.states.split_at_mut(R::STATES * strides.0);
        let (second, third) = rest.split_at_mut(R::STATES * strides.0);
        let (current, previous, earlier) = match self.latest % 3 {
            0 => (first, &*third, &*second),
            1 => (second, &*first, &*third),
            _ => (third, &*second, &*first),
        };

        // Runs of one length let the loop do without bounds checks.
        let len = rows.len().next_multiple_of(V::LANES);
        let (row, column) =
            (rows.start - self.first_row, self.column_end - 1 + rows.start - self.latest);
        let a = runs::<E, MAX_CHANNELS>(&forward[row..], R::CHANNELS, strides.0, len);
        let b = runs::<E, MAX_CHANNELS>(&backward[column..], R::CHANNELS, strides.1, len);
        let diagonal = runs::<E, 2>(&earlier[row..], R::STATES, strides.0, len);
        let above = runs::<E, 2>(&previous[row..], R::STATES, strides.0, len);
        let left = runs::<E, 2>(&previous[row + 1..], R::STATES, strides.0, len);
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
            let cell = self.recurrence.cell(
                &completed::<R, V>(load_runs(zero, &a, R::CHANNELS, at), constants),
                &load_runs(zero, &b, R::CHANNELS, at),
                from,
            );
            cell[0].store(&mut firsts[at..]);
            if R::STATES > 1 {
                cell[1].store(&mut seconds[at..]);
            }
            at += V::LANES;
        }
        for state in 0..R::STATES {
            current[state * strides.0 + row] = E::nearest(f64::INFINITY);
            current[state * strides.0 + row + rows.len() + 1] = E::nearest(f64::INFINITY);
        }
        self.rows = [rows, self.rows[0].clone()];
    }

    /// From one antidiagonal to the next, each end of a staircase moves by at most one row.
    #[inline(always)]
    fn next_rows(&self) -> Range<usize> {
        let (Range { start, end }, Self { a, b, latest, .. }) = (self.rows[0].clone(), self);
        let keeps_top = latest - start < b.len() && Self::reaches(a, start, b, latest - start);
        let gains_bottom = end < a.len() && Self::reaches(b, latest - end, a, end);
        start + usize::from(!keeps_top)..end + usize::from(gains_bottom)
    }

    #[inline(always)]
    fn reaches(from: &Track, i: usize, to: &Track, j: usize) -> bool {
        let Some(gate) = R::GATE else { return true };
        gate.reaches(from.fix::<R>(i), to.fix::<R>(j))
    }

    /// Where one state of a row is, on the antidiagonal `age` before the latest.
    fn index(&self, age: usize, state: usize, row: usize) -> usize {
        ((self.latest + 3 - age) % 3 * R::STATES + state) * self.strides.0 + 1 + row
            - self.first_row
    }

    fn values(&self, age: usize, rows: Range<usize>) -> impl Iterator<Item = &[E]> {
        (0..R::STATES).map(move |state| {
            &self.arrays.states[self.index(age, state, rows.start)..][..rows.len()]
        })
    }

    /// The least value on the last two antidiagonals, one of which every path meets.
    fn least(&self) -> f64 {
        (0..2)
            .flat_map(|age| self.values(age, self.rows[age].clone()))
            .flatten()
            .fold(f64::INFINITY, |least, &value| least.lesser(value.into()))
    }

    /// Appends those of `rows` that the antidiagonal `age` before the latest covers.
    pub fn copy(&self, age: usize, rows: &Range<usize>, copies: &mut Diagonals) {
        let rows = part_of(&self.rows[age], rows);
        copies.push(rows.clone(), self.values(age, rows));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let mut diagonals = Diagonals::default();
        [1, 0].into_iter().for_each(|age| self.copy(age, &ALL, &mut diagonals));
        Checkpoint { latest: self.latest, diagonals }
    }

    /// Goes back to a checkpoint, forgetting all but its `rows`. A cell t antidiagonals later is
    /// then right if it is t rows or more inside their start, and not past their end.
    pub fn resume(&mut self, Checkpoint { latest, diagonals }: &Checkpoint, rows: &Range<usize>) {
        (self.latest, self.rows) =
            (*latest, [1, 0].map(|copy| part_of(diagonals.rows(copy), rows)));
        self.refill();
        for (age, rows) in self.rows.clone().into_iter().enumerate() {
            for row in rows {
                for (state, &value) in diagonals.state(1 - age, row)[..R::STATES].iter().enumerate()
                {
                    let index = self.index(age, state, row);
                    self.arrays.states[index] = E::nearest(value);
                }
            }
        }
    }
}

/// Puts each channel of `fixes` in an array of its own. Single precision counts from `bounds`.
fn spread<'a, R: Recurrence, E: Float>(
    fixes: impl Iterator<Item = &'a [f64]>,
    bounds: &BoundingBox,
    arrays: &mut [E],
    stride: usize,
) {
    for (index, fix) in fixes.enumerate() {
        for channel in 0..R::CHANNELS {
            arrays[channel * stride + index] = single::rounded::<R, E>(fix, channel, bounds, 0);
        }
    }
}

/// A fix, with the channels that single precision adds to it.
#[inline(always)]
fn completed<R: Recurrence, V: Real>(fix: Fix<V>, mut constants: Fix<V>) -> Fix<V> {
    constants[..R::CHANNELS].copy_from_slice(&fix[..R::CHANNELS]);
    constants
}

fn part_of(whole: &Range<usize>, wanted: &Range<usize>) -> Range<usize> {
    wanted.start.clamp(whole.start, whole.end)..wanted.end.clamp(whole.start, whole.end)
}

/// The first `len` values of each of `count` arrays that start `stride` apart.
#[inline(always)]
fn runs<E, const MOST: usize>(
    values: &[E],
    count: usize,
    stride: usize,
    len: usize,
) -> [&[E]; MOST] {
    let mut runs = [&values[..0]; MOST];
    for (array, run) in runs[..count].iter_mut().enumerate() {
        *run = &values[array * stride..][..len];
    }
    runs
}

#[inline(always)]
fn load_runs<V: Real, const MOST: usize>(
    zero: V,
    runs: &[&[V::Element]; MOST],
    count: usize,
    at: usize,
) -> [V; MOST] {
    let mut vectors = [zero; MOST];
    for (vector, run) in vectors[..count].iter_mut().zip(runs) {
        *vector = zero.load(&run[at..]);
    }
    vectors
}
