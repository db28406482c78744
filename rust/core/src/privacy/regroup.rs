//! Moving trips between groups, for the sake of the boxes that the groups will get.
//!
//! A measure knows nothing of the grid, and k-gather cares most for its worst group. This lowers the
//! mean over trips of the logarithm of their boxes' sides, by simulated annealing. Each pass puts the
//! groups in Z-order, on a grid that is shifted and stretched at random, and cuts them into markets.
//! Trips are traded only within a market, so each can have a thread.
//!
//! The draws are fixed and the arithmetic is basic, so the result is the same on every machine and
//! with any number of threads.

use super::Snapped;
use super::market::{Draws, Market, TRIES_PER_PASS, Terms};
use super::outline::Pricing;
use crate::Error;
use crate::threads::Run;

/// Changes tried for each trip: as many as the total allows, within these bounds.
const TRIES: std::ops::RangeInclusive<usize> = 64..=1024;
const TRIES_IN_ALL: usize = 4_000_000;
/// The most that a change may cost in the first pass, for each of `k` trips.
const FIRST_HEAT: f64 = 0.7;
/// A market has about this many groups or more, so that few of a trip's neighbours are outside it.
const GROUPS_PER_MARKET: usize = 40;
const CELLS_PER_TRY: f64 = 500.0;

/// New labels, under which every group still has `k` different people. Negative ones stay.
///
/// With a `window`, in slots, starts and ends that are further apart than that have a price too.
pub fn regroup(
    snapped: &Snapped,
    labels: &[i64],
    k: usize,
    window: Option<i64>,
    run: &mut Run,
) -> Result<Vec<i64>, Error> {
    let mut groups = snapped.groups(labels)?;
    if !(1..=labels.len()).contains(&k) {
        return Err(Error::Invalid("k must be from 1 to the number of trips"));
    }
    let (pricing, trips) = (Pricing::new(snapped, window), labels.len());
    let mut sketches = vec![Default::default(); trips];
    run.fill(&mut sketches, 256, 20.0 * snapped.visits() as f64, |start, sketches, _| {
        for (sketch, trip) in sketches.iter_mut().zip(&snapped.trips[start..]) {
            *sketch = pricing.sketch(trip);
        }
    })?;
    let total = |groups: &[Vec<usize>]| -> f64 {
        groups.iter().map(|members| pricing.cost(&sketches, members)).sum()
    };
    let (before, mut draws) = (total(&groups), Draws::default());
    let passes = (TRIES_IN_ALL / trips).clamp(*TRIES.start(), *TRIES.end()) / TRIES_PER_PASS;
    for pass in 1..=passes {
        let view = pricing.random_view(|limit| draws.below(limit));
        let heat = FIRST_HEAT * k as f64 * (passes - pass) as f64 / passes as f64;
        let terms = Terms { pricing: &pricing, k, heat };
        groups.sort_by_cached_key(|members| view.key(&sketches[members[0]]));
        let size = groups.len().div_ceil((groups.len() / GROUPS_PER_MARKET).max(1)).max(1);
        let mut markets = Vec::from_iter(groups.chunks(size).map(|it| (it.to_vec(), draws.fork())));

        let mut poll = |_| (run.poll)((trips * (pass - 1) / passes) as u64);
        // A pass may be over before its threads are first watched.
        poll(0).then_some(()).ok_or(Error::Stopped)?;
        let cells = CELLS_PER_TRY * (TRIES_PER_PASS * trips) as f64;
        let mut run = Run { level: run.level, threads: run.threads, poll: &mut poll };
        run.fill(&mut markets, 1, cells, |_, markets, stop| {
            for (groups, draws) in markets {
                let market = Market::new(terms, groups, &sketches, snapped.people, &view, *draws);
                *groups = market.trade(stop);
            }
        })?;
        groups = markets.into_iter().flat_map(|market| market.0).collect();
    }
    let mut labels = labels.to_vec();
    if total(&groups) < before {
        for (label, members) in (0..).zip(&groups) {
            members.iter().for_each(|&trip| labels[trip] = label);
        }
    }
    Ok(labels)
}
