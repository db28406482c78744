//! Bounding balls over runs of 8, 64, 512... vertices, which let a walk leap through open space.

use crate::polyline::Vertices;
use crate::simd::Real;
use crate::space::{MARGIN, Space, difference, dot};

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
    pub fn cover<G: Space>(&mut self, vertices: Vertices) {
        self.balls.clear();
        self.levels.clear();
        let mut run = 1 << FAN;
        while 2 * run <= vertices.len {
            self.levels.push(self.balls.len());
            for first in (0..=vertices.len - run).step_by(run) {
                let mut ball = [0.0; 4];
                for (axis, centre) in ball[..G::DIMS].iter_mut().enumerate() {
                    *centre =
                        vertices.get(first)[axis].midpoint(vertices.get(first + run - 1)[axis]);
                }
                let offsets = (first..first + run)
                    .map(|index| difference::<G, f64>(vertices.get(index), &ball));
                ball[3] = offsets
                    .map(|offset| dot::<G, f64>(&offset, &offset))
                    .fold(0.0, f64::greater)
                    .sqrt();
                self.balls.push(ball);
            }
            run <<= FAN;
        }
    }

    /// The longest run, from vertex `first` and of at most `room` vertices, that surely lies within
    /// the squared `leash` of the point to which `squared_from` measures.
    #[inline(always)]
    pub fn leap(
        &self,
        first: usize,
        room: usize,
        leash: f64,
        squared_from: impl Fn(&[f64]) -> f64,
    ) -> Option<usize> {
        if self.levels.is_empty() || !first.is_multiple_of(1 << FAN) {
            return None;
        }
        let levels =
            (first.trailing_zeros().min(room.checked_ilog2()?) / FAN).min(self.levels.len() as u32);
        let reach = leash.sqrt() * (1.0 - MARGIN);
        let fits = |level: &u32| {
            let ball = &self.balls[self.levels[*level as usize - 1] + (first >> (FAN * level))];
            ball[3] <= reach && squared_from(ball) <= (reach - ball[3]).powi(2)
        };
        (1..=levels).rev().find(fits).map(|level| 1 << (FAN * level))
    }
}
