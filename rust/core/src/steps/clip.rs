//! The parts of tracks that are inside a zone and a span of time, both closed.

use super::Log;
use crate::Error;
use crate::geometry::positions::{Position, Step};
use crate::geometry::zone::{Crossing, Zone};
use crate::threads::{Run, Stop};

/// Crossings closer than this fraction of a step are one, as at a corner.
const SAME_CROSSING: f64 = 1e-12;
/// So many steps are passed over at once if no piece can start or end on them.
const STEPS_PER_BLOCK: usize = 8;

/// Where a piece starts or ends.
#[derive(Clone, Copy)]
pub struct End {
    /// The last fix up to here.
    pub row: usize,
    /// If this is between two fixes, the ticks since the earlier one and the position.
    pub cut: Option<(f64, Position)>,
}

/// What to keep.
pub struct Clip<'a> {
    /// The tracks.
    pub log: Log<'a>,
    /// Whether the step that leads to each fix is a gap, where pieces end.
    pub gaps: &'a [bool],
    /// Where, or anywhere.
    pub zone: Option<Zone<'a>>,
    /// From when and until when, in ticks since each track began.
    pub spans: &'a [[f64; 2]],
    /// Whether steps are cut. If not, a piece is a run of fixes that are inside.
    pub cuts: bool,
}

/// A place along one step.
#[derive(Clone, Copy)]
struct Mark {
    fraction: f64,
    ticks: f64,
    crossing: Option<Crossing>,
}

impl Clip<'_> {
    /// The start and end of each piece, in order.
    pub fn pieces(&self, run: &mut Run) -> Result<Vec<End>, Error> {
        const CELLS_PER_FIX: f64 = 40.0;
        self.log.check_sizes(&[self.gaps.len()], &[self.spans.len()])?;
        Ok(self
            .log
            .map_tracks(CELLS_PER_FIX, run, |track, stop| self.pieces_of(track, stop))?
            .concat())
    }

    fn pieces_of(&self, track: usize, stop: &Stop) -> Vec<End> {
        let (log, rows, [start, end]) = (&self.log, self.log.rows(track), self.spans[track]);
        let first = log.search(track, |time| time < start).max(rows.start + 1) - 1;
        let last = log.search(track, |time| time <= end).min(rows.end - 1);
        let in_time = |row| (start..=end).contains(&log.elapsed(rows.start, row));
        let in_zone = |row| self.zone.as_ref().is_none_or(|zone| zone.contains(log.position(row)));

        // A piece is open while there is an odd number of ends.
        let mut ends = Vec::new();
        let mut set = |inside: bool, here: &dyn Fn() -> End| {
            if inside != (ends.len() % 2 == 1) {
                ends.push(here());
            }
        };
        let (mut row, mut inside) = (first, in_zone(first));
        while !stop.raised() {
            let fix = move || End { row, cut: None };
            if inside && in_time(row) {
                set(true, &fix);
            }
            if row == last {
                set(false, &fix);
                break;
            }
            if (row - first) % STEPS_PER_BLOCK == 0 {
                let to = last.min(row + STEPS_PER_BLOCK);
                if in_time(row) && in_time(to) && self.is_uneventful(row, to) {
                    set(inside, &fix);
                    row = to;
                    continue;
                }
            }
            let near = self.zone.as_ref().filter(|zone| {
                zone.is_near(log.geometry(), log.position(row), log.position(row + 1))
            });
            let stays = near.map_or(inside, |_| in_zone(row + 1));
            let timely = in_time(row) && in_time(row + 1);
            if self.gaps[row + 1] || !self.cuts || (near.is_none() && timely) {
                set(!self.gaps[row + 1] && inside && stays && timely, &fix);
            } else {
                let (step, since) = (log.step(row, row + 1), log.elapsed(rows.start, row));
                let (span, duration) = ([start - since, end - since], log.elapsed(row, row + 1));
                for pair in self.marks(near, &step, span, duration).windows(2) {
                    let middle = pair[0].fraction.midpoint(pair[1].fraction);
                    let kept = (span[0]..=span[1]).contains(&(middle * duration))
                        && near.map_or(inside, |zone| zone.contains(step.at(middle)));
                    set(kept, &|| self.end_at(row, &step, pair[0]));
                }
            }
            (row, inside) = (row + 1, stays);
        }
        ends
    }

    /// Whether there is no gap and no edge from one fix to a later one.
    fn is_uneventful(&self, from: usize, to: usize) -> bool {
        let (geometry, positions) = (self.log.geometry(), self.log.coordinates(from..to + 1));
        !self.gaps[from + 1..=to].contains(&true)
            && self.zone.as_ref().is_none_or(|zone| zone.is_clear_of(geometry, positions))
    }

    /// The two ends of a step, and between them, in order, wherever it may enter or leave.
    fn marks(&self, zone: Option<&Zone>, step: &Step, span: [f64; 2], duration: f64) -> Vec<Mark> {
        let at = |fraction: f64, crossing| Mark { fraction, ticks: fraction * duration, crossing };
        let mut marks = vec![at(0.0, None)];
        marks.extend(span.map(|ticks| Mark { fraction: ticks / duration, ticks, crossing: None }));
        let crossings = zone.iter().flat_map(|zone| zone.crossings(self.log.geometry(), step));
        marks.extend(crossings.map(|crossing| at(crossing.fraction, Some(crossing))));
        marks.retain(|mark| (0.0..1.0 - SAME_CROSSING).contains(&mark.fraction));
        marks.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
        marks.dedup_by(|later, earlier| later.fraction - earlier.fraction < SAME_CROSSING);
        marks.push(at(1.0, None));
        marks
    }

    fn end_at(&self, row: usize, step: &Step, mark: Mark) -> End {
        let position = step.at(mark.fraction);
        let snapped = mark.crossing.map(|crossing| crossing.snap(self.log.geometry(), position));
        End { row, cut: (mark.fraction > 0.0).then(|| (mark.ticks, snapped.unwrap_or(position))) }
    }
}
