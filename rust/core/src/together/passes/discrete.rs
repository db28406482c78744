//! A measure's own recurrence with a free start and end, as in SPRING (Sakurai, Faloutsos and
//! Yamamuro, 2007).
//!
//! Costs never fall along a path, so a state above the limit is dead, and only the live part of a
//! column is computed. Far from the route's start that is one cell.

use std::ops::ControlFlow;

use super::reach::{Reach, Route};
use super::{End, Sweep, Window};
use crate::geometry::Space;
use crate::simd::Real;
use crate::sweep::{Neighbours, Recurrence};
use crate::threads::Stop;

const DEAD: f64 = f64::INFINITY;
/// A sum may differ by this share when it is added up backwards.
const ROUNDING: f64 = 1e-12;

/// What the cells of a recurrence hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cost {
    /// The largest proxy.
    Leash,
    /// A sum of distances.
    Sum,
    /// The number of places left out.
    Edits,
}

pub(super) struct Discrete<'a, G, R> {
    space: &'a G,
    cells: &'a R,
    cost: Cost,
    route: &'a Route,
    limit: f64,
    column: Vec<f64>,
}

impl<G, R> Clone for Discrete<'_, G, R> {
    fn clone(&self) -> Self {
        Self { column: Vec::new(), ..*self }
    }
}

impl<'a, G: Space, R> Discrete<'a, G, R> {
    pub fn new(space: &'a G, cells: &'a R, cost: Cost, route: &'a Route, radius: f64) -> Self {
        let limit = match cost {
            Cost::Leash => space.proxy_at_most(radius),
            Cost::Sum | Cost::Edits => radius * (1.0 + ROUNDING),
        };
        Self { space, cells, cost, route, limit, column: Vec::new() }
    }
}

impl<G: Space, R: Recurrence> Sweep for Discrete<'_, G, R> {
    const SPACING: f64 = 1.0;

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
        let (route, last) = (self.route.along(window), self.route.points.len() - 1);
        let skip = if self.cost == Cost::Edits { 1.0 } else { DEAD };
        let capped = |cost: f64| cost.only_if(cost <= limit);
        self.column.clear();
        self.column.extend((1..=last + 1).map(|skipped| capped(skipped as f64 * skip)));
        let mut live = 0..self.column.partition_point(|&cost| cost < DEAD);
        // The state before the route's first fix.
        let mut border = 0.0;
        for (position, vertex) in reach.path::<G>(window).take_while(|_| !stop.raised()) {
            let mut diagonal = border;
            border = if anchored { capped(border + skip) } else { 0.0 };
            let (mut above, mut row, mut now_live) = (border, 0, last + 1..0);
            while row <= last {
                let left = self.column[row];
                if above.lesser(diagonal).lesser(left) == DEAD && !live.contains(&row) {
                    if row >= live.end {
                        break;
                    }
                    row = live.start;
                    continue;
                }
                let from =
                    Neighbours { diagonal: [diagonal; 2], above: [above; 2], left: [left; 2] };
                above = capped(self.cells.cell(&route(row), &vertex.point, from)[0]);
                (self.column[row], diagonal) = (above, left);
                if above < DEAD {
                    now_live = now_live.start.min(row)..row + 1;
                }
                row += 1;
            }
            live = now_live;
            if let cost @ ..DEAD = self.column[last] {
                let miss = self.space.proxy(&route(last), &vertex.point);
                // The numbers of two places say only whether they are the same.
                let miss = if self.cost == Cost::Edits { miss.lesser(1.0) } else { miss };
                if visit(End { earliest: position, nearest: position, miss, cost }).is_break() {
                    return;
                }
            } else if live.is_empty() && border == DEAD {
                return;
            }
        }
    }

    fn leash(&self, distance: f64) -> Option<f64> {
        match self.cost {
            Cost::Leash => Some(distance),
            Cost::Sum => Some(0.0),
            Cost::Edits => None,
        }
    }

    fn distance(&mut self, reach: &Reach, window: Window, stop: &Stop) -> f64 {
        let mut cost = DEAD;
        self.sweep(reach, window, true, self.limit, stop, |end| {
            cost = end.cost.only_if(end.earliest == window.to);
            ControlFlow::Continue(())
        });
        if self.cost == Cost::Leash && cost < DEAD { self.space.distance_of(cost) } else { cost }
    }
}
