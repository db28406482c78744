//! All curves within a radius of each query.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::frontier::Rank;
use super::{Collector, Search};
use crate::Error;
use crate::threads::{Run, lock};

/// A curve that a radius search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The number of the indexed curve.
    pub index: usize,
    /// Its distance from the query.
    pub distance: f64,
}

/// For each query, the curves at most `radius` away in order of index, if there are at most `most`
/// in all. Without queries, each pair comes once, with the lower index as the query.
pub fn within(
    search: Search,
    radius: f64,
    most: usize,
    run: &mut Run,
) -> Result<Vec<Vec<Neighbour>>, Error> {
    const CELLS_PER_NEIGHBOUR: f64 = 20.0;
    if radius.is_nan() || radius < 0.0 {
        return Err(Error::Invalid("a search needs a radius of 0 or more"));
    }
    let rows = (0..search.queries().len()).map(|_| Mutex::default()).collect();
    let within = Within { limit: Rank::at_most(radius), most, total: AtomicUsize::new(0), rows };
    search.answer(&within, run)?;
    let mut rows = Vec::from_iter(within.rows.iter().map(|row| std::mem::take(&mut *lock(row))));
    run.fill(
        &mut rows,
        16,
        CELLS_PER_NEIGHBOUR * within.total.into_inner() as f64,
        |_, rows, _| {
            rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|neighbour| neighbour.index));
        },
    )?;
    Ok(rows)
}

struct Within {
    limit: Rank,
    most: usize,
    total: AtomicUsize,
    rows: Vec<Mutex<Vec<Neighbour>>>,
}

impl Collector for Within {
    const MUTUAL: bool = false;

    #[inline(always)]
    fn limit(&self, _: usize) -> Rank {
        self.limit
    }

    fn keep(&self, query: usize, found: Rank) -> Result<Rank, Error> {
        if self.total.fetch_add(1, Relaxed) >= self.most {
            return Err(Error::TooManyPairs(self.most));
        }
        lock(&self.rows[query]).push(Neighbour { index: found.index, distance: found.distance() });
        Ok(self.limit)
    }

    fn forget(&self, query: usize) {
        self.total.fetch_sub(lock(&self.rows[query]).drain(..).len(), Relaxed);
    }
}
