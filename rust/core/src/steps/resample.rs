//! Where tracks are at given times.
//!
//! Between two fixes an object moves at constant speed, unless the step is a gap, where it has no
//! position. Of fixes that share a time, the last counts. Times are ticks since the track began.

use std::ops::Range;

use super::Log;
use super::log::runs;
use crate::Error;
use crate::geometry::positions::store;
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
        const CELLS_PER_FIX: f64 = 1.0;
        self.log.map_tracks(CELLS_PER_FIX, run, |track, _| {
            let counts = self.stretches(track).map(|(_, _, numbers)| numbers.end - numbers.start);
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
            let (start, phase) = (log.rows(track).start, self.phases[track]);
            for (mut row, last, numbers) in self.stretches(track) {
                let time_after =
                    |row| if row < last { log.elapsed(start, row + 1) } else { f64::INFINITY };
                let (mut since, mut until) = (log.elapsed(start, row), time_after(row));
                let mut step = None;
                for (number, slot) in numbers.zip(&mut slots).take_while(|_| !stop.raised()) {
                    let time = phase + number as f64 * self.period;
                    while row < last && until <= time * (1.0 + ROUNDING) {
                        (row, since, until, step) = (row + 1, until, time_after(row + 1), None);
                    }
                    let time = if row < last && time > since { time } else { since };
                    (*slot.0, *slot.1) = (row as i64, time);
                    match points.next() {
                        Some(point) if time == since => store(log.position(row), point),
                        Some(point) => {
                            let next = last.min(row + 1);
                            let step = step.get_or_insert_with(|| log.step(row, next));
                            store(step.at((time - since) / (until - since)), point);
                        }
                        None => {}
                    }
                }
            }
        })
    }

    /// The first and last row of each stretch between gaps, and the numbers of its samples.
    fn stretches(&self, track: usize) -> impl Iterator<Item = (usize, usize, Range<i64>)> {
        let rows = self.log.rows(track);
        let (start, mut next) = (rows.start, rows.start);
        let periods = move |row| (self.log.elapsed(start, row) - self.phases[track]) / self.period;
        self.gaps[rows].chunk_by(|_, &is_gap| !is_gap).map(move |stretch| {
            let (first, last) = (next, next + stretch.len() - 1);
            next = last + 1;
            let from = (periods(first) * (1.0 - ROUNDING)).ceil().max(0.0);
            let to = (periods(last) * (1.0 + ROUNDING)).floor() + 1.0;
            (first, last, from as i64..to.max(from) as i64)
        })
    }
}
