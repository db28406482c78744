//! Every pass along a route.
//!
//! A [`Sweep`] runs along a track with one column of states, a state per fix of the route, and says
//! where a match can end. Run backwards it says where one can start. All else is built from that,
//! in [`settle`], and is the same for every measure.

mod continuous;
mod discrete;
mod reach;
mod settle;

use std::ops::ControlFlow;
use std::sync::Mutex;

use crate::Error;
use crate::geometry::{Flat, Geometry, Space, in_space};
use crate::measures::{self, Speed};
use crate::steps::Log;
use crate::sweep::Recurrence;
use crate::threads::{Run, Stop, lock};
use continuous::Continuous;
use discrete::{Cost, Discrete};
use reach::{Reach, Route};
use settle::Settler;

/// The measures that have free ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The continuous Fréchet distance.
    Frechet,
    /// The discrete Fréchet distance.
    DiscreteFrechet,
    /// Dynamic time warping.
    Dtw,
    /// Insertions and deletions of places, which are given as [`Geometry::Table`].
    Edit,
}

/// A part of a track that follows the route.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// The row of the track.
    pub track: usize,
    /// Where it starts, as a fractional number of fixes.
    pub first: f64,
    /// Where it ends.
    pub last: f64,
    /// Its distance to the route.
    pub distance: f64,
}

/// From one position in a [`Reach`] to another. If that is backwards, so is the route taken.
#[derive(Clone, Copy)]
struct Window {
    from: f64,
    to: f64,
}

/// Where a match can end, at one fix or on one step.
#[derive(Clone, Copy)]
struct End {
    /// The first position at which it can.
    earliest: f64,
    /// The position nearest to the route's end, and the proxy of that distance.
    nearest: f64,
    miss: f64,
    /// The least cost of such a match if that is known, or else the limit.
    cost: f64,
}

/// One measure with free ends. Its *costs* grow with distances.
trait Sweep: Clone + Sync {
    /// How far after one pass the next may start.
    const SPACING: f64;

    /// The largest cost within the radius.
    fn limit(&self) -> f64;

    /// Calls `visit`, in order, wherever a match that costs at most `limit` ends. It starts at the
    /// window's start if `anchored`, or else anywhere.
    fn sweep(
        &mut self,
        reach: &Reach,
        window: Window,
        anchored: bool,
        limit: f64,
        stop: &Stop,
        visit: impl FnMut(End) -> ControlFlow<()>,
    );

    /// A limit under which the cost of an [`End`] tells the best match in a window from the rest.
    fn telling_limit(&mut self, _reach: &Reach, _window: Window, _stop: &Stop) -> f64 {
        self.limit()
    }

    /// How far a match may start from the route's start at no cost to its `distance`. `None` if
    /// there are only places.
    fn leash(&self, distance: f64) -> Option<f64> {
        Some(distance)
    }

    /// The distance from the route to the whole window.
    fn distance(&mut self, reach: &Reach, window: Window, stop: &Stop) -> f64;

    fn earliest_end(
        &mut self,
        reach: &Reach,
        window: Window,
        limit: f64,
        stop: &Stop,
    ) -> Option<f64> {
        let mut earliest = None;
        self.sweep(reach, window, false, limit, stop, |end| {
            earliest = Some(end.earliest);
            ControlFlow::Break(())
        });
        earliest
    }
}

/// The passes of each track of `log` along the first of `route`, in order. Progress counts tracks.
pub fn passes(
    route: &Log,
    log: &Log,
    gaps: &[bool],
    likeness: Likeness,
    radius: f64,
    run: &mut Run,
) -> Result<Vec<Pass>, Error> {
    log.check_sizes(&[gaps.len()], &[])?;
    let geometry = log.geometry();
    if route.tracks() != 1
        || route.geometry() != geometry
        || !(0.0..f64::INFINITY).contains(&radius)
    {
        return Err(Error::Invalid(
            "passes need one route of the log's geometry, and a finite radius",
        ));
    }
    let search = Search { log, gaps, radius };
    if likeness == Likeness::Edit && geometry == Geometry::Table {
        return search.on_fixes(&Flat::<1>, route, &measures::edit_cells(), Cost::Edits, run);
    }
    in_space!(geometry, space => match likeness {
        Likeness::Frechet => {
            let measure = measures::frechet(geometry, None, Speed::Constant)?;
            let route = Route::of_steps(&space, route, radius);
            let sweep = Continuous::new(&space, &*measure, run.level, &route, radius);
            search.run(&space, &route, &sweep, run)?
        }
        Likeness::DiscreteFrechet => {
            search.on_fixes(&space, route, &measures::discrete_frechet_cells(space), Cost::Leash, run)?
        }
        Likeness::Dtw => search.on_fixes(&space, route, &measures::dtw_cells(space), Cost::Sum, run)?,
        Likeness::Edit => return Err(Error::Invalid("edits need places")),
    })
}

struct Search<'a> {
    log: &'a Log<'a>,
    gaps: &'a [bool],
    radius: f64,
}

impl Search<'_> {
    fn on_fixes<G: Space>(
        &self,
        space: &G,
        route: &Log,
        cells: &impl Recurrence,
        cost: Cost,
        run: &mut Run,
    ) -> Result<Vec<Pass>, Error> {
        let widest = if cost == Cost::Edits { f64::INFINITY } else { self.radius };
        let route = Route::of_fixes(space, route, widest);
        self.run(space, &route, &Discrete::new(space, cells, cost, &route, self.radius), run)
    }

    fn run<G: Space>(
        &self,
        space: &G,
        route: &Route,
        sweep: &impl Sweep,
        run: &mut Run,
    ) -> Result<Vec<Pass>, Error> {
        const CELLS_PER_PAIR: f64 = 10.0;
        const MOST_JOBS: usize = 4096;
        let (tracks, found) = (self.log.tracks(), Mutex::new(Vec::new()));
        let per_job = tracks.div_ceil(MOST_JOBS).max(1);
        let cells = CELLS_PER_PAIR * self.log.fixes() as f64 * route.points.len() as f64;
        run.share(tracks.div_ceil(per_job), cells, |queue| {
            let (sweep, radius, stop) = (sweep.clone(), self.radius, &queue.stop);
            let mut settler = Settler { space, route, sweep, radius, stop };
            let (mut reach, mut own) = (Reach::default(), Vec::new());
            while let Some(job) = queue.next() {
                let rows = job * per_job..tracks.min((job + 1) * per_job);
                for track in rows.clone() {
                    reach.for_each::<G>(route, self.log, self.gaps, track, |reach| {
                        settler.for_each_pass(reach, |window, distance| {
                            let (first, last) =
                                (reach.fix_at(window.from), reach.fix_at(window.to));
                            own.push(Pass { track, first, last, distance });
                        });
                    });
                }
                queue.advance(rows.len());
            }
            lock(&found).append(&mut own);
        })?;
        let mut found = std::mem::take(&mut *lock(&found));
        found.sort_by_key(|pass| pass.track);
        Ok(found)
    }
}
