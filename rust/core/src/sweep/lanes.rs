//! Which pairs share a vector.

use std::ops::RangeInclusive;

use super::pack::{Block, MAX_PACKED, Pack};
use super::{Recurrence, Task, across, single};
use crate::simd::{Aligned, Float, Level, Real, vectorize};
use crate::threads::Stop;
use crate::track::Track;
use crate::window::Staircase;

/// Curves longer than this fill whole vectors by themselves, and would overflow the cache together.
const LONGEST_PACKED: usize = 2048;
/// What starting an antidiagonal costs, in vectors of cells.
const DIAGONAL_OVERHEAD: usize = 8;

/// Sweeps the pairs that are quicker in company, with an `E` in each lane.
#[derive(Default)]
pub(super) struct LaneFiller<E> {
    /// In a matrix each row meets the same columns, so each run of them is packed only once.
    runs: Vec<Pack<E>>,
    /// Columns from runs of which a row needs few.
    strays: Pack<E>,
    stray_tasks: Vec<usize>,
    row: Row<E>,
}

/// The one curve, and the space in which it meets a pack.
#[derive(Default)]
struct Row<E> {
    marks: Option<RangeInclusive<i64>>,
    /// What the times in `values` count from, if they are those of the present curve.
    epoch: Option<i64>,
    values: Vec<E>,
    plan: Vec<Block>,
    states: Aligned<E>,
}

/// What all pairs of one call share.
struct Job<'a, R> {
    recurrence: &'a R,
    level: Level,
    lanes: usize,
    a: &'a Track,
    columns: &'a [Track],
    stop: &'a Stop,
}

impl<E: Float> LaneFiller<E> {
    pub fn forget_columns(&mut self) {
        self.runs.iter_mut().for_each(Pack::forget);
        self.strays.forget();
    }

    /// Gives each task its result, or NaN if it is better swept alone.
    pub fn run<R: Recurrence>(
        filler: &mut Option<Box<Self>>,
        recurrence: &R,
        level: Level,
        a: &Track,
        columns: &[Track],
        tasks: &mut [Task],
        stop: &Stop,
    ) {
        tasks.iter_mut().for_each(|task| task.result = f64::NAN);
        if tasks.len() < 2 {
            return;
        }
        let Self { runs, strays, stray_tasks, row } = &mut **filler.get_or_insert_default();
        let lanes = vectorize!(level, zero: E => lanes_of(zero));
        let job = Job { recurrence, level, lanes, a, columns, stop };
        row.marks = if E::IS_SINGLE { single::span_of_marks::<R>(a) } else { Some(0..=0) };
        row.epoch = None;
        runs.resize_with(runs.len().max(columns.len().div_ceil(lanes)), Pack::default);
        stray_tasks.clear();

        let (mut group, mut seen) = ([Task::new(0, 0.0); MAX_PACKED], 0);
        for tasks in tasks.chunk_by_mut(|a, b| a.column / lanes == b.column / lanes) {
            let first = tasks[0].column / lanes * lanes;
            let run = first..columns.len().min(first + lanes);
            seen += tasks.len();
            // An idle lane costs less than packing anew.
            if 4 * tasks.len() < 3 * lanes {
                stray_tasks.extend(seen - tasks.len()..seen);
                continue;
            }
            let group = &mut group[..run.len()];
            for (idle, column) in group.iter_mut().zip(run) {
                *idle = Task::new(column, f64::NEG_INFINITY);
            }
            tasks.iter().for_each(|task| group[task.column - first] = *task);
            row.meet(&job, &mut runs[first / lanes], group);
            tasks.iter_mut().for_each(|task| *task = group[task.column - first]);
        }
        for chosen in stray_tasks.chunks(lanes).filter(|chosen| chosen.len() > 1) {
            let group = &mut group[..chosen.len()];
            group.iter_mut().zip(chosen).for_each(|(task, &stray)| *task = tasks[stray]);
            row.meet(&job, strays, group);
            group.iter().zip(chosen).for_each(|(task, &stray)| tasks[stray] = *task);
        }
    }
}

impl<E: Float> Row<E> {
    fn meet<R: Recurrence>(&mut self, job: &Job<R>, pack: &mut Pack<E>, group: &mut [Task]) {
        let &Job { recurrence, level, lanes, a, columns, stop } = job;
        let members = || group.iter().map(|task| &columns[task.column]);
        let Some(marks) = &self.marks else { return };
        if members().any(|b| b.len() > LONGEST_PACKED) {
            return;
        }
        let mut chosen = [0; MAX_PACKED];
        chosen.iter_mut().zip(&*group).for_each(|(column, task)| *column = task.column);
        pack.hold::<R>(columns, &chosen[..group.len()], lanes);
        let Some(epoch) = pack.epoch.filter(|&epoch| !E::IS_SINGLE || single::fits(marks, epoch))
        else {
            return;
        };
        if self.epoch.replace(epoch) != Some(epoch) {
            self.values.resize(a.values().len(), E::default());
            let mut values = self.values.iter_mut();
            single::convert::<R, E>(a, epoch, |value| {
                values.next().into_iter().for_each(|slot| *slot = value)
            });
        }
        pack.plan::<R>(&self.values, &mut self.plan);

        // Lanes visit every cell that any of them needs. That is a loss if their lengths or their
        // staircases differ much.
        let together: usize =
            self.plan.iter().map(|block| block.rows.len() * block.columns.len()).sum();
        let overhead: usize = members().map(|b| DIAGONAL_OVERHEAD * (a.len() + b.len())).sum();
        // Alone, a pair with a window is swept in double precision.
        let lanes_alone =
            if R::GATE.is_some() { lanes * size_of::<E>() / size_of::<f64>() } else { lanes };
        let alone = || members().map(|b| admitted_cells::<R>(a, b)).sum::<usize>() / lanes_alone;
        if together <= 2 * overhead || together <= overhead + alone() {
            let row = across::Row {
                values: &self.values,
                bounds: a.bounds.unwrap_or_default(),
                plan: &self.plan,
            };
            vectorize!(level, zero: E => across::sweep(recurrence, zero, row, pack, &mut self.states, group, stop));
        }
    }
}

#[inline(always)]
fn lanes_of<V: Real>(_: V) -> usize {
    V::LANES
}

/// How many cells of the grid the window admits.
fn admitted_cells<R: Recurrence>(a: &Track, b: &Track) -> usize {
    let Some(gate) = R::GATE else { return a.len() * b.len() };
    let mut staircase = Staircase::default();
    let rows =
        a.fixes::<R>().map(|row| staircase.descend(gate, row, b.len(), |j| b.fix::<R>(j)).len());
    rows.sum()
}
