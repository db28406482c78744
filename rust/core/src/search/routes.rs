//! Groups that do not chain: each is a curve and those within a radius of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Search;
use super::radius::{CELLS_PER_PAIR, unsorted};
use crate::Error;
use crate::threads::{Run, Stop};

/// Curves in groups.
pub struct Routes {
    /// The group of each curve, or -1.
    pub labels: Vec<i64>,
    /// The curve at the centre of each group. Larger groups come first.
    pub centres: Vec<i64>,
}

/// Groups the indexed curves, if at most `most` pairs are within `radius`.
///
/// The free curve with the most free curves within the radius, or the first of those in a tie,
/// takes them. That repeats while it would have `min_size`, itself included.
pub fn routes(
    search: Search,
    radius: f64,
    min_size: usize,
    most: usize,
    run: &mut Run,
) -> Result<Routes, Error> {
    // Curves that are infinitely far apart share no route at any radius.
    let radius = super::as_radius(radius)?.min(f64::MAX);
    let pairs = unsorted::<u32>(Search { queries: None, ..search }, radius, most, run)?;
    let cells = CELLS_PER_PAIR * pairs.iter().map(|row| row.len() + 1).sum::<usize>() as f64;
    run.single(cells, |stop| cover(&pairs, &reversed(&pairs, stop), min_size, stop))
}

/// Each pair in the row of its other curve.
fn reversed(pairs: &[Vec<u32>], stop: &Stop) -> Vec<Vec<u32>> {
    let mut lengths = vec![0; pairs.len()];
    pairs.iter().flatten().for_each(|&other| lengths[other as usize] += 1);
    let mut rows = Vec::from_iter(lengths.into_iter().map(Vec::with_capacity));
    for (row, curve) in pairs.iter().zip(0..).take_while(|_| !stop.raised()) {
        row.iter().for_each(|&other| rows[other as usize].push(curve));
    }
    rows
}

fn cover(pairs: &[Vec<u32>], reversed: &[Vec<u32>], min_size: usize, stop: &Stop) -> Routes {
    let near = |curve: usize| pairs[curve].iter().chain(&reversed[curve]).map(|&at| at as usize);
    let mut sizes = Vec::from_iter(pairs.iter().zip(reversed).map(|(a, b)| 1 + a.len() + b.len()));
    let mut routes = Routes { labels: vec![-1; pairs.len()], centres: Vec::new() };
    // Sizes only fall, so an entry needs bringing up to date only when it comes to the top.
    let mut largest: BinaryHeap<_> = sizes.iter().copied().zip((0..).map(Reverse)).collect();
    while let Some((size, Reverse(centre))) = largest.pop()
        && size >= min_size
        && !stop.raised()
    {
        if routes.labels[centre] >= 0 {
            continue;
        } else if size > sizes[centre] {
            largest.push((sizes[centre], Reverse(centre)));
            continue;
        }
        for member in near(centre).chain([centre]).take_while(|_| !stop.raised()) {
            if routes.labels[member] < 0 {
                routes.labels[member] = routes.centres.len() as i64;
                near(member).for_each(|other| sizes[other] -= 1);
            }
        }
        routes.centres.push(centre as i64);
    }
    routes
}
