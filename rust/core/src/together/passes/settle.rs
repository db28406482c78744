//! From where matches can end, to passes: as many as fit, each as good as it can be.

use std::ops::ControlFlow;

use super::reach::{Reach, Route, Vertex};
use super::{End, Sweep, Window};
use crate::geometry::Space;
use crate::geometry::motion::Point;
use crate::threads::Stop;

/// A wait is at an end if leaving it out adds no more than this share of the radius to the leash.
const WAITING_ROOM: f64 = 0.1;
/// It is slower than this share of the pass's own speed.
const WAITING_SPEED: f64 = 0.25;

pub(super) struct Settler<'a, G, S> {
    pub space: &'a G,
    pub route: &'a Route,
    pub sweep: S,
    pub radius: f64,
    pub stop: &'a Stop,
}

impl<G: Space, S: Sweep> Settler<'_, G, S> {
    /// Calls `found` on each pass and its distance, in order.
    pub fn for_each_pass(&mut self, reach: &Reach, mut found: impl FnMut(Window, f64)) {
        // Taking the latest start each time fits the most passes, and leaves each the most room.
        let (mut deadlines, mut to) = (Vec::new(), (reach.0.len() - 1) as f64);
        while to >= 0.0 {
            let backwards = Window { from: to, to: 0.0 };
            let start = self.sweep.earliest_end(reach, backwards, self.sweep.limit(), self.stop);
            let Some(next) = start.map(|start| start - S::SPACING).filter(|&next| next < to) else {
                break;
            };
            deadlines.push(std::mem::replace(&mut to, next));
        }
        let mut from = 0.0;
        for &to in deadlines.iter().rev() {
            let Some(whole) = self.best(reach, Window { from, to }) else { continue };
            let mut pass = (whole, self.sweep.distance(reach, whole, self.stop).min(self.radius));
            if let Some(travel) = self.without_waits(reach, whole, pass.1) {
                let distance = self.sweep.distance(reach, travel, self.stop);
                if distance <= self.radius {
                    pass = (travel, distance);
                }
            }
            found(pass.0, pass.1);
            from = pass.0.to + S::SPACING;
        }
    }

    /// The match of least cost in a window that has one; of equals, that whose ends are nearest.
    fn best(&mut self, reach: &Reach, window: Window) -> Option<Window> {
        let limit = self.sweep.telling_limit(reach, window, self.stop);
        let end = self.best_end(reach, window, false, limit)?;
        let backwards = Window { from: end.nearest, to: window.from };
        let start = self.best_end(reach, backwards, true, end.cost)?;
        Some(Window { from: start.nearest, to: end.nearest })
    }

    fn best_end(
        &mut self,
        reach: &Reach,
        window: Window,
        anchored: bool,
        limit: f64,
    ) -> Option<End> {
        // A match that only just fits may be lost to rounding from the other direction.
        let unit = self.sweep.limit();
        let slacks = (-9..=0).map(|power| unit * 100_f64.powi(power));
        [0.0].into_iter().chain(slacks).find_map(|slack| {
            let mut best: Option<End> = None;
            self.sweep.sweep(reach, window, anchored, limit + slack, self.stop, |end| {
                if best.is_none_or(|best| (end.cost, end.miss) < (best.cost, best.miss)) {
                    best = Some(end);
                }
                ControlFlow::Continue(())
            });
            best
        })
    }

    /// The pass from when it sets off to when it arrives, if it waits at an end.
    fn without_waits(&self, reach: &Reach, pass: Window, distance: f64) -> Option<Window> {
        let leash = self.sweep.leash(distance)?;
        let path = Vec::from_iter(reach.path::<G>(pass));
        let apart = |a: &Vertex, b: &Vertex| self.space.distance(&a.point, &b.point);
        // How many vertices in a row are as good an end as the pass's own, or nearly.
        let lingering = |end: &Point, vertices: &mut dyn Iterator<Item = &(f64, Vertex)>| {
            let mut misses = vertices.map(|at| self.space.distance(&at.1.point, end)).peekable();
            let room = misses.peek()?.max(leash) + WAITING_ROOM * self.radius;
            Some(misses.take_while(|&miss| miss <= room).count())
        };
        let head = lingering(self.route.points.first()?, &mut path.iter())?;
        let tail = lingering(self.route.points.last()?, &mut path.iter().rev())?;
        let travel = path.get(head.checked_sub(1)?..=path.len() - tail.max(1))?;
        let duration = travel.last()?.1.time - travel.first()?.1.time;
        let length: f64 = travel.windows(2).map(|step| apart(&step[0].1, &step[1].1)).sum();
        let pace = WAITING_SPEED * length / duration;
        // The vertex by which the mover has fallen furthest behind that pace.
        let after_wait = |vertices: &mut dyn Iterator<Item = &(f64, Vertex)>| {
            let first = vertices.next()?;
            let behind = |at: &Vertex| pace * (at.time - first.1.time).abs() - apart(at, &first.1);
            Some(vertices.fold(first, |a, b| if behind(&b.1) > behind(&a.1) { b } else { a }).0)
        };
        let from = after_wait(&mut path[..head].iter())?;
        let to = after_wait(&mut path.iter().rev().take(tail))?;
        (from > pass.from || to < pass.to).then_some(Window { from, to })
    }
}
