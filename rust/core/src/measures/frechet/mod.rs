//! The continuous Fréchet distance (Alt and Godau, 1995), with the time window of Ding, Gao and
//! Skiena.
//!
//! The distance is one of finitely many critical values. It is found from below, by ever dearer
//! lower bounds, each followed by an attempt to walk the curves at exactly that bound:
//!
//! 1. The end points, and the vertex that is farthest from the other curve. Nearly linear time.
//! 2. The vertex-edge bound of [`Polylines`]. One vectorised sweep, a pair per lane.
//! 3. A bisection in which each failed walk names the next critical value.
//!
//! These steps depend on the pair alone. A cutoff only ends them early.

mod balls;
mod path;
mod solve;
mod walk;

use super::{Alignment, Detail, Kernel, Measure};
use crate::Error;
use crate::curves::{Columns, Curve, Size};
use crate::polyline::Polylines;
use crate::search::{Bounds, Outline, Outlines, Region};
use crate::simd::{Level, Real};
use crate::space::{Geometry, Space, in_space};
use crate::sweep::{Sweeper, Task};
use crate::threads::Stop;
use crate::track::{Track, Tracks};
use crate::window::{Span, TimeWindow};
use solve::{Progress, Solver};

/// How an object moves between two fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    /// Evenly, so that every point has one time.
    Constant,
    /// In any way, so that a point may have any time of its segment.
    Varying,
}

/// The continuous Fréchet distance, in the unit of the positions.
pub fn frechet(
    geometry: Geometry,
    window: Option<TimeWindow>,
    speed: Speed,
) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => match window {
        Some(TimeWindow { width, .. }) => {
            Box::new(Frechet { lines: Polylines::timed(space, width, speed == Speed::Constant), window })
        }
        None => Box::new(Frechet { lines: Polylines::untimed(space), window }) as Box<dyn Measure>,
    })
}

struct Frechet<G, const TIMED: bool> {
    lines: Polylines<G, TIMED>,
    window: Option<TimeWindow>,
}

impl<G: Space, const TIMED: bool> Frechet<G, TIMED> {
    fn joins(&self, a: Span, b: Span) -> bool {
        self.window.is_none_or(|window| window.joins(a, b))
    }
}

impl<G: Space, const TIMED: bool> Measure for Frechet<G, TIMED> {
    fn columns(&self) -> Columns {
        Columns { times: TIMED, ..Columns::points::<G>() }
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row_curve, row, column_curves, columns, tasks, sweeper) = Default::default();
        let solver = Solver::new(level, stop);
        Box::new(FrechetKernel {
            measure: self,
            solver,
            row_curve,
            row,
            column_curves,
            columns,
            tasks,
            sweeper,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        if !self.joins(Span::of(a), Span::of(b)) {
            return Alignment { distance: f64::INFINITY, detail: Detail::Points(Vec::new()) };
        }
        let (squared, lines) = Solver::new(level, stop).solve_finely(self.lines.clone(), [a, b]);
        let detail = Detail::Points(path::find(&lines, a, b, squared, stop));
        Alignment { distance: lines.space.distance_of(squared), detail }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Outlines(self)
    }

    fn effort(&self, curve: Curve) -> f64 {
        self.lines.count(curve) as f64
    }

    fn refusal(&self, size: Size) -> Option<&'static str> {
        self.lines.refusal(size)
    }
}

impl<G: Space, const TIMED: bool> Outlines for Frechet<G, TIMED> {
    fn outline(&self, curve: Curve) -> Outline {
        Outline::of(curve).with_ends(curve).with_box(curve).with_sag::<G>(curve)
    }

    fn lower_bound(&self, query: &Outline, region: &Region) -> f64 {
        region.leash(query, self.window)
    }
}

struct FrechetKernel<'a, G, const TIMED: bool> {
    measure: &'a Frechet<G, TIMED>,
    solver: Solver<'a, G, TIMED>,
    /// From the curves, a pair can be cut again more finely.
    row_curve: Curve<'a>,
    row: Track,
    column_curves: Vec<Curve<'a>>,
    columns: Tracks,
    tasks: Vec<Task>,
    sweeper: Sweeper,
}

impl<G: Space, const TIMED: bool> FrechetKernel<'_, G, TIMED> {
    fn sag(&self, column: usize) -> f64 {
        self.row.summary.greater(self.columns[column].summary)
    }

    /// The distance to a column, from the squared distance between the tracks.
    fn distance(&mut self, column: usize, mut squared: f64) -> f64 {
        let lines = &self.measure.lines;
        if squared == f64::INFINITY {
            return squared;
        }
        if let Some(finer) = lines.finer(squared, self.sag(column)) {
            squared =
                self.solver.solve_finely(finer, [self.row_curve, self.column_curves[column]]).0;
        }
        lines.space.distance_of(squared)
    }
}

impl<'a, G: Space, const TIMED: bool> Kernel<'a> for FrechetKernel<'a, G, TIMED> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row_curve = row;
        self.row.load(&self.measure.lines, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        columns.clone_into(&mut self.column_curves);
        self.columns.load(&self.measure.lines, columns);
        self.sweeper.forget_columns();
    }

    fn compare(&mut self, cells: &mut [f64]) {
        let lines = &self.measure.lines;
        let mut tasks = std::mem::take(&mut self.tasks);
        tasks.clear();
        for (column, cell) in cells.iter_mut().enumerate() {
            if !self.measure.joins(self.row.span, self.columns[column].span) {
                *cell = f64::INFINITY;
                continue;
            }
            let ceiling = lines.ceiling(*cell, self.sag(column));
            *cell = match self.solver.attempt(&self.row, &self.columns[column], ceiling) {
                Progress::Done(squared) => self.distance(column, squared),
                Progress::AtLeast(floor) => {
                    tasks.push(Task { column, ceiling, result: 0.0 });
                    floor
                }
            };
        }
        self.sweeper.run(
            lines,
            self.solver.level,
            &self.row,
            &self.columns,
            &mut tasks,
            self.solver.stop,
        );
        for &Task { column, ceiling, result } in &tasks {
            let squared = self.solver.settle(
                &self.row,
                &self.columns[column],
                result.greater(cells[column]),
                ceiling,
            );
            cells[column] = self.distance(column, squared);
        }
        self.tasks = tasks;
    }
}
