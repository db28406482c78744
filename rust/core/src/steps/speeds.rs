//! How far and how fast each step goes.

use super::Log;
use super::log::runs;
use crate::Error;
use crate::threads::Run;

const CELLS_PER_FIX: f64 = 30.0;

/// The row that each step of a track leads to, its length, and its speed if it takes any time.
fn steps<'a>(log: &'a Log, track: usize) -> impl Iterator<Item = (usize, f64, Option<f64>)> + 'a {
    log.rows(track).skip(1).map(|row| {
        let length = log.geometry().distance(log.position(row - 1), log.position(row));
        let ticks = log.elapsed(row - 1, row);
        (row, length, (ticks > 0.0).then(|| length * 1e6 / ticks))
    })
}

/// Writes the speed, per second, of the step that leads to each fix.
///
/// Fixes that share a time have the speed of the first of them. Those at a track's start take the
/// next speed, which is NaN if no time ever passes.
pub fn speeds(log: &Log, speeds: &mut [f64], run: &mut Run) -> Result<(), Error> {
    log.check_sizes(&[speeds.len()], &[])?;
    let lengths = (0..log.tracks()).map(|track| log.rows(track).len());
    let (mut tracks, cells) =
        (Vec::from_iter(runs(speeds, lengths)), CELLS_PER_FIX * log.fixes() as f64);
    log.for_each_track(&mut tracks, cells, run, |track, speeds, _| {
        speeds[0] = f64::NAN;
        for (fix, (_, _, speed)) in (1..).zip(steps(log, track)) {
            speeds[fix] = speed.unwrap_or(speeds[fix - 1]);
        }
        if let Some(first) = speeds.iter().position(|speed| !speed.is_nan()) {
            let speed = speeds[first];
            speeds[..first].fill(speed);
        }
    })
}

/// The distance that each track covers outside its `gaps`, and the highest of its [`speeds`].
pub fn travel(log: &Log, gaps: &[bool], run: &mut Run) -> Result<Vec<[f64; 2]>, Error> {
    log.check_sizes(&[gaps.len()], &[])?;
    log.map_tracks(CELLS_PER_FIX, run, |track, _| {
        steps(log, track).fold([0.0, f64::NAN], |[distance, fastest], (row, length, speed)| {
            [distance + if gaps[row] { 0.0 } else { length }, fastest.max(speed.unwrap_or(fastest))]
        })
    })
}
