//! Telling a lasting move, such as a flight, from an excursion that comes back.
//!
//! A *run* is more than [`FEW`] fixes in a row with no step over the limit. Runs that one mover
//! could have made within the limit are joined into a *section*, with whatever strays between
//! them. What separates two sections is a lasting move.

use std::ops::Range;

use crate::curves::Curve;
use crate::geometry::Space;

/// So many fixes in a row can all be wrong by chance.
const FEW: usize = 5;
const SECOND: f64 = 1e6;
/// A section at either end of a track that is shorter than this may be a receiver's false start.
const BRIEF: f64 = 60.0 * SECOND;
/// Whoever is away for this long has really been away.
const LASTING: f64 = 1800.0 * SECOND;
/// The most sections that one excursion can hold.
const DEEPEST: usize = 64;
/// A step of a lasting move may be this many times as fast as the move.
const SURGE: f64 = 2.0;

/// Fixes that are held to one speed limit.
pub(super) struct Part {
    pub fixes: Range<usize>,
    /// Those fixes, and the neighbours that they must agree with.
    pub context: Range<usize>,
    pub speed: f64,
}

#[derive(Clone, Copy)]
struct Section {
    first: usize,
    last: usize,
    /// The number of fixes in its runs.
    weight: usize,
    /// The time spent cruising since the run before.
    flown: f64,
}

pub(super) struct Moves<'a, G> {
    pub space: &'a G,
    pub curve: Curve<'a>,
    pub speed: f64,
}

impl<G: Space> Moves<'_, G> {
    /// The whole track in parts: its sections, and the moves between them or at its ends.
    pub fn parts(&self) -> Vec<Part> {
        let (sections, len) = (self.sections(), self.curve.len);
        let bridge = |fixes: Range<usize>, speed: f64| {
            let context = fixes.start.saturating_sub(FEW + 1)..len.min(fixes.end + FEW + 1);
            Part { fixes, context, speed: self.speed.max(SURGE * speed) }
        };
        let section =
            |fixes: Range<usize>| Part { context: fixes.clone(), fixes, speed: self.speed };
        let (Some(head), Some(tail)) = (sections.first(), sections.last()) else {
            return vec![
                self.cruise(0..len).map_or(section(0..len), |speed| bridge(0..len, speed)),
            ];
        };
        let (mut parts, mut start, mut end) = (Vec::new(), 0, len);
        if let Some(speed) = self.cruise(0..head.first + 1) {
            start = head.first;
            parts.push(bridge(0..start, speed));
        }
        if let Some(speed) = self.cruise(tail.last..len) {
            end = tail.last + 1;
            parts.push(bridge(end..len, speed));
        }
        for pair in sections.windows(2) {
            let (from, to) = (pair[0].last, pair[1].first);
            let speed = self.cruise(from..to + 1).unwrap_or(0.0).max(self.pace(from, to));
            parts.extend([section(start..from + 1), bridge(from + 1..to, speed)]);
            start = to;
        }
        parts.push(section(start..end));
        parts
    }

    fn sections(&self) -> Vec<Section> {
        let (mut sections, mut first) = (Vec::new(), 0);
        for last in 0..self.curve.len {
            if last + 1 < self.curve.len && self.reaches(last, last + 1) {
                continue;
            }
            if last - first >= FEW {
                let flown =
                    sections.last().map_or(0.0, |before: &Section| self.flown(before.last, first));
                let mut section = Section { first, last, weight: last - first + 1, flown };
                while let Some(at) = self.resumed(&sections, section) {
                    (section.first, section.flown) = (sections[at].first, sections[at].flown);
                    section.weight += sections[at].weight;
                    sections.truncate(at);
                }
                sections.push(section);
            }
            first = last + 1;
        }
        // `comes_back` if the fix beyond such a section agrees with the rest of the track.
        let is_slip = |end: Section, next: Section, comes_back: bool| {
            let time = self.time(end.first, end.last);
            (time < BRIEF && 4 * end.weight < next.weight)
                || (comes_back && time < LASTING && end.weight < next.weight)
        };
        if let [.., next, end] = sections[..]
            && is_slip(
                end,
                next,
                end.last + 1 < self.curve.len && self.reaches(next.last, end.last + 1),
            )
        {
            sections.pop();
        }
        if let [end, next, ..] = sections[..]
            && is_slip(end, next, end.first > 0 && self.reaches(end.first - 1, next.first))
        {
            sections.remove(0);
        }
        sections
    }

    /// Which of the `earlier` sections `next` carries on, after at most a passing excursion.
    fn resumed(&self, earlier: &[Section], next: Section) -> Option<usize> {
        let (mut away, mut strays) = (next.flown, 0);
        for (at, section) in earlier.iter().enumerate().rev().take(DEEPEST) {
            if away >= LASTING {
                break;
            }
            if strays < section.weight + next.weight && self.meet(section.last, next.first) {
                return Some(at);
            }
            away += self.time(section.first, section.last) + section.flown;
            strays += section.weight;
        }
        None
    }

    /// Whether a run that ends at `last` leads to one that starts at `first`, once bad fixes at
    /// those ends are set aside: any one, or a few that are stale or that stray and come back.
    fn meet(&self, last: usize, first: usize) -> bool {
        let jump = self.distance(last, first);
        (1..=FEW).any(|bad| {
            let is_stale = self.distance(last - bad, last) == 0.0;
            [(last - bad, first), (last, first + bad)].into_iter().any(|(from, to)| {
                self.reaches(from, to)
                    && (bad == 1 || is_stale || self.distance(from, to) < jump / 2.0)
            })
        })
    }

    /// The time of the steps over the limit from one fix to another, if they are a cruise.
    fn flown(&self, from: usize, to: usize) -> f64 {
        let fast = (from..to).filter(|&fix| !self.reaches(fix, fix + 1));
        self.cruise(from..to + 1).map_or(0.0, |_| fast.map(|fix| self.time(fix, fix + 1)).sum())
    }

    /// The usual speed of these fixes, if it is over the limit and gets somewhere, as noise does not.
    fn cruise(&self, fixes: Range<usize>) -> Option<f64> {
        let median_pace = |stride: usize| {
            let starts = fixes.start..fixes.end - stride;
            let mut paces = Vec::from_iter(starts.map(|from| self.pace(from, from + stride)));
            let middle = paces.len() / 2;
            *paces.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        // Two jumps, out and back, also make most strides of a short range fast.
        let fast_steps = (fixes.start + 1..fixes.end).filter(|&fix| !self.reaches(fix - 1, fix));
        if fixes.len() <= FEW + 1 || fast_steps.count() <= FEW / 2 {
            return None;
        }
        let (step, stride) = (median_pace(1), median_pace(FEW));
        (stride > self.speed && stride > 0.75 * step).then_some(step.max(stride))
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        self.pace(from, to) <= self.speed
    }

    /// The speed from one fix to a later one. Fixes that share a time stamp may be a second apart.
    fn pace(&self, from: usize, to: usize) -> f64 {
        let time = self.time(from, to);
        self.distance(from, to) / if time > 0.0 { time } else { SECOND }
    }

    fn distance(&self, from: usize, to: usize) -> f64 {
        self.space.distance(self.curve.point::<G>(from), self.curve.point::<G>(to))
    }

    fn time(&self, from: usize, to: usize) -> f64 {
        self.curve.times[to] - self.curve.times[from]
    }
}
