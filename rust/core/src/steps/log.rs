//! A collection's own columns, borrowed.

use std::ops::Range;

use crate::Error;
use crate::geometry::Geometry;
use crate::geometry::positions::{Position, Step, padded};
use crate::threads::{Run, Stop};

/// Tracks differ in length, so each thread takes many jobs.
const JOBS: usize = 256;

/// Times in millionths of their unit.
#[derive(Clone, Copy)]
pub enum Ticks<'a> {
    /// Instants, which a float would round at far dates.
    Whole(&'a [i64]),
    /// Plain seconds; see [`to_ticks`].
    Real(&'a [f64]),
}

/// Microseconds, whole wherever the seconds are within rounding of six decimals.
///
/// Whole numbers add exactly, so that 0.7 s and 0.8 s are within a window of 0.1 s.
pub fn to_ticks(seconds: f64) -> f64 {
    let ticks = seconds * 1e6;
    let whole = ticks.round_ties_even();
    if (ticks - whole).abs() <= 1e-15 * whole.abs() { whole } else { ticks }
}

/// Tracks as they are stored: track `k` owns rows `offsets[k]..offsets[k + 1]`, at least one.
///
/// Only the sizes are checked. Values that are not finite or times out of order give nonsense, but
/// no panic.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    offsets: &'a [i64],
    geometry: Geometry,
    dims: usize,
    points: &'a [f64],
    ticks: Option<Ticks<'a>>,
}

impl<'a> Log<'a> {
    /// On the sphere, `points` holds longitudes and latitudes in degrees.
    pub fn new(
        offsets: &'a [i64],
        points: Option<(Geometry, &'a [f64])>,
        ticks: Option<Ticks<'a>>,
    ) -> Result<Self, Error> {
        if offsets.first() != Some(&0) || !offsets.is_sorted_by(|a, b| a < b) {
            return Err(Error::Invalid("offsets must rise from 0"));
        }
        let dims = points.map_or(0, |(geometry, _)| geometry.given_dims());
        let (geometry, points) = points.unwrap_or((Geometry::Plane, &[]));
        let log = Self { offsets, geometry, dims, points, ticks };
        let times = ticks.map_or(log.fixes(), |ticks| match ticks {
            Ticks::Whole(ticks) => ticks.len(),
            Ticks::Real(ticks) => ticks.len(),
        });
        if times != log.fixes() || Some(points.len()) != times.checked_mul(dims) {
            return Err(Error::Invalid("each fix needs one position and one time"));
        }
        if dims == 0 && ticks.is_none() {
            return Err(Error::Invalid("fixes need positions or times"));
        }
        Ok(log)
    }

    /// The number of tracks.
    pub fn tracks(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of fixes in all tracks together.
    pub fn fixes(&self) -> usize {
        self.offsets[self.tracks()] as usize
    }

    /// Coordinates per fix; none if there are only places.
    pub fn dims(&self) -> usize {
        self.dims
    }

    /// What the positions are.
    #[inline]
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// The rows of one track.
    #[inline]
    pub fn rows(&self, track: usize) -> Range<usize> {
        self.offsets[track] as usize..self.offsets[track + 1] as usize
    }

    /// The position of one fix.
    #[inline(always)]
    pub fn position(&self, row: usize) -> Position {
        padded(&self.points[row * self.dims..][..self.dims])
    }

    /// The positions of some fixes, one after another.
    #[inline(always)]
    pub(crate) fn coordinates(&self, rows: Range<usize>) -> &[f64] {
        &self.points[rows.start * self.dims..rows.end * self.dims]
    }

    /// The ticks from one fix to another; zero if there are no times.
    #[inline(always)]
    pub fn elapsed(&self, from: usize, to: usize) -> f64 {
        match self.ticks {
            Some(Ticks::Whole(ticks)) => ticks[to].wrapping_sub(ticks[from]) as f64,
            Some(Ticks::Real(ticks)) => ticks[to] - ticks[from],
            None => 0.0,
        }
    }

    /// Flags each step between `rows` that lasts more than `limit` ticks, in a loop that vectorises.
    pub(super) fn mark_long_steps(&self, rows: Range<usize>, limit: f64, flags: &mut [bool]) {
        fn mark<T: Copy>(ticks: &[T], flags: &mut [bool], is_long: impl Fn(T, T) -> bool) {
            let steps = ticks.iter().zip(&ticks[1..]);
            flags.iter_mut().zip(steps).for_each(|(flag, (&from, &to))| *flag = is_long(from, to));
        }
        match self.ticks {
            Some(Ticks::Whole(ticks)) => mark(&ticks[rows], flags, |from, to| {
                (limit as i64).wrapping_sub(to.wrapping_sub(from)) < 0
            }),
            Some(Ticks::Real(ticks)) => mark(&ticks[rows], flags, |from, to| to - from > limit),
            None => {}
        }
    }

    /// The way from one fix to another.
    #[inline(always)]
    pub(crate) fn step(&self, from: usize, to: usize) -> Step {
        Step::new(self.geometry, self.position(from), self.position(to))
    }

    /// The first row of a track that is not `early`, going by the ticks since the track began.
    pub(crate) fn search(&self, track: usize, early: impl Fn(f64) -> bool) -> usize {
        let Range { start, end } = self.rows(track);
        let (mut low, mut high) = (start, end);
        while low < high {
            let middle = low.midpoint(high);
            if early(self.elapsed(start, middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// Refuses arguments that do not have a value for each fix, or for each track.
    pub(crate) fn check_sizes(&self, per_fix: &[usize], per_track: &[usize]) -> Result<(), Error> {
        let fit = per_fix.iter().all(|&len| len == self.fixes())
            && per_track.iter().all(|&len| len == self.tracks());
        if fit { Ok(()) } else { Err(Error::Invalid("an array has the wrong length")) }
    }

    /// Calls `work(track, item, stop)` with each track's item, on all threads. A cell is about a
    /// nanosecond.
    pub(crate) fn for_each_track<T: Send>(
        &self,
        items: &mut [T],
        cells: f64,
        run: &mut Run,
        work: impl Fn(usize, &mut T, &Stop) + Sync,
    ) -> Result<(), Error> {
        run.fill(items, self.tracks().div_ceil(JOBS).max(1), cells, |first, items, stop| {
            (first..).zip(items).for_each(|(track, item)| work(track, item, stop));
        })
    }

    /// `work(track, stop)` for each track, on all threads.
    pub(crate) fn map_tracks<T: Send + Default>(
        &self,
        cells_per_fix: f64,
        run: &mut Run,
        work: impl Fn(usize, &Stop) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut results = Vec::from_iter((0..self.tracks()).map(|_| T::default()));
        let cells = cells_per_fix * self.fixes() as f64;
        self.for_each_track(&mut results, cells, run, |track, result, stop| {
            *result = work(track, stop);
        })?;
        Ok(results)
    }
}

/// Cuts `values` into runs of the given lengths, which come out short if there are too few.
pub(crate) fn runs<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |len| values.split_off_mut(..len).unwrap_or_default())
}
