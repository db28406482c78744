//! The sequence of boxes that all of a group's trips pass through.
//!
//! Each box holds one visit of every member. They start evenly spaced along each trip. Then, a few
//! times over, each member picks in order the visits nearest to the middles of the boxes.

use super::{Extent, Snapped, Visit};
use crate::Error;
use crate::geometry::grid::{Span, Square};
use crate::threads::Run;

const ROUNDS: usize = 3;

/// One box of a group.
#[derive(Clone, Copy)]
pub struct Step {
    /// Where.
    pub square: Square,
    slots: Span,
}

impl Step {
    /// Its first slot, and the one after its last.
    pub fn slots(&self) -> [i64; 2] {
        [self.slots.start, self.slots.end()]
    }
}

/// From two to `most` boxes for each group, in the order of the labels.
pub fn routes(
    snapped: &Snapped,
    labels: &[i64],
    most: usize,
    run: &mut Run,
) -> Result<Vec<Vec<Step>>, Error> {
    let groups = snapped.groups(labels)?;
    let visits: usize = snapped.trips.iter().map(|trip| trip.len()).sum();
    let mut routes = vec![Vec::new(); groups.len()];
    run.fill(&mut routes, 16, 50.0 * most as f64 * visits as f64, |start, routes, _| {
        for (route, members) in routes.iter_mut().zip(&groups[start..]) {
            *route = Group::new(snapped, members).route(most);
        }
    })?;
    Ok(routes)
}

struct Group<'a> {
    snapped: &'a Snapped<'a>,
    trips: Vec<Vec<Visit>>,
}

impl<'a> Group<'a> {
    /// If time wraps, moves trips by whole days to start near each other, the earliest on day 0.
    fn new(snapped: &'a Snapped, members: &[usize]) -> Self {
        let start = |member: usize| snapped.trips[member][0][2];
        let near = |member: usize| snapped.slots.near(start(members[0]), start(member));
        let is_early = members.iter().any(|&member| near(member) < 0);
        let lift = snapped.slots.period.filter(|_| is_early).unwrap_or(0);
        let moved = |&member: &usize| {
            let shift = near(member) - start(member) + lift;
            snapped.trips[member].iter().map(|&[x, y, slot]| [x, y, slot + shift]).collect()
        };
        Self { snapped, trips: members.iter().map(moved).collect() }
    }

    fn route(&self, most: usize) -> Vec<Step> {
        let count = self.trips.iter().map(Vec::len).max().unwrap_or(0).min(most).max(2);
        let mut extents = self.extents(|trip| self.snapped.evenly_along(trip, count));
        let mut best = self.steps(&extents);
        let size = |steps: &[Step]| steps.iter().map(|step| step.square.level).sum::<u32>();
        for _ in 0..ROUNDS {
            let middle =
                |extent: &Extent| [0, 1, 2].map(|i| extent.low[i].midpoint(extent.high[i]));
            let middles = Vec::from_iter(extents[1..count - 1].iter().map(middle));
            extents = self.extents(|trip| self.nearest_in_order(trip, &middles));
            best = std::cmp::min_by_key(best, self.steps(&extents), |steps| size(steps));
        }
        self.without_implied(best)
    }

    /// For each step, the extent of the visits that `choose` picks from the trips.
    fn extents(&self, choose: impl Fn(&[Visit]) -> Vec<usize>) -> Vec<Extent> {
        let first = &self.trips[0];
        let mut extents = Vec::from_iter(choose(first).iter().map(|&at| Extent::of(first[at])));
        for trip in &self.trips[1..] {
            for (extent, at) in extents.iter_mut().zip(choose(trip)) {
                extent.add(trip[at], self.snapped.columns);
            }
        }
        extents
    }

    fn steps(&self, extents: &[Extent]) -> Vec<Step> {
        let step = |extent: &Extent| Step {
            square: extent.square(self.snapped.grid),
            slots: Span::around(extent.low[2], extent.high[2]),
        };
        extents.iter().map(step).collect()
    }

    /// The first visit, those with the least sum of squared distances to `targets` that never go
    /// back, and the last. Time only breaks ties.
    fn nearest_in_order(&self, trip: &[Visit], targets: &[Visit]) -> Vec<usize> {
        // The least sum for the targets so far, among the visits up to each.
        let mut least = vec![0.0; trip.len()];
        let mut improves = Vec::with_capacity(targets.len() * trip.len());
        for &target in targets {
            let mut best = f64::INFINITY;
            for (sum, &visit) in least.iter_mut().zip(trip) {
                let late = (visit[2] - target[2]).abs() as f64;
                let here =
                    *sum + self.snapped.squared_distance(target, visit) + late / (late + 9.0);
                improves.push(here < best);
                best = best.min(here);
                *sum = best;
            }
        }
        let mut chosen = vec![trip.len() - 1];
        for row in improves.chunks_exact(trip.len()).rev() {
            let latest = chosen[chosen.len() - 1];
            chosen.push(row[..=latest].iter().rposition(|&better| better).unwrap_or(0));
        }
        chosen.push(0);
        chosen.reverse();
        chosen
    }

    /// Drops each inner box that holds a neighbour. It adds nothing that is true of the group, and
    /// its edges could only tell of the one member who made it large.
    fn without_implied(&self, mut steps: Vec<Step>) -> Vec<Step> {
        let holds = |outer: Step, inner: Step| {
            self.snapped.grid.holds(outer.square, inner.square) && outer.slots.holds(inner.slots)
        };
        while let Some(before) =
            steps.windows(3).position(|near| holds(near[1], near[0]) || holds(near[1], near[2]))
        {
            steps.remove(before + 1);
        }
        steps
    }
}
