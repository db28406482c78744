//! Whether two curves can be walked on a given leash: a depth-first search of the free space.
//!
//! Cell (i, j) pairs segment i of the *leader* with segment j of the *follower*, and the cells of
//! one i form a *strip*. The leader goes on whenever it can, and the follower only when it must.
//! So each strip is entered at ever later cells, and one number per strip says which are spent.
//! Memory is linear, the path is the stack, and a walk that meets no dead end takes linear time.
//! All distances here are squared.

use std::marker::PhantomData;

use super::balls::Balls;
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::space::{Space, difference, dot};
use crate::sweep::Track;
use crate::threads::Stop;

/// One corner can come out a few bits apart from its four edges. This lets all of them pass.
const SLACK: f64 = 1.0 + 1e-12;

pub(super) enum Verdict {
    Open,
    /// No leash shorter than `until`, which is longer than the one tried, will do.
    Blocked {
        until: f64,
    },
    /// The steps ran out.
    Undecided,
}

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

#[derive(Clone, Copy, Default)]
struct Strip {
    /// The cell in which the path leaves this strip.
    exit: usize,
    /// The leader's advance in that cell.
    advance: Advance,
    /// Entering before this cell leads nowhere new.
    spent: usize,
}

pub(super) struct Walker<G, const TIMED: bool> {
    strips: Vec<Strip>,
    space: PhantomData<G>,
}

impl<G, const TIMED: bool> Default for Walker<G, TIMED> {
    fn default() -> Self {
        Self { strips: Vec::new(), space: PhantomData }
    }
}

impl<G: Space, const TIMED: bool> Walker<G, TIMED> {
    /// Decides, spending from `steps`. The starts of the curves must be within `leash`. `balls`
    /// covers the follower, or is empty.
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
        self.strips.clear();
        self.strips.resize(last_i + 2, Strip::default());
        self.strips[last_i + 1].spent = usize::MAX;
        let strips = &mut self.strips[..];
        let (mut i, mut j, mut until) = (0, 0, f64::INFINITY);
        let mut advance = Advance::default();
        let mut left = *steps;

        let verdict = 'walk: loop {
            let (segment, mut following) =
                (follower.fix::<Polylines<G, TIMED>>(j), Advance::default());
            while j >= strips[i + 1].spent {
                left = left.saturating_sub(1);
                match Self::pass(leader, i + 1, segment, following, leash) {
                    Ok(further) => following = further,
                    Err(obstacle) => {
                        until = until.lesser(obstacle.leash);
                        break;
                    }
                }
                (strips[i].exit, strips[i].advance) = (j, advance);
                (i, advance) = (i + 1, Advance::default());
            }
            if (i, j) == (last_i, last_j) {
                strips[i].exit = j;
                break Verdict::Open;
            }

            // Move the follower on by a cell or more, falling back to earlier strips if need be.
            loop {
                if left == 0 {
                    break 'walk Verdict::Undecided;
                }
                left -= 1;
                let segment = leader.fix::<Polylines<G, TIMED>>(i);
                let room = strips[i + 1].spent.min(last_j).saturating_sub(j);
                let within = |centre: &[f64]| {
                    Polylines::<G, TIMED>::squared_at(centre, segment, advance.fraction)
                };
                if let Some(vertices) = balls.leap(j + 1, room, leash, within) {
                    j += vertices;
                    break;
                }
                let passed = if j < last_j {
                    Self::pass(follower, j + 1, segment, advance, leash)
                } else {
                    Err(Obstacle { leash: f64::INFINITY, retry_from: j + 1 })
                };
                match passed {
                    Ok(further) => {
                        (j, advance) = (j + 1, further);
                        break;
                    }
                    Err(obstacle) => {
                        (until, strips[i].spent) =
                            (until.lesser(obstacle.leash), obstacle.retry_from)
                    }
                }
                if i == 0 {
                    break 'walk Verdict::Blocked { until };
                } else if stop.raised() {
                    break 'walk Verdict::Undecided;
                }
                i -= 1;
                (j, advance) = (strips[i].exit, strips[i].advance);
            }
        };
        *steps = left;
        verdict
    }

    /// After an open walk, the follower's segment as the leader leaves each of its own.
    pub fn exits(&self) -> impl Iterator<Item = usize> {
        self.strips[..self.strips.len() - 1].iter().map(|strip| strip.exit)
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
            let foot = Polylines::<G, TIMED>::foot(vertex, segment);
            let spare = leash - Polylines::<G, TIMED>::squared_at(vertex, segment, foot);
            let entry = foot - Polylines::<G, TIMED>::fraction_of(spare, segment);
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
