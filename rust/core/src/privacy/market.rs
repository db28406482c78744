//! One pass of annealing over a few groups.
//!
//! A trip moves to a neighbour's group or swaps with one of its members, and now and then a few
//! groups are dealt anew, which lets their number change. Neighbours are close in Z-order.

use std::ops::Range;

use super::outline::{Outline, Pricing, Sketch, View};
use crate::threads::Stop;

pub const TRIES_PER_PASS: usize = 8;
/// Groups with more trips than this between them are tried less often, since each try reads them.
const USUAL_TRIPS: usize = 48;

/// What all the markets of a pass have in common.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub pricing: &'a Pricing<'a>,
    pub k: usize,
    /// The most by which a change may raise the cost.
    pub heat: f64,
}

#[derive(Default)]
struct Group {
    members: Vec<usize>,
    cost: f64,
}

/// It numbers its trips anew, in Z-order.
pub struct Market<'a> {
    terms: Terms<'a>,
    /// The number that each trip has outside.
    trips: Vec<usize>,
    sketches: Vec<Sketch>,
    people: People,
    /// Those that were dealt away stay, empty.
    groups: Vec<Group>,
    group_of: Vec<usize>,
    draws: Draws,
}

impl<'a> Market<'a> {
    pub fn new(
        terms: Terms<'a>,
        groups: &[Vec<usize>],
        sketches: &[Sketch],
        people: &[i64],
        view: &View,
        draws: Draws,
    ) -> Self {
        let mut order = Vec::new();
        for (group, members) in groups.iter().enumerate() {
            order.extend(members.iter().map(|&trip| (view.key(&sketches[trip]), trip, group)));
        }
        order.sort_unstable();
        let trips = Vec::from_iter(order.iter().map(|entry| entry.1));
        let mut market = Self {
            terms,
            sketches: trips.iter().map(|&trip| sketches[trip]).collect(),
            people: People::new(&Vec::from_iter(trips.iter().map(|&trip| people[trip]))),
            groups: Vec::new(),
            group_of: vec![0; trips.len()],
            trips,
            draws,
        };
        let mut groups = vec![Vec::new(); groups.len()];
        order.iter().enumerate().for_each(|(trip, entry)| groups[entry.2].push(trip));
        groups.into_iter().for_each(|members| market.insert(members));
        market
    }

    /// The groups after each trip has had its tries.
    pub fn trade(mut self, stop: &Stop) -> Vec<Vec<usize>> {
        let (count, k) = (self.trips.len(), self.terms.k);
        for trip in (0..count).take_while(|_| !stop.raised()) {
            let near = trip.saturating_sub(k)..count.min(trip + k + 1);
            for _ in 0..TRIES_PER_PASS {
                let neighbour = self.draws.within(&near);
                self.try_trade(trip, neighbour);
            }
            // A deal is about k² times the work of a trade.
            if self.draws.below(k * k) < TRIES_PER_PASS {
                self.try_deal(trip, &near);
            }
        }
        let groups = self.groups.iter().filter(|group| !group.members.is_empty());
        groups.map(|group| group.members.iter().map(|&trip| self.trips[trip]).collect()).collect()
    }

    fn insert(&mut self, members: Vec<usize>) {
        members.iter().for_each(|&trip| self.group_of[trip] = self.groups.len());
        self.groups.push(Group { cost: self.cost(&members), members });
    }

    fn cost(&self, members: &[usize]) -> f64 {
        self.terms.pricing.cost(&self.sketches, members)
    }

    /// Whether a change to groups of so many `trips` is to be tried this time.
    fn can_afford(&mut self, trips: usize) -> bool {
        self.draws.below(trips) < USUAL_TRIPS
    }

    fn accepts(&mut self, rise: f64) -> bool {
        rise < self.terms.heat * self.draws.share() * self.draws.share()
    }

    /// Moves `trip` to the group of `neighbour`, perhaps in exchange for one of its members.
    fn try_trade(&mut self, trip: usize, neighbour: usize) {
        let (from, to) = (self.group_of[trip], self.group_of[neighbour]);
        let sizes = [from, to].map(|group| self.groups[group].members.len());
        if from == to || !self.can_afford(sizes[0] + sizes[1]) {
            return;
        }
        let is_swap = sizes[0] <= self.terms.k || self.draws.below(2) == 0;
        let other = is_swap.then(|| self.groups[to].members[self.draws.below(sizes[1])]);
        self.shift(trip, to);
        other.inspect(|&other| self.shift(other, from));
        let costs = [from, to].map(|group| self.cost(&self.groups[group].members));
        if self.accepts(costs[0] + costs[1] - self.groups[from].cost - self.groups[to].cost)
            && [from, to]
                .iter()
                .all(|&group| self.people.count(&self.groups[group].members) >= self.terms.k)
        {
            [self.groups[from].cost, self.groups[to].cost] = costs;
        } else {
            self.shift(trip, from);
            other.inspect(|&other| self.shift(other, to));
        }
    }

    fn shift(&mut self, trip: usize, to: usize) {
        let from = std::mem::replace(&mut self.group_of[trip], to);
        self.groups[from].members.retain(|&member| member != trip);
        self.groups[to].members.push(trip);
    }

    /// Deals the trips of a few groups anew, beginning with a group about `trip`.
    fn try_deal(&mut self, trip: usize, near: &Range<usize>) {
        let drawn = [trip, self.draws.within(near), self.draws.within(near)];
        let mut old = Vec::from(drawn.map(|trip| self.group_of[trip]));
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
            new.into_iter().for_each(|members| self.insert(members));
        }
    }

    /// Grows groups of `k` people from `pool`, by the cheapest trip each time, until too few people
    /// are left. Those join the groups where they cost least.
    fn deal(&mut self, mut pool: Vec<usize>, mut seed: usize) -> Vec<Vec<usize>> {
        let (mut groups, Terms { pricing, k, .. }) = (Vec::new(), self.terms);
        while self.people.count(&pool) >= k {
            pool.retain(|&trip| trip != seed);
            let (mut members, mut outline) = (vec![seed], Outline::of(&self.sketches[seed]));
            while self.people.count(&members) < k {
                let with = |at: usize| pricing.with(outline, &self.sketches[pool[at]]);
                let strangers = (0..pool.len()).filter(|&at| !self.people.was_counted(pool[at]));
                let at = cheapest(strangers, |at| pricing.price(&with(at)));
                outline = with(at);
                members.push(pool.swap_remove(at));
            }
            groups.push((members, outline));
            seed = pool.get(self.draws.below(pool.len())).copied().unwrap_or(seed);
        }
        for trip in pool {
            let with = |outline| pricing.with(outline, &self.sketches[trip]);
            let at = cheapest(0..groups.len(), |at| {
                let (size, outline) = (groups[at].0.len() as f64, groups[at].1);
                (size + 1.0) * pricing.price(&with(outline)) - size * pricing.price(&outline)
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
struct People {
    of_trip: Vec<usize>,
    /// For each person, the last round of counting that met them.
    seen: Vec<u64>,
    round: u64,
}

impl People {
    fn new(of_trip: &[i64]) -> Self {
        let mut sorted = of_trip.to_vec();
        sorted.sort_unstable();
        let number = |person: &i64| sorted.partition_point(|other| other < person);
        Self {
            of_trip: of_trip.iter().map(number).collect(),
            seen: vec![0; sorted.len()],
            round: 0,
        }
    }

    fn count(&mut self, trips: &[usize]) -> usize {
        self.round += 1;
        let mut meet = |trip: usize| {
            std::mem::replace(&mut self.seen[self.of_trip[trip]], self.round) != self.round
        };
        trips.iter().filter(|&&trip| meet(trip)).count()
    }

    /// Whether the last count met the person who made `trip`.
    fn was_counted(&self, trip: usize) -> bool {
        self.seen[self.of_trip[trip]] == self.round
    }
}

/// A linear congruential generator. It steers the search, and hides nothing.
#[derive(Clone, Copy, Default)]
pub struct Draws(u64);

impl Draws {
    /// From 0 to below 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.share() * limit as f64) as usize
    }

    fn within(&mut self, range: &Range<usize>) -> usize {
        range.start + self.below(range.len())
    }

    /// A generator that starts from an unrelated state.
    pub fn fork(&mut self) -> Self {
        Self(self.share().to_bits())
    }
}
