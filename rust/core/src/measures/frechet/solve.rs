//! From lower bounds to the distance. All distances here are squared.

use super::balls::Balls;
use super::lockstep::Lockstep;
use super::sweeps::{Bracket, Pairs, Sweeps, farthest_gap};
use super::walk::{Bookmark, Goal, MOST_BACKTRACK, SLACK, Verdict, Walker};
use super::{corner, ends, greedy, obstacle};
use crate::curves::Curve;
use crate::geometry::{Space, dot};
use crate::polyline::Polylines;
use crate::simd::{Level, Real, vectorize};
use crate::threads::Stop;
use crate::track::Track;

/// A bracket this narrow, relative to its ends, ends a search.
pub(super) const PRECISION: f64 = 1e-10;
/// A walk that goes well takes one step per segment. A quick one may take this many.
const QUICK_STEPS: usize = 2;
/// The steps per segment that the corners of all obstacles may take.
const CORNER_STEPS: usize = 8;
/// On a curve with more segments than this, a quick walk that is held up looks into the obstacle,
/// lengthens its leash and goes on, a few times at most.
const LONG: usize = 16 * MOST_BACKTRACK;
const MOST_OBSTACLES: usize = 6;
/// With more cells per segment than this, a search is usually quicker than the sweep. It is tried
/// first, for at most one step per cell.
const SEARCH_FIRST: usize = 80;

/// With fewer cells per segment than this, the discrete distance costs less than a walk. It nearly
/// always equals the continuous one if that is over [`FAR`] times the curves' steps.
const SHORT: usize = 80;
const FAR: f64 = 4.0;

/// What is known of a pair's distance.
enum Progress {
    /// The distance, or infinity if it is above the ceiling.
    Done(f64),
    AtLeast(f64),
}

impl Progress {
    fn squared(self) -> f64 {
        let (Self::Done(squared) | Self::AtLeast(squared)) = self;
        squared
    }
}

pub(super) struct Solver<'a, G, const TIMED: bool> {
    pub level: Level,
    pub stop: &'a Stop,
    walker: Walker<G, TIMED>,
    lockstep: Lockstep,
    balls: Balls,
    /// The walker's dead ends on the shortest leash that was long enough.
    dead_ends: Vec<usize>,
}

impl<'a, G: Space, const TIMED: bool> Solver<'a, G, TIMED> {
    pub fn new(level: Level, stop: &'a Stop) -> Self {
        Self {
            level,
            stop,
            walker: Walker::default(),
            lockstep: Lockstep::default(),
            balls: Balls::default(),
            dead_ends: Vec::new(),
        }
    }

    /// All that is worth trying before the sweeps: the distance, or what is left for them.
    /// The floor must cover the starts and the ends.
    pub fn attempt(
        &mut self,
        space: &G,
        a: &Track,
        b: &Track,
        known: Bracket,
    ) -> Result<f64, Bracket> {
        let ((a, b), ceiling) = (in_canonical_order(a, b), known.ceiling);
        let (cells, segments) = (if TIMED { 0 } else { a.len() * b.len() }, a.len() + b.len());
        let is_short = !TIMED && cells < SHORT * segments;
        let far = match is_short {
            true => FAR * FAR * typical_step::<G>(a).greater(typical_step::<G>(b)),
            false => f64::INFINITY,
        };
        if known.floor > far {
            let is_above = ceiling < f64::INFINITY
                && corner::find(space, [a, b], ceiling)
                    .is_some_and(|it| it.bound > ceiling * SLACK);
            return if is_above {
                Ok(f64::INFINITY)
            } else {
                Err(Bracket { tries_discrete: true, ..known })
            };
        }
        let (mut floor, [leader, follower]) = self.farthest_vertex(a, b, known.floor, ceiling);
        if TIMED {
            match self.go_round([a, b], floor, ceiling) {
                Progress::Done(squared) => return Ok(squared),
                Progress::AtLeast(higher) => floor = higher,
            }
        }
        if floor > ceiling {
            return Ok(f64::INFINITY);
        } else if floor > far {
            return Err(Bracket { floor, tries_discrete: true, ..known });
        }
        let mut progress = self.walk_quickly(leader, follower, floor, ceiling);
        if let Progress::AtLeast(floor) = progress
            && cells > SEARCH_FIRST * segments
        {
            progress = self.search([a, b], Goal::Whole, floor, ceiling, cells);
        }
        match progress {
            Progress::Done(squared) => Ok(squared),
            Progress::AtLeast(floor) => Err(Bracket { floor, ..known }),
        }
    }

    /// After the sweeps, the distance, or infinity if it is above the ceiling.
    pub fn settle(&mut self, a: &Track, b: &Track, bracket: Bracket) -> f64 {
        let ((a, b), Bracket { floor, ceiling, .. }) = (in_canonical_order(a, b), bracket);
        if floor > ceiling || floor == f64::INFINITY {
            return f64::INFINITY;
        } else if bracket.is_closed || greedy::gets_through::<G, TIMED>([a, b], floor * SLACK) {
            return floor;
        }
        let mut progress = self.walk_quickly(a, b, floor, ceiling);
        if let Progress::AtLeast(floor) = progress {
            progress = self.search([a, b], Goal::Whole, floor, ceiling, usize::MAX);
        }
        progress.squared()
    }

    /// The distance of one pair, from a `floor` as for [`Self::attempt`].
    pub fn solve(&mut self, lines: &Polylines<G, TIMED>, a: &Track, b: &Track, floor: f64) -> f64 {
        let known = Bracket::new(0, floor, f64::INFINITY);
        self.attempt(&lines.space, a, b, known).unwrap_or_else(|bracket| {
            let (columns, mut brackets) = (std::slice::from_ref(b), [bracket]);
            let pairs = Pairs { lines, row: a, columns, level: self.level, stop: self.stop };
            Sweeps::default().narrow(&pairs, &mut brackets, false);
            self.settle(a, b, brackets[0])
        })
    }

    /// Whether the distance is within `leash`, which must cover the starts and the ends, or above
    /// `ceiling`. Gives neither if it lies between them, or if a sweep would be quicker.
    pub fn decide(&mut self, a: &Track, b: &Track, leash: f64, ceiling: f64) -> Option<bool> {
        /// A step of a walk takes as long as this many cells of a sweep.
        const CELLS_PER_STEP: usize = 8;
        if !TIMED && greedy::gets_through::<G, TIMED>([a, b], leash) {
            return Some(true);
        }
        let (floor, [a, b]) = self.farthest_vertex(a, b, leash, ceiling);
        if floor > leash {
            return (floor > ceiling).then_some(false);
        } else if TIMED && self.lockstep.obstacle::<G>([a, b], leash).is_none() {
            return Some(true);
        }
        let mut steps = QUICK_STEPS * (a.len() + b.len());
        if !TIMED {
            self.balls.cover::<G>(b);
            steps += a.len() * b.len() / CELLS_PER_STEP;
        }
        match self.walker.reset(a, Goal::Whole).walk(
            a,
            b,
            &self.balls,
            leash,
            &mut steps,
            self.stop,
        ) {
            Verdict::Open => Some(true),
            Verdict::Blocked { until } if until > ceiling => Some(false),
            _ => None,
        }
    }

    /// From the distance on `lines`, whose chords have this much `sag`, to that on pieces fine
    /// enough for the sphere, which are also returned.
    pub fn refine(
        &mut self,
        lines: &Polylines<G, TIMED>,
        curves: [Curve; 2],
        mut squared: f64,
        mut sag: f64,
    ) -> (f64, Polylines<G, TIMED>) {
        let mut lines = lines.clone();
        while squared < f64::INFINITY
            && !self.stop.raised()
            && let Some(finer) = lines.finer(squared, sag)
        {
            let [a, b] = curves.map(|curve| Track::of(&finer, curve));
            // Sag adds no more than its square, so the search can go on from just below.
            let floor =
                (squared - sag * sag).greater(ends::bound(&lines.space, curves[0], curves[1]));
            (squared, sag, lines) =
                (self.solve(&finer, &a, &b, floor), largest_sag([&a, &b]), finer);
        }
        (squared, lines)
    }

    /// The bound from the farthest vertex, and the tracks with the better leader first.
    fn farthest_vertex<'t>(
        &mut self,
        a: &'t Track,
        b: &'t Track,
        floor: f64,
        ceiling: f64,
    ) -> (f64, [&'t Track; 2]) {
        let Self { level, stop, .. } = *self;
        if TIMED {
            self.lockstep.walk::<G>(a, b);
            let floor = vectorize!(level, zero => self.lockstep.farthest::<G, _>(zero, [a, b], floor, ceiling, stop));
            return (floor, [a, b]);
        }
        let from_a = farthest_gap::<G>(level, [a, b], floor, ceiling, stop);
        let floor = farthest_gap::<G>(level, [b, a], from_a, ceiling, stop);
        // The far vertex leaves one narrow gate. Hurrying along its curve does not overshoot it.
        (floor, if floor > from_a { [b, a] } else { [a, b] })
    }

    /// Tries the walk at equal times with detours, and raises the floor by what stops it.
    fn go_round(&mut self, tracks: [&Track; 2], mut floor: f64, ceiling: f64) -> Progress {
        let mut steps = CORNER_STEPS * (tracks[0].len() + tracks[1].len());
        for _ in 0..MOST_OBSTACLES {
            if floor > ceiling || floor == f64::INFINITY {
                return Progress::Done(f64::INFINITY);
            }
            let Some(cells) = self.lockstep.obstacle::<G>(tracks, floor * SLACK) else {
                return Progress::Done(floor);
            };
            let Some(higher) = obstacle::bound::<G>(tracks, cells, floor, &mut steps) else {
                break;
            };
            floor = higher;
        }
        Progress::AtLeast(floor)
    }

    /// Tries to walk at `floor` in linear time, with each curve in the lead.
    fn walk_quickly(&mut self, a: &Track, b: &Track, mut floor: f64, ceiling: f64) -> Progress {
        for (leader, follower) in [(a, b), (b, a)] {
            let goal = if leader.len() > LONG { Goal::WholeOrGiveUp } else { Goal::Whole };
            let mut bookmark = Bookmark::default();
            for _ in 0..MOST_OBSTACLES {
                if floor > ceiling || floor == f64::INFINITY || self.stop.raised() {
                    return Progress::Done(f64::INFINITY);
                }
                let mut steps = QUICK_STEPS * (a.len() + b.len());
                let walker = self.walker.reset(leader, goal).resume(bookmark);
                match walker.walk(leader, follower, &Balls::default(), floor, &mut steps, self.stop)
                {
                    Verdict::Open => return Progress::Done(floor),
                    Verdict::Blocked { until } => return Progress::AtLeast(until),
                    Verdict::Undecided if goal == Goal::Whole => break,
                    Verdict::Undecided => bookmark = walker.bookmark(),
                }
                let needed = self.leash_for_obstacle(leader, follower, floor, ceiling);
                if std::mem::replace(&mut floor, needed) == needed {
                    break;
                }
            }
        }
        Progress::AtLeast(floor)
    }

    /// A lower bound from the place where the latest walk was held up, or infinity if it is above
    /// `ceiling`. On long curves that is far cheaper to find than one from all of them.
    fn leash_for_obstacle(
        &mut self,
        leader: &Track,
        follower: &Track,
        floor: f64,
        ceiling: f64,
    ) -> f64 {
        let place = self.walker.furthest;
        let part = leader
            .part(place.saturating_sub(MOST_BACKTRACK)..leader.len().min(place + MOST_BACKTRACK));
        let others = follower.part(Polylines::<G, TIMED>::open_to(&part, follower));
        let steps = QUICK_STEPS * (leader.len() + follower.len());
        self.search([&part, &others], Goal::Part, floor, ceiling, steps).squared()
    }

    /// Brackets the distance and bisects. `low` is always a critical value, and before long the
    /// only one in the bracket, so it is tried itself whenever the bisection keeps falling.
    fn search(
        &mut self,
        [a, b]: [&Track; 2],
        goal: Goal,
        mut low: f64,
        ceiling: f64,
        mut steps: usize,
    ) -> Progress {
        if !TIMED {
            self.balls.cover::<G>(b);
        }
        self.dead_ends.clone_from(&self.walker.reset(a, goal).spent);
        let (mut high, mut growth, mut falls) = (f64::INFINITY, 1.03_f64, 0);
        while low * (1.0 + PRECISION) < high && low <= ceiling {
            let leash = if falls == 2 || low == 0.0 {
                low
            } else if high == f64::INFINITY {
                growth *= growth;
                (low * growth).lesser(1e300)
            } else {
                low.sqrt() * high.sqrt()
            };
            match self.walker.walk(a, b, &self.balls, leash, &mut steps, self.stop) {
                Verdict::Open => {
                    (high, falls) = (leash, falls + 1);
                    self.dead_ends.clone_from(&self.walker.spent);
                }
                Verdict::Blocked { until } => {
                    (low, falls) = (until, 0);
                    self.walker.spent.clone_from(&self.dead_ends);
                }
                Verdict::Undecided => return Progress::AtLeast(low),
            }
        }
        Progress::Done(if low <= ceiling { low } else { f64::INFINITY })
    }
}

/// A squared length, from a few of an untimed track's segments.
fn typical_step<G: Space>(track: &Track) -> f64 {
    let step = |quarter: usize| {
        Polylines::<G, false>::step(track.fix::<Polylines<G, false>>(track.len() * quarter / 4))
    };
    (1..4).map(|quarter| dot::<G, f64>(step(quarter), step(quarter))).sum::<f64>() / 3.0
}

pub(super) fn largest_sag([a, b]: [&Track; 2]) -> f64 {
    a.summary.greater(b.summary)
}

/// Rounding may depend on which curve leads, so the order of the arguments must not decide that.
fn in_canonical_order<'t>(a: &'t Track, b: &'t Track) -> (&'t Track, &'t Track) {
    if (a.len(), a.values()) <= (b.len(), b.values()) { (a, b) } else { (b, a) }
}
