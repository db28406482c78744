//! Turns a recurrence whose result is the distance into a [`Measure`].

use crate::bounds::{Bounds, FeatureBounds};
use crate::curves::{Columns, Curve};
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::simd::Level;
use crate::sweep::{Recurrence, Step, Sweeper, Task, trace};
use crate::threads::Stop;
use crate::track::{Track, Tracks};

/// A measure that one sweep of the grid computes.
pub(crate) trait Grid: Recurrence + FeatureBounds {
    fn columns(&self) -> Columns;

    /// The distance, from the finite result of the recurrence.
    fn distance(&self, result: f64, _a: &Track, _b: &Track) -> f64 {
        result
    }

    /// A result that no pair within `cutoff` exceeds.
    fn ceiling(&self, cutoff: f64, _a: &Track, _b: &Track) -> f64 {
        cutoff
    }

    /// The result, or any lower bound above `ceiling`, if either can be had without a sweep.
    fn shortcut(&self, _level: Level, _a: &Track, _b: &Track, _ceiling: f64) -> Option<f64> {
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
        let (row, columns, tasks, sweeper) = Default::default();
        Box::new(GridKernel { grid: &self.0, level, stop, row, columns, tasks, sweeper })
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
        Bounds::Features(&self.0)
    }
}

struct GridKernel<'a, G> {
    grid: &'a G,
    level: Level,
    stop: &'a Stop,
    row: Track,
    columns: Tracks,
    tasks: Vec<Task>,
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
        let Self { grid, row: a, columns, tasks, .. } = self;
        tasks.clear();
        for (column, (cell, b)) in cells.iter_mut().zip(columns.iter()).enumerate() {
            let cutoff = std::mem::replace(cell, f64::INFINITY);
            if cutoff >= 0.0 {
                let ceiling =
                    if cutoff < f64::INFINITY { grid.ceiling(cutoff, a, b) } else { cutoff };
                match grid.shortcut(self.level, a, b, ceiling) {
                    Some(result) if result <= ceiling => *cell = grid.distance(result, a, b),
                    Some(_) => {}
                    None => tasks.push(Task { column, ceiling, result: 0.0 }),
                }
            }
        }
        self.sweeper.run(*grid, self.level, a, columns, tasks, self.stop);
        for task in tasks.iter().filter(|task| task.result < f64::INFINITY) {
            cells[task.column] = grid.distance(task.result, a, &columns[task.column]);
        }
    }
}
