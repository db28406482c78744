//! Whether two curves can be walked on a given leash: a depth-first search of the free space.
//!
//! Cell (i, j) pairs segment i of the *leader* with segment j of the *follower*, and the cells of
//! one i form a *strip*. The leader goes on whenever it can, and the follower only when it must.
//! So each strip is entered at ever later cells, and one number per strip says which are spent.
//! Memory is linear, the path is the stack, and a walk that meets no dead end takes linear time.
//! All distances here are squared.

use std::marker::PhantomData;

use super::balls::Balls;
use crate::geometry::{Space, difference, dot};
use crate::pages;
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::threads::Stop;
use crate::track::Track;

/// One corner can come out a few bits apart from its four edges. This lets all of them pass.
pub(super) const SLACK: f64 = 1.0 + 1e-12;

pub(super) enum Verdict {
    Open,
    /// No leash shorter than `until`, which is longer than the one tried, will do.
    Blocked {
        until: f64,
    },
    /// The steps ran out, or the walk fell back too far.
    Undecided,
}

/// What a walk sets out to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// To go from the starts of both curves to their ends.
    Whole,
    /// The same, but giving up once it has fallen back [`MOST_BACKTRACK`] strips.
    WholeOrGiveUp,
    /// To take the leader from its second vertex to its last, with the follower starting and ending
    /// anywhere. Every whole walk does that for each part of the leader.
    Part,
}

pub(super) const MOST_BACKTRACK: usize = 64;

/// How far along its segment one walker must already be, and which vertex of the other drew it there.
#[derive(Clone, Copy, Default)]
pub(super) struct Advance {
    pub fraction: f64,
    drawn_by: usize,
}

/// Why a vertex cannot be passed.
pub(super) struct Obstacle {
    /// The leash that would pass it.
    leash: f64,
    /// The first cell along this segment from which the attempt might go better.
    retry_from: usize,
}

/// Where the path leaves a strip.
#[derive(Clone, Copy, Default)]
struct Exit {
    cell: usize,
    /// The leader's advance in that cell.
    advance: Advance,
}

/// A place that a walk has reached, and so can reach on any longer leash.
#[derive(Clone, Copy, Default)]
pub(super) struct Bookmark {
    strip: usize,
    exit: Exit,
}

pub(super) struct Walker<G, const TIMED: bool> {
    exits: Vec<Exit>,
    /// For each strip, the cell before which entering it leads nowhere new. Dead ends stay dead
    /// on a shorter leash, so these may be carried over to a walk that has one.
    pub spent: Vec<usize>,
    goal: Goal,
    /// Where walks set out, and where the latest one gave up.
    start: Bookmark,
    end: Bookmark,
    /// The last strip in which the latest walk was held up.
    pub furthest: usize,
    space: PhantomData<G>,
}

impl<G, const TIMED: bool> Default for Walker<G, TIMED> {
    fn default() -> Self {
        Self {
            exits: Vec::new(),
            spent: Vec::new(),
            goal: Goal::Whole,
            start: Bookmark::default(),
            end: Bookmark::default(),
            furthest: 0,
            space: PhantomData,
        }
    }
}

impl<G: Space, const TIMED: bool> Walker<G, TIMED> {
    /// Forgets all dead ends, and makes room for the strips of `leader`.
    pub fn reset(&mut self, leader: &Track, goal: Goal) -> &mut Self {
        (self.goal, self.start) = (goal, Bookmark::default());
        self.spent.clear();
        pages::reserve(&mut self.spent, leader.len() + 1);
        pages::reserve(&mut self.exits, leader.len());
        self.spent.resize(leader.len(), 0);
        self.spent.push(usize::MAX);
        if self.exits.len() < leader.len() {
            self.exits.resize(leader.len(), Exit::default());
        }
        self
    }

    /// Where the latest walk gave up.
    pub fn bookmark(&self) -> Bookmark {
        self.end
    }

    /// Sets out from there instead. Such a walk may get through, but cannot show that none does.
    pub fn resume(&mut self, start: Bookmark) -> &mut Self {
        self.start = start;
        self
    }

    /// Decides, spending from `steps`. But for a part, the starts must be within `leash`.
    /// `balls` covers the follower, or is empty.
    pub fn walk(
        &mut self,
        leader: &Track,
        follower: &Track,
        balls: &Balls,
        leash: f64,
        steps: &mut usize,
        stop: &Stop,
    ) -> Verdict {
        let leash = leash * SLACK;
        let (last_i, last_j) = (leader.len() - 1, follower.len() - 1);
        let (exits, spent) = (&mut self.exits[..=last_i], &mut self.spent[..=last_i + 1]);
        let Bookmark { strip: first, exit: Exit { cell: mut j, mut advance } } = self.start;
        let mut i = first;
        let (mut until, mut taken) = (f64::INFINITY, 0);
        let (goal, mut furthest) = (self.goal, 0);

        let verdict = 'walk: loop {
            let (segment, mut following) =
                (follower.fix::<Polylines<G, TIMED>>(j), Advance::default());
            while j >= spent[i + 1] {
                taken += 1;
                match Self::pass(leader, i + 1, segment, following, leash) {
                    Ok(further) => following = further,
                    Err(obstacle) => {
                        until = until.lesser(obstacle.leash);
                        break;
                    }
                }
                exits[i] = Exit { cell: j, advance };
                (i, advance) = (i + 1, Advance::default());
            }

            if goal == Goal::Part && i == last_i {
                break Verdict::Open;
            }

            // Move the follower on to a cell whose exit is worth trying, falling back to earlier
            // strips if need be.
            loop {
                let (segment, target) =
                    (leader.fix::<Polylines<G, TIMED>>(i), spent[i + 1].max(j + 1));
                if goal == Goal::Part && i == 0 && target <= last_j {
                    j = target;
                    continue 'walk;
                }
                let obstacle = loop {
                    if !TIMED && j + 1 < target {
                        let from_leader = |point: &[f64]| {
                            Polylines::<G, TIMED>::squared_at(point, segment, advance.fraction)
                        };
                        j = balls.last_within::<G>(
                            follower,
                            j..target.min(last_j),
                            leash,
                            from_leader,
                            &mut taken,
                        );
                    }
                    if j == target {
                        continue 'walk;
                    } else if j == last_j {
                        break Obstacle { leash: f64::INFINITY, retry_from: j + 1 };
                    }
                    taken += 1;
                    match Self::pass(follower, j + 1, segment, advance, leash) {
                        Ok(further) => (j, advance) = (j + 1, further),
                        Err(obstacle) => break obstacle,
                    }
                };
                if (i, j) == (last_i, last_j) {
                    exits[i].cell = j;
                    break 'walk Verdict::Open;
                }
                (until, spent[i]) = (until.lesser(obstacle.leash), obstacle.retry_from);
                furthest = furthest.max(i);
                let gives_up = goal == Goal::WholeOrGiveUp && i + MOST_BACKTRACK < furthest;
                if i == 0 {
                    break 'walk Verdict::Blocked { until };
                } else if i == first || taken > *steps || gives_up || stop.raised() {
                    // Well before the obstacle, so that the next walk is free to come at it anew,
                    // and where the follower has just reached a vertex.
                    let mut earlier = (first + 1..i.saturating_sub(MOST_BACKTRACK)).rev();
                    let strip = earlier.find(|&strip| exits[strip - 1].cell < exits[strip].cell);
                    self.end =
                        strip.map_or(self.start, |strip| Bookmark { strip, exit: exits[strip] });
                    break 'walk Verdict::Undecided;
                }
                i -= 1;
                Exit { cell: j, advance } = exits[i];
            }
        };
        (*steps, self.furthest) = (steps.saturating_sub(taken), furthest);
        verdict
    }

    /// After an open walk, the follower's segment as the leader leaves each of its own.
    pub fn exits(&self) -> impl Iterator<Item = usize> {
        self.exits[..self.spent.len() - 1].iter().map(|exit| exit.cell)
    }

    /// One walker passes vertex `index` of its `curve`, while the other stays on `segment` and
    /// moves as little as it can.
    #[inline(always)]
    pub fn pass(
        curve: &Track,
        index: usize,
        segment: &[f64],
        advance: Advance,
        leash: f64,
    ) -> Result<Advance, Obstacle> {
        let vertex = curve.fix::<Polylines<G, TIMED>>(index);
        let clip = Polylines::<G, TIMED>::clip(vertex, segment);
        if !clip.exists {
            return Err(Obstacle { leash: f64::INFINITY, retry_from: index });
        }
        let earliest = advance.fraction.greater(clip.from);
        if Polylines::<G, TIMED>::squared_at(vertex, segment, earliest) <= leash {
            return Ok(advance);
        }

        let nearest = Polylines::<G, TIMED>::nearest(vertex, segment);
        let gap = Polylines::<G, TIMED>::squared_at(vertex, segment, nearest);
        if gap > leash {
            return Err(Obstacle { leash: gap, retry_from: index });
        }
        if nearest >= advance.fraction || advance.fraction == 0.0 {
            let entry = Polylines::<G, TIMED>::entry(vertex, segment, leash);
            return Ok(Advance {
                fraction: entry.lesser(nearest).greater(advance.fraction),
                drawn_by: index,
            });
        }
        let needed = Self::leash_to_wait(
            curve.fix::<Polylines<G, TIMED>>(advance.drawn_by),
            vertex,
            segment,
        );
        if needed <= leash {
            Ok(advance)
        } else {
            Err(Obstacle { leash: needed, retry_from: advance.drawn_by })
        }
    }

    /// The leash with which one point of `segment` serves both vertices, when the `earlier` pulls
    /// forwards and the `later` pulls back.
    fn leash_to_wait(earlier: &[f64], later: &[f64], segment: &[f64]) -> f64 {
        let apart = difference::<G, f64>(earlier, later);
        let along = dot::<G, f64>(&apart, Polylines::<G, TIMED>::step(segment));
        let offsets = [earlier, later]
            .map(|vertex| dot::<G, f64>(&apart, &difference::<G, f64>(vertex, segment)));
        let equidistant = if along > 0.0 { offsets[0].midpoint(offsets[1]) / along } else { 0.0 };
        let [ahead, behind] =
            [earlier, later].map(|vertex| Polylines::<G, TIMED>::nearest(vertex, segment));
        let fraction = equidistant.greater(behind).lesser(ahead);
        let [first, second] = [earlier, later]
            .map(|vertex| Polylines::<G, TIMED>::squared_at(vertex, segment, fraction));
        first.greater(second)
    }
}
