//! A user's own distances between places, such as travel times.

use std::sync::{Arc, Mutex};

use super::{MARGIN, Space};
use crate::Error;
use crate::geometry::LARGEST_COORDINATE;
use crate::simd::{Double, Real, vectorize};
use crate::threads::{Run, lock};

/// A symmetric table of distances. A point is a row number.
#[derive(Clone)]
pub struct Table {
    size: usize,
    distances: Arc<[f64]>,
}

impl Table {
    /// A table from its rows, end to end.
    pub fn new(distances: &[f64]) -> Result<Self, Error> {
        let size = distances.len().isqrt();
        let usable = distances.iter().all(|distance| (0.0..=LARGEST_COORDINATE).contains(distance));
        let table = (usable && size * size == distances.len())
            .then(|| Self { size, distances: distances.into() });
        table.ok_or(Error::Invalid("a table must be square, finite and not negative"))
    }

    /// The first two places, if any, that are nearer by way of a third than the table says.
    pub fn shortcut(&self, run: &mut Run) -> Result<Option<(usize, usize)>, Error> {
        /// Rows that stay in the cache while the others pass by.
        const BAND: usize = 8;
        let (found, level) = (Mutex::new(Vec::new()), run.level);
        let row = |place: usize| &self.distances[place * self.size..][..self.size];
        run.share(self.size.div_ceil(BAND), (self.size as f64).powi(3), |queue| {
            while let Some(band) = queue.next() {
                let pairs = (band * BAND..self.size)
                    .flat_map(|to| (band * BAND..to).take(BAND).map(move |from| (from, to)));
                let is_short = |&(from, to): &(usize, usize)| {
                    vectorize!(level, zero => least_sum(zero, row(from), row(to)))
                        < row(from)[to] * (1.0 - MARGIN)
                };
                let first = pairs.take_while(|_| !queue.stop.raised()).find(is_short);
                let mut found = lock(&found);
                found.extend(first);
                if !found.is_empty() {
                    return;
                }
            }
        })?;
        Ok(lock(&found).iter().copied().min())
    }
}

#[inline(always)]
fn least_sum<V: Double>(zero: V, first: &[f64], second: &[f64]) -> f64 {
    let (first, second) = (first.chunks_exact(V::LANES), second.chunks_exact(V::LANES));
    let rest = first.remainder().iter().zip(second.remainder());
    let mut least = zero.splat(f64::INFINITY);
    for (first, second) in first.zip(second) {
        least = least.lesser(zero.load(first) + zero.load(second));
    }
    rest.fold(least.least(), |least, (first, second)| least.lesser(first + second))
}

impl Space for Table {
    const DIMS: usize = 1;

    #[inline(always)]
    fn proxy<V: Real>(&self, a: &[V], b: &[V]) -> V {
        let cell = a[0] * self.size as f64 + b[0];
        cell.gather(
            #[inline(always)]
            |lane| *self.distances.get(cell.lane(lane) as usize).unwrap_or(&0.0),
        )
    }

    #[inline(always)]
    fn distance_of<V: Real>(&self, proxy: V) -> V {
        proxy
    }

    fn proxy_above(&self, distance: f64) -> f64 {
        distance
    }
}
