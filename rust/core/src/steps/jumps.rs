//! Removing the fewest fixes that leave every speed within a limit, apart from lasting [`moves`].
//!
//! If fix a can reach b in time and b can reach c, then a can reach c. So the answer is a longest
//! chain in a partial order, found as in patience sorting: level k holds the fixes that end a chain
//! of k + 1, and a new fix goes just above the highest level that reaches it, found by bisection.

mod moves;

use std::iter::successors;

use super::mark_fixes;
use crate::Error;
use crate::curves::{Curve, Curves};
use crate::geometry::{Geometry, Space, in_space};
use crate::threads::{Run, Stop};
use moves::{Moves, Part};

/// Fixes remembered per level beside its first. Pure noise would otherwise take quadratic time.
const RIVALS: usize = 64;
/// Metres. How far apart two spellings of one position on the sphere can seem.
const SPELLING: f64 = 1e-6;

/// Between lasting moves, the longest subsequence of each curve that never exceeds `speed`; of
/// equals, the steadiest.
pub fn drop_jumps(
    curves: &Curves,
    geometry: Geometry,
    speed: f64,
    run: &mut Run,
) -> Result<Vec<bool>, Error> {
    if !curves.columns().times {
        return Err(Error::Invalid("speeds need times"));
    }
    // Exactly the limit is allowed, despite rounding.
    let speed = speed * (1.0 + 1e-12);
    in_space!(geometry, space => {
        let chains = Chains { space, speed, levels: Vec::new(), links: Vec::new() };
        let mut jumps = Jumps { speed, chains };
        mark_fixes(curves, geometry, run, move |curve, keep, stop| jumps.mark(curve, keep, stop))?
    })
}

#[derive(Clone)]
struct Jumps<G> {
    speed: f64,
    chains: Chains<G>,
}

impl<G: Space> Jumps<G> {
    fn mark(&mut self, curve: Curve, keep: &mut [bool], stop: &Stop) {
        let moves = Moves { space: &self.chains.space, curve, speed: self.speed };
        for Part { fixes, context, speed } in moves.parts() {
            let part = curve.part::<G>(context.clone());
            let chain = self.chains.longest(part, speed, stop).map(|fix| context.start + fix);
            chain.filter(|fix| fixes.contains(fix)).for_each(|fix| keep[fix] = true);
        }
    }
}

/// The first fix to reach a level, and the latest other.
#[derive(Clone, Copy)]
struct Level {
    leader: usize,
    rival: Option<usize>,
}

/// The best chain that ends at one fix.
#[derive(Clone, Copy, Default)]
struct Link {
    /// The squared speed, summed over time. Unlike distance, it tells a stale fix from a good one.
    effort: f64,
    previous: Option<usize>,
    /// The fix that joined the same level before this one, unless that is its leader.
    rival: Option<usize>,
}

#[derive(Clone)]
struct Chains<G> {
    space: G,
    speed: f64,
    levels: Vec<Level>,
    links: Vec<Link>,
}

impl<G: Space> Chains<G> {
    fn members(&self, level: Level) -> impl Iterator<Item = usize> {
        let rivals = successors(level.rival, |&fix| self.links[fix].rival);
        [level.leader].into_iter().chain(rivals.take(RIVALS))
    }

    /// The fixes of `level` that reach `fix` in time, each after the effort of coming that way.
    fn ways(&self, curve: Curve, level: Level, fix: usize) -> impl Iterator<Item = (f64, usize)> {
        self.members(level).filter_map(move |earlier| {
            let step = self.space.distance(curve.point::<G>(earlier), curve.point::<G>(fix));
            let time = curve.times[fix] - curve.times[earlier];
            (step <= self.speed * time + if G::CURVED { SPELLING } else { 0.0 })
                .then(|| (self.links[earlier].effort + step * step / time.max(1.0), earlier))
        })
    }

    fn place(&mut self, curve: Curve, fix: usize) {
        let from_below =
            |level: usize| easiest(self.ways(curve, *self.levels[..level].last()?, fix));
        let mut level = self.levels.len();
        let way = from_below(level).or_else(|| {
            let lower = &self.levels[..level.saturating_sub(1)];
            level = lower.partition_point(|&level| self.ways(curve, level, fix).next().is_some());
            from_below(level)
        });
        let mut link = way.map_or(Link::default(), |(effort, previous)| Link {
            effort,
            previous: Some(previous),
            rival: None,
        });
        match self.levels.get_mut(level) {
            Some(level) => link.rival = level.rival.replace(fix),
            None => self.levels.push(Level { leader: fix, rival: None }),
        }
        self.links.push(link);
    }

    /// The fixes of the longest chain within `speed`, from last to first.
    fn longest(&mut self, curve: Curve, speed: f64, stop: &Stop) -> impl Iterator<Item = usize> {
        self.speed = speed;
        self.levels.clear();
        self.links.clear();
        (0..curve.len).take_while(|_| !stop.raised()).for_each(|fix| self.place(curve, fix));
        let ends = self.levels.last().into_iter().flat_map(|&top| self.members(top));
        let end = easiest(ends.map(|fix| (self.links[fix].effort, fix)));
        successors(end.map(|end| end.1), |&fix| self.links[fix].previous)
    }
}

/// Ties go to the earlier fix.
fn easiest(ways: impl Iterator<Item = (f64, usize)>) -> Option<(f64, usize)> {
    ways.reduce(|best, way| if way < best { way } else { best })
}
