//! Choosing what to publish. Nothing here sees a position or a time, only cells and slots.

mod crowds;
mod market;
mod outline;
mod regroup;
mod route;

pub use crowds::crowded_squares;
pub use regroup::regroup;
pub use route::{Step, routes};

use crate::Error;
use crate::geometry::grid::{Axis, Grid, Square};

/// A column, a row and a slot.
pub type Visit = [i64; 3];

/// No index of a cell or slot is larger, so that no sum or shift of them overflows.
const LARGEST_INDEX: u64 = 1 << 50;

/// Trips that have been snapped to a grid and to slots.
pub struct Snapped<'a> {
    grid: &'a Grid,
    trips: Vec<&'a [Visit]>,
    people: &'a [i64],
    columns: Axis,
    slots: Axis,
}

impl<'a> Snapped<'a> {
    /// Trip `i` is `visits[offsets[i]..offsets[i + 1]]`, made by `people[i]`, who are numbered from
    /// 0. If time wraps, `day` is its period in slots.
    pub fn new(
        grid: &'a Grid,
        visits: &'a [Visit],
        offsets: &[i64],
        people: &'a [i64],
        day: Option<i64>,
    ) -> Result<Self, Error> {
        check_indices(visits.as_flattened())?;
        check_indices(day.as_slice())?;
        let trip = |ends: &[i64]| visits.get(ends[0] as usize..ends[1] as usize);
        let trips: Vec<_> = offsets
            .windows(2)
            .map(|ends| trip(ends).filter(|trip| !trip.is_empty()))
            .collect::<Option<_>>()
            .ok_or(Error::Invalid("each trip needs a visit"))?;
        if people.len() != trips.len() || people.iter().any(|&one| one as usize >= people.len()) {
            return Err(Error::Invalid("each trip needs a person"));
        }
        Ok(Self { grid, trips, people, columns: grid.columns(), slots: Axis { period: day } })
    }

    /// The trips of each group, from a label for each trip that is negative if it is in none.
    fn groups(&self, labels: &[i64]) -> Result<Vec<Vec<usize>>, Error> {
        if labels.len() != self.trips.len() {
            return Err(Error::Invalid("each trip needs a label"));
        }
        let mut trips = Vec::from_iter((0..labels.len()).filter(|&trip| labels[trip] >= 0));
        trips.sort_by_key(|&trip| labels[trip]);
        Ok(trips.chunk_by(|&a, &b| labels[a] == labels[b]).map(Vec::from).collect())
    }

    fn visits(&self) -> usize {
        self.trips.iter().map(|trip| trip.len()).sum()
    }

    /// The length of a step, in cells.
    fn distance(&self, from: Visit, to: Visit) -> f64 {
        self.squared_distance(from, to).sqrt()
    }

    #[inline]
    fn squared_distance(&self, from: Visit, to: Visit) -> f64 {
        let across =
            (self.columns.near(from[0], to[0]) - from[0]) >> self.grid.widening_at(from[1]);
        (across as f64).powi(2) + ((to[1] - from[1]) as f64).powi(2)
    }

    /// The numbers of `count` visits that are evenly spaced along a trip, from its first to its last.
    fn evenly_along(&self, trip: &[Visit], count: usize) -> Vec<usize> {
        let mut covered = vec![0.0];
        for step in trip.windows(2) {
            // A stay counts for a little, so that a trip which never moves is spread over its time.
            covered.push(covered[covered.len() - 1] + self.distance(step[0], step[1]).max(0.01));
        }
        let last = trip.len() - 1;
        let nearest = |step: usize| {
            let wanted = covered[last] * step as f64 / (count - 1) as f64;
            let after = covered.partition_point(|&length| length < wanted).min(last);
            after - usize::from(after > 0 && wanted - covered[after - 1] < covered[after] - wanted)
        };
        (0..count - 1).map(nearest).chain([last]).collect()
    }
}

/// The middle of the cell of each visit.
pub fn middles(grid: &Grid, visits: &[Visit]) -> Result<Vec<[f64; 2]>, Error> {
    check_indices(visits.as_flattened())?;
    let middle =
        |&[column, row, _]: &Visit| grid.middle(Square { corner: [column, row], level: 0 });
    Ok(visits.iter().map(middle).collect())
}

fn check_indices(indices: &[i64]) -> Result<(), Error> {
    (indices.iter().all(|index| index.unsigned_abs() <= LARGEST_INDEX))
        .then_some(())
        .ok_or(Error::Invalid("a cell or slot is too far from the origin"))
}

/// The least and greatest column, row and slot of some visits.
#[derive(Clone, Copy)]
struct Extent {
    low: Visit,
    high: Visit,
}

impl Extent {
    fn of(visit: Visit) -> Self {
        Self { low: visit, high: visit }
    }

    /// Takes in a visit, the short way round the globe. That is right for all that fit in half of
    /// it, and any others need a square that goes all the way round.
    #[inline]
    fn add(&mut self, [column, row, slot]: Visit, columns: Axis) {
        let visit = [columns.near(self.low[0], column), row, slot];
        for (axis, &value) in visit.iter().enumerate() {
            self.low[axis] = self.low[axis].min(value);
            self.high[axis] = self.high[axis].max(value);
        }
    }

    fn middle(&self) -> Visit {
        [0, 1, 2].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    #[inline]
    fn square(&self, grid: &Grid) -> Square {
        grid.around([self.low[0], self.low[1]], [self.high[0], self.high[1]])
    }
}
