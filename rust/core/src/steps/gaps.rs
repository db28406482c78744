//! How long a step may be before it is a gap.

use super::Log;
use super::log::runs;
use crate::Error;
use crate::threads::Run;

/// Ticks: ten minutes. No shorter step is a gap by default.
pub const LEAST_MAX_GAP: f64 = 600e6;
/// Nor is one of up to this many median steps.
const MEDIANS: f64 = 5.0;
/// The median of fewer steps than this may itself be a gap.
const FEW_STEPS: usize = 5;

/// The longest step of each track that is no gap by default. Steps of no duration do not count.
pub fn default_max_gaps(log: &Log, run: &mut Run) -> Result<Vec<f64>, Error> {
    const CELLS_PER_FIX: f64 = 5.0;
    let steps = |track: usize| {
        log.rows(track).skip(1).map(|row| log.elapsed(row - 1, row)).filter(|&step| step > 0.0)
    };
    let own = log.map_tracks(CELLS_PER_FIX, run, |track, _| {
        steps(track).nth(FEW_STEPS - 1).map(|_| max_gap(steps(track)))
    })?;
    let mut of_all = None;
    let mut shared = || *of_all.get_or_insert_with(|| max_gap((0..log.tracks()).flat_map(steps)));
    Ok(own.into_iter().map(|limit| limit.unwrap_or_else(&mut shared)).collect())
}

/// Whether the step that leads to each fix lasts more than `limit` ticks.
pub fn long_steps(log: &Log, limit: f64, run: &mut Run) -> Result<Vec<bool>, Error> {
    let mut flags = vec![false; log.fixes()];
    let lengths = (0..log.tracks()).map(|track| log.rows(track).len());
    let mut tracks = Vec::from_iter(runs(&mut flags, lengths));
    log.for_each_track(&mut tracks, log.fixes() as f64, run, |track, flags, _| {
        log.mark_long_steps(log.rows(track), limit, &mut flags[1..]);
    })?;
    Ok(flags)
}

fn max_gap(steps: impl Iterator<Item = f64> + Clone) -> f64 {
    // Most logs are dense, which a count shows without finding the median.
    let lead = steps.clone().map(|step| if MEDIANS * step > LEAST_MAX_GAP { 1 } else { -1 });
    if lead.sum::<i64>() < 0 {
        return LEAST_MAX_GAP;
    }
    let mut steps = Vec::from_iter(steps);
    let Some(last) = steps.len().checked_sub(1) else { return LEAST_MAX_GAP };
    let mut ranked = |rank| *steps.select_nth_unstable_by(rank, f64::total_cmp).1;
    LEAST_MAX_GAP.max(MEDIANS * ranked(last / 2).midpoint(ranked(last.div_ceil(2))))
}
