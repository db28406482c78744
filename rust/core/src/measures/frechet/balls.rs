//! Bounding balls over runs of 8, 64, 512... vertices, which let a walk leap through open space.
//! They are for tracks without times.

use std::ops::Range;

use crate::geometry::{MARGIN, Space, difference, dot};
use crate::polyline::Polylines;
use crate::simd::Real;
use crate::track::Track;

/// Each level's runs are 2^FAN times as long as those of the level below.
const FAN: u32 = 3;

#[derive(Default)]
pub(super) struct Balls {
    /// Centre, then radius.
    balls: Vec<[f64; 4]>,
    /// Where each level starts in `balls`.
    levels: Vec<usize>,
}

impl Balls {
    pub fn cover<G: Space>(&mut self, track: &Track) {
        let vertex = |index: usize| track.fix::<Polylines<G, false>>(index);
        self.balls.clear();
        self.levels.clear();
        let mut run = 1 << FAN;
        while 2 * run <= track.len() {
            self.levels.push(self.balls.len());
            for first in (0..=track.len() - run).step_by(run) {
                let mut ball = [0.0; 4];
                for (axis, centre) in ball[..G::DIMS].iter_mut().enumerate() {
                    *centre = vertex(first)[axis].midpoint(vertex(first + run - 1)[axis]);
                }
                let offsets =
                    (first..first + run).map(|index| difference::<G, f64>(vertex(index), &ball));
                ball[3] = offsets
                    .map(|offset| dot::<G, f64>(&offset, &offset))
                    .fold(0.0, f64::greater)
                    .sqrt();
                self.balls.push(ball);
            }
            run <<= FAN;
        }
    }

    /// Goes on from vertex `span.start`, at most to `span.end`, for as long as the next vertex is
    /// within the squared `leash` of the point to which `squared_from` measures.
    #[inline(always)]
    pub fn last_within<G: Space>(
        &self,
        track: &Track,
        span: Range<usize>,
        leash: f64,
        squared_from: impl Fn(&[f64]) -> f64,
        steps: &mut usize,
    ) -> usize {
        let mut next = span.start + 1;
        'runs: while next <= span.end {
            *steps += 1;
            let room = span.end + 1 - next;
            let levels =
                (next.trailing_zeros().min(room.ilog2()) / FAN).min(self.levels.len() as u32);
            for level in (1..levels + 1).rev() {
                let ball = &self.balls[self.levels[level as usize - 1] + (next >> (FAN * level))];
                let spare = leash.sqrt() * (1.0 - MARGIN) - ball[3];
                if spare >= 0.0 && squared_from(ball) <= spare * spare {
                    next += 1 << (FAN * level);
                    continue 'runs;
                }
            }
            for vertex in track.between::<Polylines<G, false>>(
                next..(next + 1).next_multiple_of(1 << FAN).min(span.end + 1),
            ) {
                if squared_from(vertex) > leash {
                    break 'runs;
                }
                next += 1;
            }
            *steps += 1;
        }
        next - 1
    }
}
