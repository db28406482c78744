//! All curves within a radius of each query.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::collector::Goal;
use super::frontier::Rank;
use super::{Collector, Search};
use crate::Error;
use crate::threads::{Run, Stop, lock};

/// What it costs to move or sort a pair.
pub(super) const CELLS_PER_PAIR: f64 = 20.0;

/// What a radius search keeps of a curve that it finds: a [`Neighbour`], or only its number.
pub trait Match: Copy + Send {
    /// Whether the distance must be computed. If not, the search only decides.
    const MEASURED: bool;

    /// A match with curve number `index`.
    fn new(index: u32, distance: f64) -> Self;

    /// The number of the curve.
    fn index(self) -> u32;

    /// A match with another curve at the same distance.
    fn with_index(self, index: u32) -> Self;
}

/// The number of a curve, and its distance from the query.
pub type Neighbour = (u32, f64);

#[rustfmt::skip]
impl Match for Neighbour {
    const MEASURED: bool = true;

    fn new(index: u32, distance: f64) -> Self { (index, distance) }
    fn index(self) -> u32 { self.0 }
    fn with_index(self, index: u32) -> Self { (index, self.1) }
}

#[rustfmt::skip]
impl Match for u32 {
    const MEASURED: bool = false;

    fn new(index: u32, _: f64) -> Self { index }
    fn index(self) -> u32 { self }
    fn with_index(self, index: u32) -> Self { index }
}

/// For each query, the curves at most `radius` away in order of index, if there are at most `most`
/// in all. Without queries, each pair comes once, with the lower index as the query.
pub fn within<M: Match>(
    search: Search,
    radius: f64,
    most: usize,
    run: &mut Run,
) -> Result<Vec<Vec<M>>, Error> {
    let mut rows = unsorted::<M>(search, radius, most, run)?;
    let cells = CELLS_PER_PAIR * rows.iter().map(Vec::len).sum::<usize>() as f64;
    if search.queries.is_none() {
        let rows = Mutex::new(&mut rows);
        run.single(cells, |stop| file_under_lower(&mut lock(&rows), stop))?;
    }
    run.fill(&mut rows, 16, cells, |_, rows, _| {
        rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|found| found.index()));
    })?;
    Ok(rows)
}

/// As [`within`], but in no order, and without queries each pair is in the row of either curve.
pub(super) fn unsorted<M: Match>(
    search: Search,
    radius: f64,
    most: usize,
    run: &mut Run,
) -> Result<Vec<Vec<M>>, Error> {
    let limit = Rank::at_most(super::as_radius(radius)?);
    let rows = (0..search.queries().len()).map(|_| Mutex::default()).collect();
    let within = Within { limit, most, total: AtomicUsize::new(0), rows };
    search.answer(&within, run)?;
    Ok(within.rows.iter().map(|row| std::mem::take(&mut *lock(row))).collect())
}

/// Moves each pair to the row of its lower index.
fn file_under_lower<M: Match>(rows: &mut [Vec<M>], stop: &Stop) {
    for row in (0..rows.len()).take_while(|_| !stop.raised()) {
        let (lower, rest) = rows.split_at_mut(row);
        rest[0].retain(|found| {
            let other = lower.get_mut(found.index() as usize);
            other.map(|other| other.push(found.with_index(row as u32))).is_none()
        });
        if rest[0].capacity() > 2 * rest[0].len() + 64 {
            rest[0].shrink_to_fit();
        }
    }
}

struct Within<M> {
    limit: Rank,
    most: usize,
    total: AtomicUsize,
    rows: Vec<Mutex<Vec<M>>>,
}

impl<M: Match> Collector for Within<M> {
    const GOAL: Goal = if M::MEASURED { Goal::Within } else { Goal::Decide };

    #[inline(always)]
    fn limit(&self, _: usize) -> Rank {
        self.limit
    }

    fn keep(&self, query: usize, found: &[Rank]) -> Result<Rank, Error> {
        if self.total.fetch_add(found.len(), Relaxed) + found.len() > self.most {
            return Err(Error::TooManyPairs(self.most));
        }
        let matches = found.iter().map(|found| M::new(found.index as u32, found.distance()));
        lock(&self.rows[query]).extend(matches);
        Ok(self.limit)
    }

    fn forget(&self, query: usize) {
        self.total.fetch_sub(lock(&self.rows[query]).drain(..).len(), Relaxed);
    }
}
