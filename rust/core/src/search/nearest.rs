//! The k nearest curves of each query.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::collector::Goal;
use super::frontier::Rank;
use super::{Collector, Search};
use crate::Error;
use crate::threads::{Run, lock};

/// So few can be looked through one by one.
const FEW_NEIGHBOURS: usize = 128;

/// Writes the `k` nearest curves of each query to its row of `indices` and `distances`, nearest
/// first and ties by index. Where there are fewer at a finite distance of at most `radius`, writes -1 and infinity.
pub fn knn(
    search: Search,
    k: usize,
    radius: f64,
    indices: &mut [i64],
    distances: &mut [f64],
    run: &mut Run,
) -> Result<(), Error> {
    const CELLS_PER_NEIGHBOUR: f64 = 50.0;
    let (queries, neighbours) = (search.queries().len(), indices.len());
    if k == 0 || Some(neighbours) != queries.checked_mul(k) || distances.len() != neighbours {
        return Err(Error::Invalid("the outputs need k > 0 cells per query"));
    }
    let limit = Rank::at_most(super::as_radius(radius)?.min(f64::MAX));
    let (cells, per_job) = (CELLS_PER_NEIGHBOUR * neighbours as f64, (1 << 14) / k + 1);
    let rows = indices.chunks_mut(k).zip(distances.chunks_mut(k));
    let mut heaps: Vec<_> =
        rows.map(|(indices, distances)| Mutex::new(Heap { indices, distances })).collect();
    run.fill(&mut heaps, per_job, cells, |_, heaps, _| {
        heaps.iter().for_each(|heap| lock(heap).clear())
    })?;
    let limits = (0..queries).map(|_| AtomicU64::new(limit.distance().to_bits())).collect();
    let mut nearest = Nearest {
        heaps,
        limit,
        limits,
        passes_on: search.queries.is_none() && k <= FEW_NEIGHBOURS,
    };
    search.answer(&nearest, run)?;
    run.fill(&mut nearest.heaps, per_job, cells, |_, heaps, _| {
        heaps.iter().for_each(|heap| lock(heap).sort())
    })
}

struct Nearest<'a> {
    heaps: Vec<Mutex<Heap<'a>>>,
    /// That of a query whose heap is not full.
    limit: Rank,
    /// The bits of each heap's worst finite distance, to be read without its lock.
    limits: Vec<AtomicU64>,
    /// Whether a distance is also given to the pair's other curve, which then need not measure it.
    passes_on: bool,
}

impl Nearest<'_> {
    /// Returns the query's limit from then on.
    fn offer(&self, query: usize, found: &[Rank]) -> Rank {
        let mut heap = lock(&self.heaps[query]);
        for &found in found {
            if found < heap.get(0) && !(self.passes_on && heap.holds(found.index)) {
                heap.replace_worst(found, usize::MAX);
            }
        }
        let limit = heap.get(0).min(self.limit);
        self.limits[query].store(limit.distance().to_bits(), Relaxed);
        limit
    }
}

impl Collector for Nearest<'_> {
    const GOAL: Goal = Goal::Nearest;

    #[inline(always)]
    fn limit(&self, query: usize) -> Rank {
        Rank::at_most(f64::from_bits(self.limits[query].load(Relaxed)))
    }

    fn keep(&self, query: usize, found: &[Rank]) -> Result<Rank, Error> {
        Ok(self.offer(query, found))
    }

    fn vacancies(&self, query: usize) -> usize {
        lock(&self.heaps[query]).indices.iter().filter(|&&index| index < 0).count()
    }

    fn holds(&self, query: usize, index: usize) -> bool {
        self.passes_on && lock(&self.heaps[query]).holds(index)
    }

    fn pass_on(&self, query: usize, found: Rank) {
        if self.passes_on && found <= self.limit(query) {
            self.offer(query, &[found]);
        }
    }

    fn forget(&self, query: usize) {
        lock(&self.heaps[query]).clear();
        self.limits[query].store(self.limit.distance().to_bits(), Relaxed);
    }
}

/// A binary heap with the worst on top. It lives in the output, so as to need no memory besides.
struct Heap<'a> {
    indices: &'a mut [i64],
    distances: &'a mut [f64],
}

impl Heap<'_> {
    /// Fills it with missing neighbours, which rank last.
    fn clear(&mut self) {
        self.indices.fill(-1);
        self.distances.fill(f64::INFINITY);
    }

    fn holds(&self, index: usize) -> bool {
        self.indices.contains(&(index as i64))
    }

    fn get(&self, slot: usize) -> Rank {
        Rank::new(self.distances[slot], self.indices[slot] as usize)
    }

    fn set(&mut self, slot: usize, rank: Rank) {
        (self.distances[slot], self.indices[slot]) = (rank.distance(), rank.index as i64);
    }

    /// Only the slots before `end` count as the heap.
    fn replace_worst(&mut self, rank: Rank, end: usize) {
        let (mut slot, end) = (0, end.min(self.indices.len()));
        while let Some(child) =
            (2 * slot + 1..end.min(2 * slot + 3)).max_by_key(|&child| self.get(child))
            && self.get(child) > rank
        {
            self.set(slot, self.get(child));
            slot = child;
        }
        self.set(slot, rank);
    }

    fn sort(&mut self) {
        for end in (1..self.indices.len()).rev() {
            let worst = self.get(0);
            self.replace_worst(self.get(end), end);
            self.set(end, worst);
        }
    }
}
