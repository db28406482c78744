//! The continuous Fréchet distance (Alt and Godau, 1995), with the time window of Ding, Gao and
//! Skiena.
//!
//! The distance is one of finitely many critical values. It is found from below, by ever dearer
//! lower bounds, each followed by an attempt to walk the curves at exactly that bound:
//!
//! 1. The end points, with a walk over the fixes alone. That settles most curves far apart.
//! 2. The vertex that is farthest from the other curve. Nearly linear time. Under a window,
//!    the walk at equal times shows where to look, and where a walk needs a detour.
//! 3. The vertex-edge bound of [`Polylines`]. One vectorised sweep, a pair per lane.
//! 4. A bisection in which each failed walk names the next critical value.
//!
//! Short curves far apart, with no window, come down from above after step 1. Their discrete
//! distance takes a cheap sweep, and nearly always some [`corner`] confirms it. Only that sweep is
//! ever in single precision.
//!
//! These steps depend on the pair alone. A cutoff only ends them early.

mod balls;
mod corner;
mod ends;
mod greedy;
mod lockstep;
mod obstacle;
mod path;
mod solve;
mod sweeps;
mod walk;

use super::parts::timed::Timed;
use super::{Alignment, Detail, Kernel, Measure};
use crate::Error;
use crate::bounds::{Blocks, Bounds, FeatureBounds, FeatureBox, Features};
use crate::curves::{Columns, Curve, Size};
use crate::geometry::{Geometry, Space, in_space};
use crate::polyline::Polylines;
use crate::simd::{Level, Real};
use crate::threads::Stop;
use crate::track::{Track, Tracks};
use crate::window::TimeWindow;
use lockstep::surely_within;
use solve::{Solver, largest_sag};
use sweeps::{Bracket, Pairs, Sweeps};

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
    let no_path = || Detail::Points(Vec::new());
    in_space!(geometry, space => match window {
        Some(TimeWindow { width, .. }) => {
            let lines = Polylines::timed(space, width, speed == Speed::Constant);
            Timed::boxed(Frechet { lines, window }, window, no_path)
        }
        None => Timed::boxed(Frechet { lines: Polylines::untimed(space), window }, window, no_path),
    })
}

struct Frechet<G, const TIMED: bool> {
    lines: Polylines<G, TIMED>,
    window: Option<TimeWindow>,
}

impl<G: Space, const TIMED: bool> Frechet<G, TIMED> {
    /// Whether a pair's bound from its `ends` is its squared distance, as a walk over the fixes shows.
    fn is_settled(&self, [a, b]: [Curve; 2], tracks: [&Track; 2], ends: f64) -> bool {
        let is_uncut = tracks[0].len() + tracks[1].len() == a.len + b.len;
        !TIMED && ends::is_attained(&self.lines.space, a, b, ends, is_uncut)
    }
}

impl<G: Space, const TIMED: bool> Measure for Frechet<G, TIMED> {
    fn columns(&self) -> Columns {
        Columns { times: TIMED, ..Columns::points::<G>() }
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row_curve, row, column_curves, columns, brackets, sweeps) = Default::default();
        let solver = Solver::new(level, stop);
        Box::new(FrechetKernel {
            measure: self,
            solver,
            row_curve,
            row,
            column_curves,
            columns,
            brackets,
            sweeps,
        })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let (mut solver, [first, second]) =
            (Solver::new(level, stop), [a, b].map(|curve| Track::of(&self.lines, curve)));
        let ends = ends::bound(&self.lines.space, a, b);
        let squared = solver.solve(&self.lines, &first, &second, ends);
        let (squared, lines) =
            solver.refine(&self.lines, [a, b], squared, largest_sag([&first, &second]));
        let detail = Detail::Points(path::find(&lines, a, b, squared, stop));
        let squared = if self.is_settled([a, b], [&first, &second], ends) { ends } else { squared };
        Alignment { distance: lines.space.distance_of(squared), detail }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(self)
    }

    fn effort(&self, curve: Curve) -> f64 {
        self.lines.effort(curve)
    }

    fn refusal(&self, size: Size) -> Option<&'static str> {
        self.lines.refusal(size)
    }
}

impl<G: Space, const TIMED: bool> FeatureBounds for Frechet<G, TIMED> {
    fn features(&self, curve: Curve) -> Features {
        Features::for_leash::<G>(curve, self.window).with_sag::<G>(curve)
    }

    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        region.leash(&self.lines.space, query, self.window)
    }

    fn blocks(&self, curve: Curve) -> Option<Blocks> {
        (!TIMED).then(|| Blocks::of_segments::<G>(curve))
    }

    fn chord(&self, distance: f64) -> f64 {
        self.lines.space.proxy_above(distance).sqrt()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Distances,
    Estimates,
    Decisions,
}

struct FrechetKernel<'a, G, const TIMED: bool> {
    measure: &'a Frechet<G, TIMED>,
    solver: Solver<'a, G, TIMED>,
    /// From the curves, a pair can be cut again more finely.
    row_curve: Curve<'a>,
    row: Track,
    column_curves: Vec<Curve<'a>>,
    columns: Tracks,
    brackets: Vec<Bracket>,
    sweeps: Sweeps,
}

impl<'a, G: Space, const TIMED: bool> Kernel<'a> for FrechetKernel<'a, G, TIMED> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row_curve = row;
        self.row.load(&self.measure.lines, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        columns.clone_into(&mut self.column_curves);
        self.columns.load(&self.measure.lines, columns);
        self.sweeps.sweeper.forget_columns();
    }

    fn compare(&mut self, cells: &mut [f64]) {
        self.run(cells, Wanted::Distances);
    }

    fn decide(&mut self, cells: &mut [f64]) {
        self.run(cells, Wanted::Decisions);
    }

    fn estimate(&mut self, cells: &mut [f64]) {
        if !TIMED {
            let tracks = self.columns.iter_mut().chain([&mut self.row]);
            tracks.for_each(|track| _ = track.find_box::<G>());
        }
        self.run(cells, Wanted::Estimates);
    }
}

impl<G: Space, const TIMED: bool> FrechetKernel<'_, G, TIMED> {
    fn run(&mut self, cells: &mut [f64], wanted: Wanted) {
        let Self { measure, solver, row, columns, brackets, .. } = self;
        let lines = &measure.lines;
        let pair = |column: usize| {
            ([self.row_curve, self.column_curves[column]], [&*row, &columns[column]])
        };
        let finish = |solver: &mut Solver<G, TIMED>, column: usize, squared: f64| {
            let (curves, tracks) = pair(column);
            let squared = solver.refine(lines, curves, squared, largest_sag(tracks)).0;
            lines.space.distance_of(squared).only_if(squared < f64::INFINITY)
        };
        brackets.clear();
        for (column, cell) in cells.iter_mut().enumerate() {
            let cutoff = std::mem::replace(cell, f64::INFINITY);
            if cutoff < 0.0 {
                continue;
            }
            let (curves, tracks @ [a, b]) = pair(column);
            let (floor, sag) =
                (ends::bound(&lines.space, curves[0], curves[1]), largest_sag(tracks));
            let ceiling = lines.ceiling(cutoff, sag);
            if floor > ceiling {
                continue;
            }
            let leash = (wanted == Wanted::Decisions)
                .then(|| surely_within(lines.floor(cutoff, sag), tracks))
                .filter(|&leash| leash > floor);
            if let Some(is_within) = leash.and_then(|leash| solver.decide(a, b, leash, ceiling)) {
                *cell = 0.0.only_if(is_within);
            } else if measure.is_settled(curves, tracks, floor) {
                *cell = lines.space.distance_of(floor);
            } else {
                match solver.attempt(&lines.space, a, b, Bracket::new(column, floor, ceiling)) {
                    Ok(squared) => *cell = finish(solver, column, squared),
                    Err(bracket) => brackets.push(bracket),
                }
            }
        }
        let pairs = Pairs { lines, row, columns, level: solver.level, stop: solver.stop };
        self.sweeps.narrow(&pairs, brackets, wanted == Wanted::Estimates);
        for &bracket in brackets.iter() {
            let squared = solver.settle(row, &columns[bracket.column], bracket);
            cells[bracket.column] = finish(solver, bracket.column, squared);
        }
    }
}
