//! The path that attains a recurrence's result, without storing the grid.
//!
//! A first sweep leaves a checkpoint every k antidiagonals. Going backwards, each stretch is
//! swept again over only the k rows that the path can reach. With k the cube root of the grid's
//! size, memory is O((nm)^(2/3)), and a large grid takes little longer than its distance.

use super::diagonals::Diagonals;
use super::within::{Arrays, CHECK_EVERY, Wavefront};
use super::{Neighbours, Recurrence, State};
use crate::simd::Level;
use crate::threads::Stop;
use crate::track::Track;

/// Small grids are swept only once.
const SHORTEST_STRETCH: usize = 256;

/// A cell on the path, and which of its states the path is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub i: usize,
    pub j: usize,
    pub state: usize,
}

impl Step {
    /// The pairs of fixes that a path aligns, on a grid whose first row and column are a border.
    pub fn aligned(path: &[Self]) -> Vec<[usize; 2]> {
        let diagonals =
            path.windows(2).filter(|steps| steps[0].i < steps[1].i && steps[0].j < steps[1].j);
        diagonals.map(|steps| [steps[0].i, steps[0].j]).collect()
    }
}

/// The result of the recurrence, and its path from cell (0, 0) to the last.
pub(crate) fn trace<R: Recurrence>(
    recurrence: &R,
    level: Level,
    a: &Track,
    b: &Track,
    stop: &Stop,
) -> (f64, Vec<Step>) {
    let last = a.len() + b.len() - 2;
    let stretch = ((a.len() as f64 * b.len() as f64).cbrt() as usize).max(SHORTEST_STRETCH);
    let stretch = stretch.next_multiple_of(CHECK_EVERY);
    let mut arrays = Arrays::<f64>::default();
    let mut front = Wavefront::new(recurrence, level, a, b, &mut arrays);
    let mut checkpoints = vec![front.checkpoint()];
    let final_checkpoint = last.saturating_sub(1) / stretch * stretch;
    for diagonal in
        (CHECK_EVERY..=final_checkpoint).step_by(CHECK_EVERY).take_while(|_| !stop.raised())
    {
        front.advance_to(diagonal);
        if diagonal % stretch == 0 {
            checkpoints.push(front.checkpoint());
        }
    }

    let mut step = Step { i: a.len() - 1, j: b.len() - 1, state: 0 };
    let (mut result, mut path, mut kept) = (f64::INFINITY, Vec::new(), Diagonals::default());
    for checkpoint in checkpoints.iter().rev() {
        let rows = step.i.saturating_sub(stretch + 2)..step.i + 1;
        front.resume(checkpoint, &rows);
        // Antidiagonal d is copy number d + 1 - checkpoint.latest.
        kept.clear();
        [1, 0].into_iter().for_each(|age| front.copy(age, &rows, &mut kept));
        for diagonal in (checkpoint.latest + 1..=step.i + step.j).take_while(|_| !stop.raised()) {
            front.advance_to(diagonal);
            front.copy(0, &rows, &mut kept);
        }
        if stop.raised() {
            return (f64::INFINITY, Vec::new());
        } else if path.is_empty() {
            let end = kept.state(last + 1 - checkpoint.latest, step.i);
            step.state = usize::from(end[1] < end[0]);
            result = end[step.state];
            path.push(step);
        }
        while step.i + step.j > checkpoint.latest {
            step = step_back(recurrence, a, b, step, &kept, step.i + step.j - checkpoint.latest);
            path.push(step);
        }
    }
    path.reverse();
    (result, path)
}

/// Tries each neighbour alone in the recurrence, and takes the one that gives the least value.
/// Among equals it takes the one that is itself least, which keeps a bottleneck path tight away
/// from its bottleneck, and then the diagonal. `previous` is the copy of the antidiagonal before.
fn step_back<R: Recurrence>(
    recurrence: &R,
    a: &Track,
    b: &Track,
    to: Step,
    kept: &Diagonals,
    previous: usize,
) -> Step {
    const OUTSIDE: State<f64> = [f64::INFINITY; 2];
    let mut best = ((f64::INFINITY, f64::INFINITY), Step { i: 0, j: 0, state: 0 });
    for (neighbour, (up, back)) in [(1, 1), (1, 0), (0, 1)].into_iter().enumerate() {
        let (Some(i), Some(j)) = (to.i.checked_sub(up), to.j.checked_sub(back)) else { continue };
        let values = kept.state(previous + 1 - up - back, i);
        for state in 0..R::STATES {
            let mut alone = [OUTSIDE; 3];
            alone[neighbour][state] = values[state];
            let [diagonal, above, left] = alone;
            let cell = recurrence.cell(
                a.fix::<R>(to.i),
                b.fix::<R>(to.j),
                Neighbours { diagonal, above, left },
            );
            if (cell[to.state], values[state]) < best.0 {
                best = ((cell[to.state], values[state]), Step { i, j, state });
            }
        }
    }
    best.1
}
