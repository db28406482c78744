//! What a search keeps: the k nearest, or all within a radius.

use std::collections::BinaryHeap;
use std::sync::{Mutex, PoisonError};

use super::Search;
use super::frontier::{Rank, Wanted};
use crate::Error;
use crate::threads::Run;

/// A curve that a radius search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The number of the indexed curve.
    pub index: usize,
    /// Its distance from the query.
    pub distance: f64,
}

/// Writes the `k` nearest curves of each query to its row of `indices` and `distances`, nearest
/// first and ties by index. Where there are fewer at a finite distance, writes -1 and infinity.
pub fn knn(
    search: Search,
    k: usize,
    indices: &mut [i64],
    distances: &mut [f64],
    run: &mut Run,
) -> Result<(), Error> {
    let cells = search.queries().len().checked_mul(k);
    if k == 0 || Some(indices.len()) != cells || Some(distances.len()) != cells {
        return Err(Error::Invalid("the outputs need k > 0 cells per query"));
    }
    let out = Mutex::new((indices, distances));
    search.for_each_query(run, |query, searcher| {
        let any_finite = Rank::at_most(f64::MAX);
        let mut nearest = BinaryHeap::with_capacity(k.min(search.curves.len()) + 1);
        let wanted = Wanted { first: 0, except: search.queries.is_none().then_some(query) };
        searcher.run(query, wanted, any_finite, |found| {
            nearest.push(found);
            if nearest.len() > k {
                nearest.pop();
            }
            nearest.peek().copied().filter(|_| nearest.len() == k).unwrap_or(any_finite)
        });
        let found =
            nearest.into_sorted_vec().into_iter().map(|rank| (rank.index as i64, rank.distance()));
        let (indices, distances) = &mut *out.lock().unwrap_or_else(PoisonError::into_inner);
        for (cell, neighbour) in
            (query * k..(query + 1) * k).zip(found.chain(std::iter::repeat((-1, f64::INFINITY))))
        {
            (indices[cell], distances[cell]) = neighbour;
        }
    })
}

/// For each query, the curves at most `radius` away in order of index, if there are at most `most`
/// in all. Without queries, each pair comes once, with the lower index as the query.
pub fn within(
    search: Search,
    radius: f64,
    most: usize,
    run: &mut Run,
) -> Result<Vec<Vec<Neighbour>>, Error> {
    let queries = search.queries().len();
    if radius.is_nan() || radius < 0.0 {
        return Err(Error::Invalid("a search needs a radius of 0 or more"));
    }
    let rows = Mutex::new((vec![Vec::new(); queries], 0_usize));
    search.for_each_query(run, |query, searcher| {
        let (limit, mut row) = (Rank::at_most(radius), Vec::new());
        let wanted =
            Wanted { first: if search.queries.is_none() { query + 1 } else { 0 }, except: None };
        searcher.run(query, wanted, limit, |found| {
            row.push(Neighbour { index: found.index, distance: found.distance() });
            limit
        });
        row.sort_unstable_by_key(|neighbour| neighbour.index);
        row.shrink_to_fit();
        let (rows, total) = &mut *rows.lock().unwrap_or_else(PoisonError::into_inner);
        *total += row.len();
        rows[query] = row;
        if *total > most {
            searcher.queue.fail(Error::TooManyPairs(most));
        }
    })?;
    Ok(rows.into_inner().unwrap_or_else(PoisonError::into_inner).0)
}
