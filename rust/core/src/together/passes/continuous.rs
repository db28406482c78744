//! The continuous Fréchet distance with a free start and end (Alt and Godau, 1995).
//!
//! The free space is crossed one step of the track at a time. For each segment of the route, the
//! column holds the least fraction of it at which a walk can be when the step begins.

use std::ops::ControlFlow;

use super::reach::{Reach, Route};
use super::{End, Sweep, Window};
use crate::curves::Curve;
use crate::geometry::Space;
use crate::geometry::motion::Drift;
use crate::measures::Measure;
use crate::simd::{Level, Real};
use crate::threads::Stop;

const DEAD: f64 = f64::INFINITY;
/// These find the least distance to a billionth of the radius.
const HALVINGS: usize = 30;
/// A leash of exactly the distance must do, despite rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Clone)]
pub(super) struct Continuous<'a, G> {
    space: &'a G,
    measure: &'a dyn Measure,
    level: Level,
    route: &'a Route,
    limit: f64,
    column: Vec<f64>,
}

impl<'a, G: Space> Continuous<'a, G> {
    pub fn new(
        space: &'a G,
        measure: &'a dyn Measure,
        level: Level,
        route: &'a Route,
        radius: f64,
    ) -> Self {
        let limit = space.proxy_at_most(radius) * (1.0 + ROUNDING);
        Self { space, measure, level, route, limit, column: Vec::new() }
    }
}

/// The first and last fractions of a cell's far edge that a walk can reach. `across` is the least
/// fraction reached on the opposite edge, and `beside` that on the other.
#[inline(always)]
fn exit<G: Space>(edge: Drift, limit: f64, across: f64, beside: f64) -> (f64, f64) {
    let (first, last) = edge.within::<G>(limit).unwrap_or((DEAD, 0.0));
    let first = if beside < DEAD { first } else { first.greater(across) };
    (first.only_if(first <= last), last)
}

impl<G: Space> Sweep for Continuous<'_, G> {
    const SPACING: f64 = 0.0;

    fn limit(&self) -> f64 {
        self.limit
    }

    fn sweep(
        &mut self,
        reach: &Reach,
        window: Window,
        anchored: bool,
        limit: f64,
        stop: &Stop,
        mut visit: impl FnMut(End) -> ControlFlow<()>,
    ) {
        let (route, segments) = (self.route.along(window), self.route.points.len() - 1);
        let mut path = reach.path::<G>(window).map(|(position, vertex)| (position, vertex.point));
        let Some((mut at, mut from)) = path.next().filter(|_| segments > 0) else { return };
        self.column.clear();
        self.column.resize(segments, DEAD);
        let mut live = 0..usize::from(anchored && self.space.proxy(&route(0), &from) <= limit);
        self.column[live.clone()].fill(0.0);
        for (next, to) in path.take_while(|_| !stop.raised()) {
            // The fractions of this step at which a walk can be at vertex `row` of the route.
            let starts = || Drift::past::<G>(&route(0), &from, &to).within::<G>(limit);
            let mut below = if anchored { None } else { starts() }.unwrap_or((DEAD, 0.0));
            let (mut row, mut now_live) = (0, segments..0);
            while row < segments && (below.0 < DEAD || row < live.end) {
                let left = self.column[row];
                if left.lesser(below.0) == DEAD {
                    row = live.start.max(row + 1);
                    continue;
                }
                let (start, end) = (route(row), route(row + 1));
                self.column[row] =
                    exit::<G>(Drift::past::<G>(&to, &start, &end), limit, left, below.0).0;
                below = exit::<G>(Drift::past::<G>(&end, &from, &to), limit, below.0, left);
                if self.column[row] < DEAD {
                    now_live = now_live.start.min(row)..row + 1;
                }
                row += 1;
            }
            live = now_live;
            if below.0 < DEAD {
                let past_end = Drift::past::<G>(&route(segments), &from, &to);
                let nearest = past_end.nearest::<G>().1.greater(below.0).lesser(below.1);
                let position =
                    |share: f64| (at + share * (next - at)).clamp(at.min(next), at.max(next));
                let (miss, earliest) = (past_end.squared_at::<G>(nearest), position(below.0));
                if visit(End { earliest, nearest: position(nearest), miss, cost: limit }).is_break()
                {
                    return;
                }
            } else if anchored && live.is_empty() {
                return;
            }
            (at, from) = (next, to);
        }
    }

    fn telling_limit(&mut self, reach: &Reach, window: Window, stop: &Stop) -> f64 {
        let (mut short, mut enough) = (0.0, self.limit.sqrt());
        for _ in 0..HALVINGS {
            let leash = enough.midpoint(short);
            match self.earliest_end(reach, window, leash * leash, stop) {
                Some(_) => enough = leash,
                None => short = leash,
            }
        }
        enough * enough
    }

    fn distance(&mut self, reach: &Reach, window: Window, stop: &Stop) -> f64 {
        let route = self.route.points.iter().flat_map(|point| &point[..G::DIMS]).copied();
        let part = reach.path::<G>(window).flat_map(|(_, at)| at.point.into_iter().take(G::DIMS));
        let (route, part, mut cells) = (Vec::from_iter(route), Vec::from_iter(part), [DEAD]);
        if let Some((route, part)) =
            Curve::through(&route, G::DIMS).zip(Curve::through(&part, G::DIMS))
        {
            let mut kernel = self.measure.kernel(self.level, stop);
            kernel.set_row(route);
            kernel.set_columns(&[part]);
            kernel.compare(&mut cells);
        }
        cells[0]
    }
}
