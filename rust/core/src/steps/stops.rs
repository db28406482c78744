//! Stays in one place.
//!
//! A fix is probed every third of the least duration. From there the centre settles, as in mean
//! shift: take the fixes on either side for as long as they are in the disc, trim the approach and
//! the departure, move the disc to the mean of what is left, and repeat.
//!
//! Trimming takes less than the least duration off each end, so a probe that reads far finds a stop,
//! and the search goes on after it. Each fix is thus read a bounded number of times, whatever the
//! radius, the duration and the sampling.

use std::ops::Range;

use super::Log;
use crate::Error;
use crate::geometry::motion::{Point, given, stored, surfaced};
use crate::geometry::positions::Position;
use crate::geometry::{Space, difference, dot, each_axis, in_space};
use crate::simd::Real;
use crate::threads::{Run, Stop};

/// Two probes fall in the shortest stop, since one may be a wild fix.
const PROBES_PER_DURATION: f64 = 3.0;
/// The most times that a disc is placed.
const ROUNDS: usize = 8;

/// One stop.
#[derive(Clone, Copy, Debug)]
pub struct Stay {
    /// The number of its first fix in the track.
    pub first: usize,
    /// The number of its last fix.
    pub last: usize,
    /// Every fix but lone wild ones is within the radius of this.
    pub center: Position,
}

/// The stops of each track. `gaps` says of each fix whether the step that leads to it is one.
pub fn stops(
    log: &Log,
    gaps: &[bool],
    radius: f64,
    min_duration: f64,
    run: &mut Run,
) -> Result<Vec<Vec<Stay>>, Error> {
    log.check_sizes(&[gaps.len()], &[])?;
    if !(radius > 0.0 && min_duration > 0.0) {
        return Err(Error::Invalid("the radius and the duration must be above zero"));
    }
    in_space!(log.geometry(), space => in_tracks(&space, log, gaps, radius, min_duration, run)?)
}

fn in_tracks<G: Space>(
    space: &G,
    log: &Log,
    gaps: &[bool],
    radius: f64,
    min_duration: f64,
    run: &mut Run,
) -> Result<Vec<Vec<Stay>>, Error> {
    const CELLS_PER_FIX: f64 = 30.0;
    let reach = space.proxy_at_most(radius);
    log.map_tracks(CELLS_PER_FIX, run, |track, stop| {
        let rows = log.rows(track);
        let points = stored::<G>(rows.clone().map(|row| log.position(row)));
        let times = rows.clone().map(|row| log.elapsed(rows.start, row));
        let fixes = Vec::from_iter(points.zip(times).map(|(point, time)| Fix { point, time }));
        let finder = Finder { space, fixes: &fixes, radius, reach, min_duration, stop };
        let (mut found, mut first) = (Vec::new(), 0);
        for unbroken in gaps[rows].chunk_by(|_, &gap| !gap) {
            finder.scan(first, first..first + unbroken.len(), &mut found);
            first += unbroken.len();
        }
        found
    })
}

struct Fix {
    point: Point,
    time: f64,
}

#[derive(Clone, Copy)]
struct Disc {
    center: Point,
    /// How far from the centre the fixes of the stay stray. Nearer than this, one has arrived.
    scatter: f64,
}

struct Finder<'a, G> {
    space: &'a G,
    fixes: &'a [Fix],
    radius: f64,
    /// The proxy of the radius.
    reach: f64,
    min_duration: f64,
    stop: &'a Stop,
}

impl<G: Space> Finder<'_, G> {
    /// Appends the stops among the `free` fixes, probing from `probe` on.
    fn scan(&self, mut probe: usize, mut free: Range<usize>, found: &mut Vec<Stay>) {
        while probe < free.end && !self.stop.raised() {
            if let Some(stay) = self.settle(probe, &free) {
                // A longer stay nearby may have drawn the disc away from the one that was probed.
                self.scan(probe, free.start..stay.first, found);
                found.push(stay);
                (probe, free.start) = (stay.last + 1, stay.last + 1);
            } else {
                let due = self.fixes[probe].time + self.min_duration / PROBES_PER_DURATION;
                let early =
                    self.fixes[probe + 1..free.end].iter().take_while(|fix| fix.time <= due);
                probe += early.count().max(1);
            }
        }
    }

    /// The stop that a disc settles on from the fix `probe`, if it does.
    fn settle(&self, probe: usize, free: &Range<usize>) -> Option<Stay> {
        let mut disc = Disc { center: self.fixes[probe].point, scatter: 0.0 };
        let mut ends = self.rest(disc, probe, free)?;
        for _ in 1..ROUNDS {
            let (first, last) = ends;
            disc = self.centered(disc, &self.fixes[first..=last]);
            let middle = first.midpoint(last);
            let mut outwards = (middle..=last).chain((first..middle).rev());
            ends = self.rest(disc, outwards.find(|&fix| self.is_inside(disc, fix))?, free)?;
            if ends == (first, last) {
                break;
            }
        }
        let (first, last) = ends;
        let duration = self.fixes[last].time - self.fixes[first].time;
        let advance = self.space.distance(&self.fixes[first].point, &self.fixes[last].point);
        // One who turns round passes a place twice, which looks like a stay with a wild fix in it.
        let rests =
            || (first..last).any(|fix| self.is_inside(disc, fix) && self.is_inside(disc, fix + 1));
        let is_stop = duration >= self.min_duration && advance <= self.pace() * duration && rests();
        is_stop.then(|| Stay { first, last, center: given::<G>(disc.center) })
    }

    /// The arrival in `disc` and the departure from it, on the visit that includes fix `anchor`.
    /// There are none if the time between is too short to grow into a stop.
    fn rest(&self, disc: Disc, anchor: usize, free: &Range<usize>) -> Option<(usize, usize)> {
        let enters = self.rim(disc, anchor, (free.start..anchor).rev());
        let leaves = self.rim(disc, anchor, anchor + 1..free.end);
        let lasts = |first: usize, last: usize| {
            let duration = self.fixes[last].time - self.fixes[first].time;
            (duration >= self.min_duration / PROBES_PER_DURATION).then_some((first, last))
        };
        lasts(enters, leaves)?;
        let visit = enters..leaves + 1;
        lasts(self.arrival(disc, enters, visit.clone()), self.arrival(disc, leaves, visit.rev()))
    }

    /// The last of the fixes `onward` from `anchor` that is in the disc before two in a row are not.
    #[inline(always)]
    fn rim(&self, disc: Disc, anchor: usize, onward: impl Iterator<Item = usize>) -> usize {
        let mut inside = anchor;
        for fix in onward {
            if self.is_inside(disc, fix) {
                inside = fix;
            } else if fix.abs_diff(inside) > 1 {
                break;
            }
        }
        inside
    }

    /// The fix at which coming in from the `rim` has gained most on a mover at [`Self::pace`].
    ///
    /// Whoever passes through faster than that arrives at the centre and leaves at once.
    #[inline(always)]
    fn arrival(&self, disc: Disc, rim: usize, inward: impl Iterator<Item = usize>) -> usize {
        let (mut best, mut least, pace) = (rim, f64::INFINITY, self.pace());
        for fix in inward {
            let allowed = pace * (self.fixes[fix].time - self.fixes[rim].time).abs();
            if allowed + disc.scatter >= least {
                break;
            }
            let distance = self.space.proxy(&self.fixes[fix].point, &disc.center).sqrt();
            let lag = allowed + distance.greater(disc.scatter);
            if lag < least {
                (best, least) = (fix, lag);
            }
        }
        best
    }

    /// The disc about the mean over time of those of `fixes` that are in `disc`.
    fn centered(&self, disc: Disc, fixes: &[Fix]) -> Disc {
        let (mut total, mut offsets, mut squares, mut before) = (0.0, [0.0; 3], 0.0, 0.0);
        for (fix, next) in fixes.iter().zip(fixes[1..].iter().chain(fixes.last())) {
            // Or the two fixes at the ends of a night's silence would outweigh all the others.
            let after = (next.time - fix.time).lesser(self.min_duration);
            let offset = difference::<G, f64>(&fix.point, &disc.center);
            let square = dot::<G, f64>(&offset, &offset);
            if square <= self.reach {
                let weight = before + after;
                (total, squares) = (total + weight, squares + weight * square);
                offsets = each_axis(|axis| offsets[axis] + weight * offset[axis]);
            }
            before = after;
        }
        let shift = each_axis(|axis| offsets[axis] / total.greater(f64::MIN_POSITIVE));
        let variance = squares / total - dot::<G, f64>(&shift, &shift);
        Disc {
            center: surfaced::<G>(each_axis(|axis| disc.center[axis] + shift[axis])),
            // Twice the root mean square holds 98% of normal noise.
            scatter: (2.0 * variance.max(0.0).sqrt()).min(self.radius / 2.0),
        }
    }

    /// The speed above which steady movement is no stop.
    fn pace(&self) -> f64 {
        self.radius / self.min_duration
    }

    #[inline(always)]
    fn is_inside(&self, disc: Disc, fix: usize) -> bool {
        self.space.proxy(&self.fixes[fix].point, &disc.center) <= self.reach
    }
}
