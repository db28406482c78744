//! Every interval in which two movers are within a radius.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::approach::{Closest, for_each_piece};
use super::stretch::{self, Stretch};
use super::tree::{Leaf, Tree};
use crate::Error;
use crate::curves::Curves;
use crate::geometry::motion::{given, surfaced};
use crate::geometry::positions::Position;
use crate::geometry::{Geometry, Space, in_space};
use crate::threads::{Queue, Run, lock};

const STRETCHES_PER_JOB: usize = 64;
/// Times that differ by no more than this many ticks differ by rounding.
const ROUNDING: f64 = 1.0;

/// A collection, and what decides who in it can meet and when.
#[derive(Clone, Copy)]
pub struct Movers<'a> {
    /// Positions and times.
    pub curves: &'a Curves,
    /// For each fix, whether the step that leads to it is a gap.
    pub gaps: &'a [bool],
    /// For each curve, a number for who made it.
    pub owners: &'a [i64],
}

/// What counts as an encounter. Times are in the curves' ticks.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The farthest apart.
    pub radius: f64,
    /// The least speed of both.
    pub min_speed: f64,
    /// The shortest encounter.
    pub min_duration: f64,
    /// Encounters of one pair that are less than this apart are one.
    pub max_break: f64,
    /// Whether equal owners are surely one person. If not, they are wherever their tracks coincide.
    pub owners_are_sure: bool,
    /// The most encounters that memory holds.
    pub most: usize,
}

impl Rules {
    fn joins(&self, end: f64, start: f64) -> bool {
        start - end <= ROUNDING || start - end < self.max_break - ROUNDING / 2.0
    }

    fn lasts(&self, encounter: &Encounter) -> bool {
        encounter.end - encounter.start >= self.min_duration - ROUNDING / 2.0
    }
}

/// One interval in which two curves are near.
#[derive(Clone, Copy, Debug)]
pub struct Encounter {
    /// The row of the one.
    pub i: usize,
    /// The row of the other.
    pub j: usize,
    /// When it starts.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    closest: Closest,
}

impl Encounter {
    /// The time of the closest approach.
    pub fn time(&self) -> f64 {
        self.closest.time
    }
}

/// The distances of the closest approaches, and the positions midway, one after another.
pub fn closest_approaches(
    encounters: &[Encounter],
    geometry: Geometry,
    run: &mut Run,
) -> Result<(Vec<f64>, Vec<f64>), Error> {
    const ROWS_PER_JOB: usize = 4096;
    const CELLS_PER_ROW: f64 = 60.0;
    fn middle<G: Space>(_: &G, encounter: &Encounter) -> Position {
        given::<G>(surfaced::<G>(encounter.closest.middle))
    }
    let (dims, cells) = (geometry.given_dims(), CELLS_PER_ROW * encounters.len() as f64);
    let mut points = vec![0.0; dims * encounters.len()];
    in_space!(geometry, space => {
        run.fill(&mut points, dims * ROWS_PER_JOB, cells, |start, points, _| {
            for (point, encounter) in points.chunks_exact_mut(dims).zip(&encounters[start / dims..]) {
                point.copy_from_slice(&middle(&space, encounter)[..dims]);
            }
        })?;
        (encounters.iter().map(|pair| space.distance_of(pair.closest.proxy)).collect(), points)
    })
}

/// The encounters among `movers`, or between them and `others`, in order of `i`, `j` and `start`.
///
/// Progress is counted in thousandths.
pub fn encounters(
    movers: Movers,
    others: Option<Movers>,
    geometry: Geometry,
    rules: Rules,
    run: &mut Run,
) -> Result<Vec<Encounter>, Error> {
    for side in [Some(movers), others].into_iter().flatten() {
        let columns = side.curves.columns();
        if !columns.times || columns.dims != geometry.dims() {
            return Err(Error::Invalid("encounters need times, and positions of one geometry"));
        }
        if side.gaps.len() != side.curves.fixes() || side.owners.len() != side.curves.len() {
            return Err(Error::Invalid("each fix needs a flag, and each curve an owner"));
        }
    }
    if !(rules.radius > 0.0 && rules.radius.is_finite()) {
        return Err(Error::Invalid("the radius must be finite and above zero"));
    }
    let jobs = in_space!(geometry, space => search(&space, movers, others, &rules, run)?)?;
    Ok(assemble(jobs, &rules))
}

/// What each job of consecutive stretches finds, before encounters that span jobs are joined.
fn search<G: Space>(
    space: &G,
    movers: Movers,
    others: Option<Movers>,
    rules: &Rules,
    run: &mut Run,
) -> Result<Vec<Vec<Encounter>>, Error> {
    const CELLS_PER_FIX: f64 = 1000.0;
    const PILOTS: usize = 16;
    let own = stretch::cut_all(space, movers, rules, run)?;
    let theirs = others.map(|side| stretch::cut_all(space, side, rules, run)).transpose()?;
    let (sides, theirs) = ([movers, others.unwrap_or(movers)], theirs.as_ref().unwrap_or(&own));
    let mut leaves = vec![Leaf::default(); theirs.len()];
    run.fill(&mut leaves, 1024, 100.0 * theirs.len() as f64, |start, leaves, _| {
        for (leaf, number) in leaves.iter_mut().zip(start..) {
            *leaf = (stretch::bounds::<G>(theirs[number].of::<G>(&sides[1]), rules.radius), number);
        }
    })?;
    let search = Search {
        sides,
        stretches: [&own, theirs],
        tree: Tree::new(leaves, run)?,
        is_triangle: others.is_none(),
        reach: space.proxy_at_most(rules.radius),
        rules,
    };

    let jobs = own.len().div_ceil(STRETCHES_PER_JOB);
    let found = Mutex::new(vec![Vec::new(); jobs]);
    let (total, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let cells = CELLS_PER_FIX * (movers.curves.fixes() + sides[1].curves.fixes()) as f64;
    let mut work = |order: &[usize]| {
        run.share(order.len(), cells, |queue| {
            let mut latest = vec![usize::MAX; sides[1].curves.len()];
            while let Some(job) = queue.next().map(|turn| order[turn]) {
                let stretches =
                    job * STRETCHES_PER_JOB..own.len().min((job + 1) * STRETCHES_PER_JOB);
                let part = search.job::<G>(stretches, &mut latest, queue);
                if total.fetch_add(part.len(), Relaxed) + part.len() > rules.most {
                    queue.fail(Error::TooManyPairs(rules.most));
                }
                lock(&found)[job] = part;
                let before = done.fetch_add(1, Relaxed);
                queue.advance(1000 * (before + 1) / jobs - 1000 * before / jobs);
            }
        })
    };
    // A few jobs from all over go first, so that a hopeless search ends long before memory is full.
    let stride = jobs.div_ceil(PILOTS);
    let (pilots, mut rest): (Vec<_>, Vec<_>) = (0..jobs).partition(|job| job % stride == 0);
    work(&pilots)?;
    let luckiest = lock(&found).iter().map(Vec::len).max().unwrap_or(0);
    if (total.load(Relaxed) - luckiest).saturating_mul(stride) / 2 > rules.most {
        return Err(Error::TooManyPairs(rules.most));
    }
    // In order of time, so that one job after another reads the same part of the tree.
    let start = |job: &usize| own[job * STRETCHES_PER_JOB].of::<G>(&movers).times[0];
    rest.sort_by(|a, b| start(a).total_cmp(&start(b)));
    work(&rest)?;
    Ok(std::mem::take(&mut *lock(&found)))
}

struct Search<'a> {
    sides: [Movers<'a>; 2],
    stretches: [&'a [Stretch]; 2],
    /// Of the second side's stretches.
    tree: Tree,
    is_triangle: bool,
    /// The proxy of the radius.
    reach: f64,
    rules: &'a Rules,
}

impl Search<'_> {
    /// `latest` is room to note, for each curve of the second side, where its last encounter is.
    fn job<G: Space>(
        &self,
        job: Range<usize>,
        latest: &mut [usize],
        queue: &Queue,
    ) -> Vec<Encounter> {
        let (mut found, mut near) = (Vec::new(), Vec::new());
        let [own, theirs] = self.stretches;
        for &stretch in own[job.clone()].iter().take_while(|_| !queue.stop.raised()) {
            let bounds = stretch::bounds::<G>(stretch.of::<G>(&self.sides[0]), self.rules.radius);
            near.clear();
            self.tree.search(&bounds, &mut near);
            near.retain(|&other| !self.is_triangle || theirs[other].track > stretch.track);
            // Each pair's pieces must come in order of time.
            near.sort_unstable();
            for other in near.iter().map(|&other| theirs[other]) {
                self.compare::<G>([stretch, other], &mut latest[other.track], &mut found);
            }
        }
        // A short encounter may yet be joined to one of the job before or after.
        let neighbour = |number: usize, i: usize| {
            let stretch = own.get(number).filter(|stretch| stretch.track == i)?;
            Some(stretch.of::<G>(&self.sides[0]).times)
        };
        found.retain(|pair| {
            let before = || neighbour(job.start.checked_sub(1)?, pair.i)?.last();
            self.rules.lasts(pair)
                || before().is_some_and(|&end| self.rules.joins(end, pair.start))
                || neighbour(job.end, pair.i)
                    .is_some_and(|next| self.rules.joins(pair.end, next[0]))
        });
        found.sort_by_key(|pair| (pair.i, pair.j));
        found.shrink_to_fit();
        found
    }

    fn compare<G: Space>(
        &self,
        pair: [Stretch; 2],
        latest: &mut usize,
        found: &mut Vec<Encounter>,
    ) {
        let (i, j) = (pair[0].track, pair[1].track);
        let share_owner = self.sides[0].owners[i] == self.sides[1].owners[j];
        if share_owner && self.rules.owners_are_sure {
            return;
        }
        let curves = [pair[0].of::<G>(&self.sides[0]), pair[1].of::<G>(&self.sides[1])];
        for_each_piece::<G>(&curves, |piece| {
            if piece.stays_beyond::<G>(self.reach) || (share_owner && piece.coincides()) {
                return;
            }
            piece.within::<G>(self.reach, &mut |piece, start, end| {
                let goes_on = |last: &Encounter| {
                    (last.i, last.j) == (i, j) && self.rules.joins(last.end, start)
                };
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

/// Puts the jobs' finds in order, joins those that span jobs, and leaves out the short.
fn assemble(jobs: Vec<Vec<Encounter>>, rules: &Rules) -> Vec<Encounter> {
    let mut all = Vec::with_capacity(jobs.iter().map(Vec::len).sum());
    jobs.into_iter().for_each(|job| all.extend(job));
    all.chunk_by_mut(|a, b| a.i == b.i).for_each(|row| row.sort_by_key(|pair| pair.j));
    all.dedup_by(|next, last| {
        let joins = (last.i, last.j) == (next.i, next.j) && rules.joins(last.end, next.start);
        if joins {
            last.end = next.end;
            if next.closest.proxy < last.closest.proxy {
                last.closest = next.closest;
            }
        }
        joins
    });
    all.retain(|pair| rules.lasts(pair));
    all
}
