//! Where tracks are at given times.
//!
//! Between two fixes an object moves at constant speed, unless the step is a gap, where it has no
//! position. Of fixes that share a time, the last counts. Times are ticks since the track began.

use std::ops::Range;

use super::Log;
use super::log::runs;
use crate::Error;
use crate::threads::Run;

/// A fix that is within this relative error of a sample is at it, as with a period of a third.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// The last fix of each track up to its own moment, and the fraction of the next step that has
/// passed by then. The fraction is NaN if the track has no position.
pub fn locate(
    log: &Log,
    gaps: &[bool],
    moments: &[f64],
    run: &mut Run,
) -> Result<(Vec<i64>, Vec<f64>), Error> {
    log.check_sizes(&[gaps.len()], &[moments.len()])?;
    let located = log.map_tracks(1.0, run, |track, _| {
        let moment = moments[track];
        let (rows, next) = (log.rows(track), log.search(track, |time| time <= moment));
        let row = next.max(rows.start + 1) - 1;
        let since = moment - log.elapsed(rows.start, row);
        let fraction = match since {
            0.0 => 0.0,
            _ if since > 0.0 && next < rows.end && !gaps[next] => since / log.elapsed(row, next),
            _ => f64::NAN,
        };
        (row as i64, fraction)
    })?;
    Ok(located.into_iter().unzip())
}

/// Samples at a constant rate.
pub struct Sampler<'a> {
    log: Log<'a>,
    gaps: &'a [bool],
    phases: &'a [f64],
    period: f64,
}

/// Room for the samples of all tracks, one track after another.
pub struct Samples<'a> {
    /// The last fix seen.
    pub rows: &'a mut [i64],
    /// Ticks since the track began.
    pub times: &'a mut [f64],
    /// The positions, or nothing if they are not wanted.
    pub points: &'a mut [f64],
}

impl<'a> Sampler<'a> {
    /// Sample `n` of track `k` is at `phases[k] + n * period`, unless that is in a gap.
    pub fn new(
        log: Log<'a>,
        gaps: &'a [bool],
        phases: &'a [f64],
        period: f64,
    ) -> Result<Self, Error> {
        log.check_sizes(&[gaps.len()], &[phases.len()])?;
        Ok(Self { log, gaps, phases, period })
    }

    /// The number of samples of each track.
    pub fn counts(&self, run: &mut Run) -> Result<Vec<i64>, Error> {
        const CELLS_PER_FIX: f64 = 5.0;
        self.log.map_tracks(CELLS_PER_FIX, run, |track, _| {
            let counts = self.shares(track).map(|(_, _, numbers)| numbers.end - numbers.start);
            counts.fold(0, i64::saturating_add)
        })
    }

    /// Writes the samples, of which there are `counts`.
    pub fn fill(&self, counts: &[i64], samples: Samples, run: &mut Run) -> Result<(), Error> {
        const CELLS_PER_SAMPLE: f64 = 50.0;
        let log = &self.log;
        log.check_sizes(&[], &[counts.len()])?;
        let dims = if samples.points.is_empty() { 0 } else { log.dims() };
        let cells = CELLS_PER_SAMPLE * log.fixes().max(samples.rows.len()) as f64;
        let sizes =
            |width: usize| counts.iter().map(move |&count| width.saturating_mul(count as usize));
        let columns = runs(samples.rows, sizes(1)).zip(runs(samples.times, sizes(1)));
        let mut tracks = Vec::from_iter(columns.zip(runs(samples.points, sizes(dims))));
        log.for_each_track(&mut tracks, cells, run, |track, ((rows, times), points), stop| {
            let mut slots = rows.iter_mut().zip(times.iter_mut());
            let mut points = points.chunks_exact_mut(dims.max(1));
            let first = log.rows(track).start;
            for (row, next, numbers) in self.shares(track).filter(|share| !share.2.is_empty()) {
                let (since, duration) = (log.elapsed(first, row), log.elapsed(row, next));
                let step = log.step(row, next);
                for (number, slot) in numbers.zip(&mut slots).take_while(|_| !stop.raised()) {
                    let time = self.phases[track] + number as f64 * self.period;
                    let moved = duration > 0.0 && time > since;
                    (*slot.0, *slot.1) = (row as i64, if moved { time } else { since });
                    if let Some(point) = points.next() {
                        let fraction = if moved { (time - since) / duration } else { 0.0 };
                        point.iter_mut().zip(step.at(fraction)).for_each(|(to, from)| *to = from);
                    }
                }
            }
        })
    }

    /// Each fix, the fix that it moves on to (itself, before a gap or the end), and the numbers of
    /// the samples for which it is the last one seen.
    fn shares(&self, track: usize) -> impl Iterator<Item = (usize, usize, Range<i64>)> {
        let (rows, rate) = (self.log.rows(track), self.period.recip());
        let periods = move |row| (self.log.elapsed(rows.start, row) - self.phases[track]) * rate;
        let mut from = 0;
        self.log.rows(track).map(move |row| {
            let moves_on = row + 1 < rows.end && !self.gaps[row + 1];
            let upcoming = count_below(periods((row + 1).min(rows.end - 1)) * (1.0 - ROUNDING));
            let to = if moves_on {
                upcoming
            } else {
                count_below((periods(row) * (1.0 + ROUNDING)).next_up())
            };
            let start = std::mem::replace(&mut from, upcoming);
            (row, row + usize::from(moves_on), start..to)
        })
    }
}

/// How many of 0, 1, 2 and so on are below `limit`. `ceil` is a slow call on older processors.
#[inline(always)]
fn count_below(limit: f64) -> i64 {
    let whole = (limit as i64).max(0);
    whole.saturating_add(i64::from((whole as f64) < limit))
}
