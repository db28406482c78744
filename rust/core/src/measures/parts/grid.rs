//! Turns a recurrence whose result is the distance into a [`Measure`].

use crate::bounds::Bounds;
use crate::curves::{Columns, Curve};
use crate::geometry::Space;
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::simd::Level;
use crate::sweep::{LONGEST_SUM_IN_UNITS, Recurrence, Step, Sweeper, Task, is_in_range, trace};
use crate::threads::Stop;
use crate::track::{Track, Tracks};

/// Each term of a sum is rounded by about 2e-8 of the total at worst, so the sum over a pair with
/// this many fixes is right to 1e-5 in single precision.
pub(crate) const LONGEST_SUM_IN_SINGLE: usize = 400;

/// A measure that one sweep of the grid computes.
pub(crate) trait Grid: Recurrence + Sized {
    type Space: Space;
    /// Whether results are whole numbers, which leave no room for rounding. In single precision, a
    /// fraction then says that the count is in doubt. So estimates are exact, and serve by default.
    /// The ceiling must leave room for that fraction.
    const COUNTS: bool = false;

    fn columns(&self) -> Columns;

    fn bounds(&self) -> Bounds<'_>;

    /// Whether single precision keeps to its stated error on this pair, if each cell does.
    fn suits_single(&self, _a: &Track, _b: &Track) -> bool {
        true
    }

    /// The same recurrence counting in whole units, for sums too long for single precision.
    fn in_units(&self) -> Option<impl Recurrence> {
        None::<Self>
    }

    /// The distance, from the finite result of the recurrence.
    fn distance(&self, result: f64, _a: &Track, _b: &Track) -> f64 {
        result
    }

    /// A result that no pair within `cutoff` exceeds.
    fn ceiling(&self, cutoff: f64, _a: &Track, _b: &Track) -> f64 {
        cutoff
    }

    /// The result, or any lower bound above `ceiling`, if either can be had sooner than by a
    /// sweep, which may be in single precision.
    fn shortcut(
        &self,
        _level: Level,
        _a: &Track,
        _b: &Track,
        _ceiling: f64,
        _is_single: bool,
    ) -> Option<f64> {
        None
    }

    /// What a path through the grid means.
    fn explain(&self, path: &[Step], _a: &Track, _b: &Track, _stop: &Stop) -> Detail {
        Detail::Fixes(path.iter().map(|step| [step.i, step.j]).collect())
    }
}

/// The [`Measure`] of a [`Grid`].
pub(crate) struct Swept<G>(pub G);

impl<G: Grid> Swept<G> {
    pub fn boxed(grid: G) -> Box<dyn Measure> {
        Box::new(Self(grid))
    }
}

impl<G: Grid> Measure for Swept<G> {
    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, tasks, singles, sweeper) = Default::default();
        Box::new(GridKernel { grid: &self.0, level, stop, row, columns, tasks, singles, sweeper })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let [a, b] = [a, b].map(|curve| Track::of(&self.0, curve));
        let (result, path) = trace(&self.0, level, &a, &b, stop);
        Alignment {
            distance: self.0.distance(result, &a, &b),
            detail: self.0.explain(&path, &a, &b, stop),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        self.0.bounds()
    }
}

struct GridKernel<'a, G> {
    grid: &'a G,
    level: Level,
    stop: &'a Stop,
    row: Track,
    columns: Tracks,
    tasks: Vec<Task>,
    singles: Vec<Task>,
    sweeper: Sweeper,
}

impl<'a, G: Grid> Kernel<'a> for GridKernel<'a, G> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row.load(self.grid, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.load(self.grid, columns);
        self.sweeper.forget_columns();
    }

    fn compare(&mut self, cells: &mut [f64]) {
        if G::COUNTS && cells.len() > 1 {
            return self.estimate(cells);
        }
        self.take_shortcuts(cells, false);
        self.sweep(cells);
    }

    fn estimate(&mut self, cells: &mut [f64]) {
        self.take_shortcuts(cells, true);
        // Those without a task too: a pack may hold them for later rows.
        let tracks = self.columns.iter_mut().chain([&mut self.row]);
        tracks.for_each(|track| _ = track.find_box::<G::Space>());
        let grid = self.grid;
        self.sweep_in_single(grid, cells, |a, b| grid.suits_single(a, b));
        if let Some(in_units) = grid.in_units() {
            self.sweep_in_single(&in_units, cells, |a, b| {
                a.len() + b.len() <= LONGEST_SUM_IN_UNITS
            });
        }
        self.sweep(cells);
    }
}

impl<G: Grid> GridKernel<'_, G> {
    /// Fills in the cells of the pairs that `suits` picks, as far as it can, and drops their tasks.
    fn sweep_in_single(
        &mut self,
        recurrence: &impl Recurrence,
        cells: &mut [f64],
        suits: impl Fn(&Track, &Track) -> bool,
    ) {
        let Self { row: a, columns, tasks, singles, .. } = self;
        singles.clear();
        singles.extend(tasks.extract_if(.., |task| {
            let b = &columns[task.column];
            suits(a, b) && is_in_range::<G::Space, _>(a, b)
        }));
        self.sweeper.run_in_single(recurrence, self.level, a, columns, singles, self.stop);
        let is_open = |task: &mut Task| {
            task.result.is_nan()
                || (G::COUNTS
                    && task.result < f64::INFINITY
                    && f64::from(task.result as u32) != task.result)
        };
        tasks.extend(singles.extract_if(.., is_open));
        tasks.sort_unstable_by_key(|task| task.column);
        self.report(&self.singles, cells);
    }

    /// Fills in the cells that need no sweep, and lists the tasks for the others.
    fn take_shortcuts(&mut self, cells: &mut [f64], is_single: bool) {
        let Self { grid, row: a, columns, tasks, .. } = self;
        tasks.clear();
        for (column, (cell, b)) in cells.iter_mut().zip(columns.iter()).enumerate() {
            let cutoff = std::mem::replace(cell, f64::INFINITY);
            if cutoff >= 0.0 {
                let ceiling =
                    if cutoff < f64::INFINITY { grid.ceiling(cutoff, a, b) } else { cutoff };
                match grid.shortcut(self.level, a, b, ceiling, is_single) {
                    Some(result) if result <= ceiling => *cell = grid.distance(result, a, b),
                    Some(_) => {}
                    None => tasks.push(Task::new(column, ceiling)),
                }
            }
        }
    }

    fn sweep(&mut self, cells: &mut [f64]) {
        self.sweeper.run(
            self.grid,
            self.level,
            &self.row,
            &self.columns,
            &mut self.tasks,
            self.stop,
        );
        self.report(&self.tasks, cells);
    }

    fn report(&self, tasks: &[Task], cells: &mut [f64]) {
        for task in tasks.iter().filter(|task| task.result < f64::INFINITY) {
            cells[task.column] =
                self.grid.distance(task.result, &self.row, &self.columns[task.column]);
        }
    }
}
