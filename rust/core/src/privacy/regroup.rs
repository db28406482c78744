//! Moving trips between groups, for the sake of the boxes that the groups will get.
//!
//! A measure knows nothing of the grid, and k-gather cares most for its worst group. This lowers the
//! mean over trips of the logarithm of their boxes' sides, by simulated annealing. A trip moves to a
//! neighbour's group or swaps with one of its members, and now and then a few groups are dealt anew,
//! which lets their number change. Neighbours are trips that are close in Z-order, on a grid that is
//! shifted and stretched at random for each pass.
//!
//! The draws are fixed and the arithmetic is basic, so the result is the same on every machine.

use std::sync::OnceLock;

use super::Snapped;
use super::outline::{Outline, Pricing, Sketch};
use crate::Error;
use crate::threads::{Queue, Run};

/// Changes tried for each trip: as many as the total allows, within these bounds.
const TRIES: std::ops::RangeInclusive<usize> = 64..=1024;
const TRIES_IN_ALL: usize = 4_000_000;
const TRIES_PER_PASS: usize = 8;
/// The most that a change may cost in the first pass, for each of `k` trips.
const FIRST_HEAT: f64 = 0.7;
/// Groups with more trips than this between them are tried less often, since each try reads them.
const USUAL_TRIPS: usize = 48;
const CELLS_PER_TRIP: f64 = 1e5;

/// New labels, under which every group still has `k` different people. Negative ones stay.
///
/// With a `window`, in slots, starts and ends that are further apart than that have a price too.
pub fn regroup(
    snapped: &Snapped,
    labels: &[i64],
    k: usize,
    window: Option<i64>,
    run: &mut Run,
) -> Result<Vec<i64>, Error> {
    let groups = snapped.groups(labels)?;
    if !(1..=labels.len()).contains(&k) {
        return Err(Error::Invalid("k must be from 1 to the number of trips"));
    }
    let result = OnceLock::new();
    run.share(1, CELLS_PER_TRIP * labels.len() as f64, |queue| {
        result.get_or_init(|| Search::new(snapped, k, window).anneal(&groups, queue));
    })?;
    result.into_inner().ok_or(Error::Stopped)
}

#[derive(Default)]
struct Group {
    members: Vec<usize>,
    cost: f64,
}

struct Search<'a> {
    pricing: Pricing<'a>,
    sketches: Vec<Sketch>,
    people: People<'a>,
    k: usize,
    groups: Vec<Group>,
    /// The numbers of groups that were dealt away.
    vacant: Vec<usize>,
    group_of: Vec<Option<usize>>,
    /// The most by which a change may raise the cost.
    heat: f64,
    draws: Draws,
}

impl<'a> Search<'a> {
    fn new(snapped: &'a Snapped, k: usize, window: Option<i64>) -> Self {
        let (pricing, people) = (Pricing::new(snapped, window), snapped.people);
        Self {
            sketches: snapped.trips.iter().map(|trip| pricing.sketch(trip)).collect(),
            pricing,
            people: People { of_trip: people, seen: vec![0; people.len()], round: 0 },
            k,
            groups: Vec::new(),
            vacant: Vec::new(),
            group_of: vec![None; people.len()],
            heat: 0.0,
            draws: Draws(0),
        }
    }

    fn anneal(mut self, groups: &[Vec<usize>], queue: &Queue) -> Vec<i64> {
        groups.iter().for_each(|members| self.insert(members.clone()));
        let (before, original) = (self.total(), self.labels());
        let (mut order, k) = (groups.concat(), self.k);
        let tries = (TRIES_IN_ALL / order.len().max(1)).clamp(*TRIES.start(), *TRIES.end());
        let passes = tries / TRIES_PER_PASS;
        for pass in (1..=passes).take_while(|_| !queue.stop.raised()) {
            self.heat = FIRST_HEAT * k as f64 * (passes - pass) as f64 / passes as f64;
            self.sort(&mut order);
            for at in (0..order.len()).take_while(|_| !queue.stop.raised()) {
                let near = &order[at.saturating_sub(k)..order.len().min(at + k + 1)];
                for _ in 0..TRIES_PER_PASS {
                    let neighbour = near[self.draws.below(near.len())];
                    self.try_trade(order[at], neighbour);
                }
                // A deal is about k² times the work of a trade.
                if self.draws.below(k * k) < TRIES_PER_PASS {
                    self.try_deal(order[at], near);
                }
            }
            queue.advance(order.len() / passes);
        }
        if self.total() < before { self.labels() } else { original }
    }

    fn labels(&self) -> Vec<i64> {
        self.group_of.iter().map(|group| group.map_or(-1, |group| group as i64)).collect()
    }

    fn total(&self) -> f64 {
        self.groups.iter().map(|group| group.cost).sum()
    }

    fn insert(&mut self, members: Vec<usize>) {
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.groups.push(Group::default());
            self.groups.len() - 1
        });
        members.iter().for_each(|&trip| self.group_of[trip] = Some(number));
        self.groups[number] = Group { cost: self.cost(&members), members };
    }

    fn outline(&self, members: &[usize]) -> Outline {
        let first = Outline::of(&self.sketches[members[0]]);
        members[1..]
            .iter()
            .fold(first, |sofar, &trip| self.pricing.add(sofar, &self.sketches[trip]))
    }

    fn cost(&self, members: &[usize]) -> f64 {
        members.len() as f64 * self.pricing.price(&self.outline(members))
    }

    /// Whether a change to groups of so many `trips` is to be tried this time.
    fn can_afford(&mut self, trips: usize) -> bool {
        self.draws.below(trips) < USUAL_TRIPS
    }

    fn accepts(&mut self, rise: f64) -> bool {
        rise < self.heat * self.draws.share() * self.draws.share()
    }

    fn sort(&mut self, trips: &mut [usize]) {
        let view = self.pricing.random_view(|limit| self.draws.below(limit));
        let mut keyed = Vec::from_iter(trips.iter().map(|&t| (view.key(&self.sketches[t]), t)));
        keyed.sort_unstable();
        trips.iter_mut().zip(keyed).for_each(|(trip, (_, sorted))| *trip = sorted);
    }

    /// Moves `trip` to the group of `neighbour`, perhaps in exchange for one of its members.
    fn try_trade(&mut self, trip: usize, neighbour: usize) {
        let (Some(from), Some(to)) = (self.group_of[trip], self.group_of[neighbour]) else {
            return;
        };
        let sizes = [from, to].map(|group| self.groups[group].members.len());
        if from == to || !self.can_afford(sizes[0] + sizes[1]) {
            return;
        }
        let is_swap = sizes[0] <= self.k || self.draws.below(2) == 0;
        let other = is_swap.then(|| self.groups[to].members[self.draws.below(sizes[1])]);
        self.shift(trip, to);
        other.inspect(|&other| self.shift(other, from));
        let costs = [from, to].map(|group| self.cost(&self.groups[group].members));
        if self.accepts(costs[0] + costs[1] - self.groups[from].cost - self.groups[to].cost)
            && [from, to]
                .iter()
                .all(|&group| self.people.count(&self.groups[group].members) >= self.k)
        {
            [self.groups[from].cost, self.groups[to].cost] = costs;
        } else {
            self.shift(trip, from);
            other.inspect(|&other| self.shift(other, to));
        }
    }

    fn shift(&mut self, trip: usize, to: usize) {
        if let Some(from) = self.group_of[trip].replace(to) {
            self.groups[from].members.retain(|&member| member != trip);
        }
        self.groups[to].members.push(trip);
    }

    /// Deals the trips of a few groups anew, beginning with a group about `trip`.
    fn try_deal(&mut self, trip: usize, near: &[usize]) {
        let drawn = [trip, near[self.draws.below(near.len())], near[self.draws.below(near.len())]];
        let mut old = Vec::from_iter(drawn.iter().filter_map(|&trip| self.group_of[trip]));
        old.sort_unstable();
        old.dedup();
        let trips = old.iter().map(|&group| self.groups[group].members.len()).sum::<usize>();
        // Twice, since the work grows with the square.
        if !(self.can_afford(trips) && self.can_afford(trips)) {
            return;
        }
        let pool = old.iter().flat_map(|&group| &self.groups[group].members).copied().collect();
        let new = self.deal(pool, trip);
        let before: f64 = old.iter().map(|&group| self.groups[group].cost).sum();
        let after: f64 = new.iter().map(|members| self.cost(members)).sum();
        if !new.is_empty() && self.accepts(after - before) {
            old.iter().for_each(|&group| self.groups[group] = Group::default());
            self.vacant.extend(old);
            new.into_iter().for_each(|members| self.insert(members));
        }
    }

    /// Grows groups of `k` people from `pool`, by the cheapest trip each time, until too few people
    /// are left. Those join the groups where they cost least.
    fn deal(&mut self, mut pool: Vec<usize>, mut seed: usize) -> Vec<Vec<usize>> {
        let mut groups = Vec::new();
        while self.people.count(&pool) >= self.k {
            pool.retain(|&trip| trip != seed);
            let (mut members, mut outline) = (vec![seed], Outline::of(&self.sketches[seed]));
            while self.people.count(&members) < self.k {
                let with = |at: usize| self.pricing.add(outline, &self.sketches[pool[at]]);
                let strangers = (0..pool.len()).filter(|&at| !self.people.was_counted(pool[at]));
                let at = cheapest(strangers, |at| self.pricing.price(&with(at)));
                outline = with(at);
                members.push(pool.swap_remove(at));
            }
            groups.push((members, outline));
            seed = pool.get(self.draws.below(pool.len())).copied().unwrap_or(seed);
        }
        for trip in pool {
            let with = |outline| self.pricing.add(outline, &self.sketches[trip]);
            let at = cheapest(0..groups.len(), |at| {
                let (size, outline) = (groups[at].0.len() as f64, groups[at].1);
                (size + 1.0) * self.pricing.price(&with(outline))
                    - size * self.pricing.price(&outline)
            });
            if let Some((members, outline)) = groups.get_mut(at) {
                members.push(trip);
                *outline = with(*outline);
            }
        }
        groups.into_iter().map(|group| group.0).collect()
    }
}

fn cheapest(choices: impl Iterator<Item = usize>, cost: impl Fn(usize) -> f64) -> usize {
    let priced = choices.map(|choice| (cost(choice), choice));
    priced.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
}

/// Counts different people without sorting them.
struct People<'a> {
    of_trip: &'a [i64],
    /// For each person, the last round of counting that met them.
    seen: Vec<u64>,
    round: u64,
}

impl People<'_> {
    fn count(&mut self, trips: &[usize]) -> usize {
        self.round += 1;
        let mut meet = |trip: usize| {
            std::mem::replace(&mut self.seen[self.of_trip[trip] as usize], self.round) != self.round
        };
        trips.iter().filter(|&&trip| meet(trip)).count()
    }

    /// Whether the last count met the person who made `trip`.
    fn was_counted(&self, trip: usize) -> bool {
        self.seen[self.of_trip[trip] as usize] == self.round
    }
}

/// A linear congruential generator. It steers the search, and hides nothing.
struct Draws(u64);

impl Draws {
    /// From 0 to below 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.share() * limit as f64) as usize
    }
}
