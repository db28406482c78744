//! The sequence of boxes that all of a group's trips pass through.
//!
//! Each box holds one visit of every member. They start evenly spaced along each trip. Then, a few
//! times over, each member picks in order the visits nearest to the middles of the boxes.

use super::{Extent, Snapped, Visit};
use crate::Error;
use crate::geometry::grid::{Axis, Span, Square};
use crate::threads::Run;

const ROUNDS: usize = 3;
/// Boxes up to this level are published whoever makes them so large.
const SMALL: u32 = 2;

/// The visit of each member that one box is to hold.
type Meeting = Vec<Visit>;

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
    let cells = 50.0 * most as f64 * snapped.visits() as f64;
    let mut routes = vec![Vec::new(); groups.len()];
    run.fill(&mut routes, 1, cells, |group, route, _| {
        route[0] = Group::new(snapped, &groups[group]).route(most);
    })?;
    Ok(routes)
}

struct Group<'a> {
    snapped: &'a Snapped<'a>,
    trips: Vec<Vec<Visit>>,
    people: Vec<i64>,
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
        let people = members.iter().map(|&member| snapped.people[member]).collect();
        Self { snapped, trips: members.iter().map(moved).collect(), people }
    }

    fn route(&self, most: usize) -> Vec<Step> {
        let count = self.trips.iter().map(Vec::len).max().unwrap_or(0).min(most).max(2);
        let mut rounds = vec![self.meetings(|trip| self.snapped.evenly_along(trip, count))];
        for round in 0..ROUNDS {
            let inner = &rounds[round][1..count - 1];
            let middles = Vec::from_iter(inner.iter().map(|visits| self.extent(visits).middle()));
            rounds.push(self.meetings(|trip| self.nearest_in_order(trip, &middles)));
        }
        let size = |round: &&Vec<Meeting>| round.iter().map(|at| self.level(at)).sum::<u32>();
        let best = rounds.iter().min_by_key(size).unwrap_or(&rounds[0]);
        let shown =
            (0..count).filter(|&at| at == 0 || at == count - 1 || self.is_shared(&best[at]));
        self.without_implied(shown.map(|at| self.step(&best[at])).collect())
    }

    /// For each step, the visits that `choose` picks from the trips.
    fn meetings(&self, choose: impl Fn(&[Visit]) -> Vec<usize>) -> Vec<Meeting> {
        let chosen = Vec::from_iter(self.trips.iter().map(|trip| choose(trip)));
        let meeting =
            |step: usize| self.trips.iter().zip(&chosen).map(|(trip, at)| trip[at[step]]).collect();
        (0..chosen[0].len()).map(meeting).collect()
    }

    fn extent(&self, visits: &[Visit]) -> Extent {
        let mut extent = Extent::of(visits[0]);
        visits.iter().for_each(|&visit| extent.add(visit, self.snapped.columns));
        extent
    }

    fn level(&self, visits: &[Visit]) -> u32 {
        self.extent(visits).square(self.snapped.grid).level
    }

    fn step(&self, meeting: &Meeting) -> Step {
        let extent = self.extent(meeting);
        let slots = Span::around(extent.low[2], extent.high[2]);
        Step { square: extent.square(self.snapped.grid), slots }
    }

    /// Whether a box is small, or would be at least half its size without any one person. A series
    /// of other boxes would trace the way of the one who is far from the rest.
    fn is_shared(&self, meeting: &Meeting) -> bool {
        let (Extent { low, high }, level) = (self.extent(meeting), self.level(meeting));
        let is_large_without = |person: i64| {
            let others = meeting.iter().zip(&self.people).filter(|(_, other)| **other != person);
            let others = Vec::from_iter(others.map(|(&visit, _)| visit));
            !others.is_empty() && self.level(&others) + 1 >= level
        };
        // Only someone who alone is on an edge can matter, so one member for each edge is enough.
        let on_edge = |(axis, edge): (usize, i64)| {
            let lines = [self.snapped.columns, Axis { period: None }];
            meeting.iter().position(|visit| lines[axis].near(edge, visit[axis]) == edge)
        };
        let edges = [(0, low[0]), (0, high[0]), (1, low[1]), (1, high[1])];
        level <= SMALL
            || edges.into_iter().filter_map(on_edge).all(|at| is_large_without(self.people[at]))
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
