//! The route, and the parts of a track that are near enough to hold a pass.

use std::iter::once;
use std::ops::Range;

use super::Window;
use crate::geometry::motion::{Point, bulge, corners, partway, stored};
use crate::geometry::{Flat, MARGIN, Space};
use crate::steps::Log;
use crate::together::tree::Bounds;

/// Arcs are cut into chords that stray by at most this share of the radius. They stray downwards,
/// so a distance near the radius is wrong by only the square of that.
const STRAIGHT: f64 = 1e-3;
/// Metres. Nor by less than this, whatever the radius.
const FINEST: f64 = 1e-3;
/// So many steps are passed over at once if their box is far from the route.
const STEPS_PER_BLOCK: usize = 32;

pub(super) struct Route {
    pub points: Vec<Point>,
    /// Holds every point of every pass.
    bounds: Bounds,
    /// How far a chord may stray from its arc. Infinite if only the fixes matter.
    tolerance: f64,
}

impl Route {
    pub fn of_steps<G: Space>(_: &G, route: &Log, radius: f64) -> Self {
        Self::new::<G>(route, radius, FINEST.max(STRAIGHT * radius))
    }

    pub fn of_fixes<G: Space>(_: &G, route: &Log, radius: f64) -> Self {
        Self::new::<G>(route, radius, f64::INFINITY)
    }

    fn new<G: Space>(route: &Log, radius: f64, tolerance: f64) -> Self {
        let fixes = Vec::from_iter(stored::<G>(route.rows(0).map(|row| route.position(row))));
        let (mut points, mut bounds) = (vec![fixes[0]], Bounds::at(fixes[0], 0.0));
        for step in fixes.windows(2) {
            points.extend(chords::<G>(step[0], step[1], tolerance).map(|(_, point)| point));
            let ends = Bounds::at(step[0], 0.0).union(Bounds::at(step[1], 0.0));
            bounds = bounds.union(ends.widened(bulge::<G>(&step[0], &step[1])));
        }
        Self { points, bounds: bounds.widened(radius * (1.0 + MARGIN)), tolerance }
    }

    /// The runs of a track's `rows` that are left once blocks of steps far from the route are out.
    fn near<G: Space>(&self, log: &Log, rows: Range<usize>) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for first in rows.clone().step_by(STEPS_PER_BLOCK) {
            let block = first..rows.end.min(first + STEPS_PER_BLOCK + 1);
            let [low, high] = corners::<G>(log.coordinates(block.clone()));
            if self.bounds.meets::<G>(&Bounds::at(low, 0.0).union(Bounds::at(high, 0.0))) {
                match runs.last_mut() {
                    Some(run) if run.end > first => run.end = block.end,
                    _ => runs.push(block),
                }
            }
        }
        runs
    }

    /// Its points in the direction of `window`.
    #[inline(always)]
    pub fn along(&self, window: Window) -> impl Fn(usize) -> Point {
        let (backwards, last) = (window.to < window.from, self.points.len() - 1);
        move |index| self.points[if backwards { last - index } else { index }]
    }
}

/// The far end of each chord of a step, after its fraction.
#[inline(always)]
fn chords<G: Space>(
    start: Point,
    end: Point,
    tolerance: f64,
) -> impl Iterator<Item = (f64, Point)> {
    let bulge = bulge::<G>(&start, &end);
    let count = if bulge > tolerance { (bulge / tolerance).sqrt().ceil() as usize } else { 1 };
    let fractions = (1..count).map(move |cut| cut as f64 / count as f64);
    fractions.map(move |at| (at, partway::<G>(&start, &end, at))).chain(once((1.0, end)))
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub point: Point,
    /// The fractional number of its fix in the track.
    fix: f64,
    /// Ticks since the track began, or without times that number.
    pub time: f64,
}

/// A part of a track with no gap, all of whose steps come near the route's box.
///
/// A *position* in it is a fractional number of vertices.
#[derive(Default)]
pub(super) struct Reach(pub Vec<Vertex>);

impl Reach {
    /// Becomes each such part of a track in turn.
    pub fn for_each<G: Space>(
        &mut self,
        route: &Route,
        log: &Log,
        gaps: &[bool],
        track: usize,
        mut visit: impl FnMut(&Self),
    ) {
        let rows = log.rows(track);
        let is_timed = log.elapsed(rows.start, rows.end - 1) > 0.0;
        let vertex = |row: usize, point: Point| {
            let fix = (row - rows.start) as f64;
            Vertex { point, fix, time: if is_timed { log.elapsed(rows.start, row) } else { fix } }
        };
        let mut close = |reach: &mut Self| {
            if !reach.0.is_empty() {
                visit(reach);
                reach.0.clear();
            }
        };
        for near in route.near::<G>(log, rows.clone()) {
            let (first, mut before) = (near.start, [0.0; 3]);
            for (row, point) in near.clone().zip(stored::<G>(near.map(|row| log.position(row)))) {
                if row > first && route.bounds.meets_step::<G>(&before, &point) && !gaps[row] {
                    let (from, to) = (vertex(row - 1, before), vertex(row, point));
                    if self.0.is_empty() {
                        self.0.push(from);
                    }
                    for (at, point) in chords::<G>(before, point, route.tolerance) {
                        let time = from.time + at * (to.time - from.time);
                        self.0.push(Vertex { point, fix: from.fix + at, time });
                    }
                } else {
                    close(self);
                    if route.bounds.meets_step::<G>(&point, &point) {
                        self.0.push(vertex(row, point));
                    }
                }
                before = point;
            }
            close(self);
        }
    }

    pub fn vertex_at<G: Space>(&self, position: f64) -> Vertex {
        let (from, share) = (self.0[position as usize], position.fract());
        let to = self.0[position.ceil() as usize];
        Vertex {
            point: partway::<G>(&from.point, &to.point, share),
            fix: from.fix + share * (to.fix - from.fix),
            time: from.time + share * (to.time - from.time),
        }
    }

    pub fn fix_at(&self, position: f64) -> f64 {
        self.vertex_at::<Flat<1>>(position).fix
    }

    /// The ends of the window and the vertices between, in its direction, after their positions.
    #[inline(always)]
    pub fn path<G: Space>(
        &self,
        Window { from, to }: Window,
    ) -> impl Iterator<Item = (f64, Vertex)> {
        let inner = from.min(to) as usize + 1..from.max(to).ceil() as usize;
        let ends = [(from, self.vertex_at::<G>(from)), (to, self.vertex_at::<G>(to))];
        (0..inner.len() + 1 + usize::from(from != to)).map(move |count| {
            if count == 0 || count > inner.len() {
                return ends[count.min(1)];
            }
            let index = if to < from { inner.end - count } else { inner.start + count - 1 };
            (index as f64, self.0[index])
        })
    }
}
