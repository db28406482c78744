//! Every interval in which two movers are within a radius.

use super::approach::Closest;
use super::search::search;
use crate::Error;
use crate::curves::Curves;
use crate::geometry::motion::{given, surfaced};
use crate::geometry::positions::Position;
use crate::geometry::{Geometry, Space, in_space};
use crate::threads::Run;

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
    pub(super) fn joins(&self, end: f64, start: f64) -> bool {
        start - end <= ROUNDING || start - end < self.max_break - ROUNDING / 2.0
    }

    pub(super) fn lasts(&self, encounter: &Encounter) -> bool {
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
    pub(super) closest: Closest,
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
