//! Sharing the search for encounters among threads, a few stretches at a time.

use std::hint::black_box;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::approach::{Closest, for_each_piece};
use super::stretch::{self, Course, Stretch};
use super::tree::Tree;
use super::{Encounter, Movers, Rules};
use crate::Error;
use crate::curves::Curve;
use crate::geometry::Space;
use crate::threads::{Queue, Run, Stop, lock};

const STRETCHES_PER_JOB: usize = 64;

/// What each job of consecutive stretches finds, before encounters that span jobs are joined.
pub(super) fn search<G: Space>(
    space: &G,
    movers: Movers,
    others: Option<Movers>,
    rules: &Rules,
    run: &mut Run,
) -> Result<Vec<Vec<Encounter>>, Error> {
    let own = stretch::cut_all(space, movers, rules, run)?;
    let theirs = others.map(|side| stretch::cut_all(space, side, rules, run)).transpose()?;
    let (sides, theirs) = ([movers, others.unwrap_or(movers)], theirs.as_ref().unwrap_or(&own));
    let (tree, courses) = stretch::index::<G>(theirs, sides[1], rules.radius, run)?;
    let search = Search {
        sides,
        stretches: &own,
        tree,
        courses,
        is_triangle: others.is_none(),
        reach: space.proxy_at_most(rules.radius),
        rules,
    };
    search.refuse_if_hopeless::<G>(run)?;
    search.all::<G>(run)
}

struct Search<'a> {
    sides: [Movers<'a>; 2],
    /// Those of the first side.
    stretches: &'a [Stretch],
    /// Of the second side's stretches, as are the courses.
    tree: Tree,
    courses: Vec<Course>,
    is_triangle: bool,
    /// The proxy of the radius.
    reach: f64,
    rules: &'a Rules,
}

impl Search<'_> {
    fn jobs(&self) -> usize {
        self.stretches.len().div_ceil(STRETCHES_PER_JOB)
    }

    /// Tries a few jobs from all over, and fails if a quarter of them find eight times their share
    /// of memory. That takes a moment, where filling memory would take minutes.
    fn refuse_if_hopeless<G: Space>(&self, run: &mut Run) -> Result<(), Error> {
        let (jobs, crowded) = (self.jobs(), AtomicUsize::new(0));
        let pilots = Vec::from_iter((0..jobs).step_by((jobs / 16).max(32)));
        let most = (self.rules.most / jobs.max(1)).saturating_mul(8);
        if pilots.len() < 2 {
            return Ok(());
        }
        self.share::<G>(&pilots, most, run, |_, found, queue| {
            if found.len() > most && crowded.fetch_add(1, Relaxed) + 1 >= (pilots.len() / 4).max(2)
            {
                queue.fail(Error::TooManyPairs(self.rules.most));
            }
        })
    }

    fn all<G: Space>(&self, run: &mut Run) -> Result<Vec<Vec<Encounter>>, Error> {
        // In order of time, so that one job after another reads the same part of the tree.
        let start = |job: &usize| self.times::<G>(job * STRETCHES_PER_JOB)[0];
        let mut order = Vec::from_iter(0..self.jobs());
        order.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let all = Mutex::new(vec![Vec::new(); order.len()]);
        let (total, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        self.share::<G>(&order, self.rules.most, run, |job, found, queue| {
            if total.fetch_add(found.len(), Relaxed) + found.len() > self.rules.most {
                queue.fail(Error::TooManyPairs(self.rules.most));
            }
            lock(&all)[job] = found;
            let before = done.fetch_add(1, Relaxed);
            queue.advance(1000 * (before + 1) / order.len() - 1000 * before / order.len());
        })?;
        Ok(std::mem::take(&mut *lock(&all)))
    }

    /// Hands what each of `jobs` finds to `take`. A job gives up once that is more than `most`.
    fn share<G: Space>(
        &self,
        jobs: &[usize],
        most: usize,
        run: &mut Run,
        take: impl Fn(usize, Vec<Encounter>, &Queue) + Sync,
    ) -> Result<(), Error> {
        // A few fixes can make many pairs, and on the sphere a pair of long steps many pieces.
        const CELLS_PER_FIX: f64 = 1e5;
        let fixes = self.sides[0].curves.fixes() + self.sides[1].curves.fixes();
        run.share(jobs.len(), CELLS_PER_FIX * fixes as f64, |queue| {
            let mut latest = vec![usize::MAX; self.sides[1].curves.len()];
            while let Some(job) = queue.next().map(|turn| jobs[turn]) {
                let (mut found, mut first) = (Vec::new(), job * STRETCHES_PER_JOB);
                let end = self.stretches.len().min(first + STRETCHES_PER_JOB);
                for track in self.stretches[first..end].chunk_by(|a, b| a.track == b.track) {
                    found.extend(self.along::<G>(
                        first..first + track.len(),
                        &mut latest,
                        &queue.stop,
                    ));
                    first += track.len();
                    if found.len() > most {
                        break;
                    }
                }
                found.shrink_to_fit();
                take(job, found, queue);
            }
        })
    }

    /// The encounters of some stretches of one track. `latest` is room to note, for each curve of
    /// the second side, where its last encounter is.
    fn along<G: Space>(
        &self,
        part: Range<usize>,
        latest: &mut [usize],
        stop: &Stop,
    ) -> Vec<Encounter> {
        let (mut found, mut near, mut room) = (Vec::new(), Vec::new(), Default::default());
        let (own, radius) = (self.stretches, self.rules.radius);
        for &stretch in &own[part.clone()] {
            let bounds = stretch::bounds::<G>(stretch.of::<G>(&self.sides[0]), radius);
            let course = Course::of::<G>(stretch, &self.sides[0]);
            let first_track = if self.is_triangle { stretch.track + 1 } else { 0 };
            for &place in self.tree.search(&bounds, &mut room) {
                let other = &self.courses[place];
                if other.stretch.track >= first_track
                    && let Some(span) = course.chance::<G>(other, radius)
                {
                    near.push((other.stretch, span));
                }
            }
            near.iter().for_each(|(other, _)| warm(other.of::<G>(&self.sides[1])));
            // Each pair's pieces must come in order of time.
            near.sort_unstable_by_key(|(other, _)| other.first);
            for (other, span) in near.drain(..) {
                if stop.raised() {
                    return Vec::new();
                }
                self.compare::<G>([stretch, other], span, &mut latest[other.track], &mut found);
            }
        }
        // A short encounter may yet be joined to one of the job before or after.
        let neighbour = |number: usize| {
            (own.get(number)?.track == own[part.start].track).then(|| self.times::<G>(number))
        };
        let before = part.start.checked_sub(1).and_then(neighbour).and_then(<[f64]>::last);
        let after = neighbour(part.end).and_then(<[f64]>::first);
        found.retain(|pair| {
            self.rules.lasts(pair)
                || before.is_some_and(|&end| self.rules.joins(end, pair.start))
                || after.is_some_and(|&start| self.rules.joins(pair.end, start))
        });
        found.sort_by_key(|pair| pair.j);
        found
    }

    /// Those of one of the first side's stretches.
    fn times<G: Space>(&self, stretch: usize) -> &[f64] {
        self.stretches[stretch].of::<G>(&self.sides[0]).times
    }

    fn compare<G: Space>(
        &self,
        pair: [Stretch; 2],
        span: [f64; 2],
        latest: &mut usize,
        found: &mut Vec<Encounter>,
    ) {
        let (i, j) = (pair[0].track, pair[1].track);
        let share_owner = self.sides[0].owners[i] == self.sides[1].owners[j];
        if share_owner && self.rules.owners_are_sure {
            return;
        }
        let curves = [pair[0].of::<G>(&self.sides[0]), pair[1].of::<G>(&self.sides[1])];
        for_each_piece::<G>(&curves, span, |piece| {
            if piece.stays_beyond::<G>(self.reach) || (share_owner && piece.coincides()) {
                return;
            }
            piece.within::<G>(self.reach, &mut |piece, start, end| {
                let goes_on = |last: &Encounter| last.j == j && self.rules.joins(last.end, start);
                if !found.get(*latest).is_some_and(goes_on) {
                    *latest = found.len();
                    let closest = Closest { time: start, proxy: f64::INFINITY, middle: [0.0; 3] };
                    found.push(Encounter { i, j, start, end, closest });
                }
                found[*latest].end = end;
                piece.improve::<G>(&mut found[*latest].closest);
            });
        });
    }
}

/// Reads both ends of a curve. Done for many in a row, their waits for memory overlap.
#[inline(always)]
fn warm(Curve { points, times, .. }: Curve) {
    let ends = |values: &[f64]| values[0] + values[values.len() - 1];
    black_box(ends(times) + ends(points) + points[points.len() / 2]);
}
