//! Dynamic programs over the grid of two curves' fixes.
//!
//! A measure states its [`Recurrence`] once: the value of a cell from its three neighbours. This
//! module runs it in three ways, which give the same bits:
//!
//! - [`across`] takes one curve against several, one pair per lane. Short curves go this way.
//! - [`within`] takes one pair, along its antidiagonals.
//! - [`trace`] also finds the path that attains the result.

mod across;
mod diagonals;
mod trace;
mod within;

use crate::simd::{Aligned, Level, MAX_LANES, Real, vectorize};
use crate::threads::Stop;
use crate::track::{Layout, Track};
use crate::window::{Gate, Staircase};
pub(crate) use across::Pack;
pub(crate) use trace::{Step, trace};
use within::Wavefront;

/// The values of a cell. Those past [`Recurrence::STATES`] are never stored, and compile away.
pub(crate) type State<V> = [V; 2];

/// The cells from which cell (i, j) is entered. Outside the grid they are infinite, except that
/// those of cell (0, 0) are zero.
#[derive(Clone, Copy)]
pub(crate) struct Neighbours<V> {
    /// Cell (i - 1, j - 1).
    pub diagonal: State<V>,
    /// Cell (i - 1, j).
    pub above: State<V>,
    /// Cell (i, j - 1).
    pub left: State<V>,
}

/// A least-cost path problem on a grid, whose costs never fall along a path.
pub(crate) trait Recurrence: Layout + Send + Sync + 'static {
    /// Values per cell. The result is the least of them in the last cell.
    const STATES: usize = 1;
    /// Where fixes say which cells can be finite. Others are skipped.
    const GATE: Option<Gate> = None;
    /// Whether a cell is so cheap that several rows must run at once to keep the CPU busy.
    const CHEAP: bool = Self::GATE.is_none();

    /// The cell of fixes `a` and `b`. Swapping the curves must give the same bits.
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V>;

    /// Cell (0, 0).
    #[inline(always)]
    fn origin<V: Real>(&self, a: &[V], b: &[V]) -> State<V> {
        let zero = [a[0].splat(0.0); 2];
        self.cell(a, b, Neighbours { diagonal: zero, above: zero, left: zero })
    }
}

/// One pair to sweep, and afterwards its result.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub column: usize,
    /// Above this the result is of no use, and may be given as infinity.
    pub ceiling: f64,
    pub result: f64,
}

/// Curves longer than this fill whole vectors by themselves, and would overflow the cache together.
const LONGEST_PACKED: usize = 2048;
/// What starting an antidiagonal costs, in vectors of cells.
const DIAGONAL_OVERHEAD: usize = 8;

/// The space in which one thread sweeps.
#[derive(Default)]
pub(crate) struct Sweeper {
    /// In a matrix each row meets the same columns, so each group is packed only once.
    packs: Vec<Pack>,
    row: Aligned,
    plan: across::Plan,
    arrays: within::Arrays,
}

impl Sweeper {
    /// Must be called when the columns change.
    pub fn forget_columns(&mut self) {
        self.packs.iter_mut().for_each(Pack::forget);
    }

    /// Sweeps `a` against the column of each task. Neighbouring tasks should be of like shape.
    pub fn run<R: Recurrence>(
        &mut self,
        recurrence: &R,
        level: Level,
        a: &Track,
        columns: &[Track],
        tasks: &mut [Task],
        stop: &Stop,
    ) {
        let lanes = vectorize!(level, zero => lanes_of(zero));
        for (slot, group) in tasks.chunks_mut(lanes).enumerate() {
            if group.len() > 1 && self.pack_if_quicker::<R>(slot, lanes, a, columns, group) {
                let (pack, plan, row) = (&mut self.packs[slot], &self.plan, &mut self.row);
                vectorize!(level, zero => {
                    across::sweep(recurrence, zero, a, pack, plan, row, group, stop)
                });
            } else {
                for task in group {
                    let front = Wavefront::new(
                        recurrence,
                        level,
                        a,
                        &columns[task.column],
                        &mut self.arrays,
                    );
                    task.result = front.finish(task.ceiling, stop);
                }
            }
        }
    }

    /// Lanes visit every cell that any of them needs. That is a loss if their lengths or their
    /// staircases differ much.
    fn pack_if_quicker<R: Recurrence>(
        &mut self,
        slot: usize,
        lanes: usize,
        a: &Track,
        columns: &[Track],
        group: &[Task],
    ) -> bool {
        let members = || group.iter().map(|task| &columns[task.column]);
        if members().any(|b| b.len() > LONGEST_PACKED) {
            return false;
        }
        if self.packs.len() <= slot {
            self.packs.resize_with(slot + 1, Pack::default);
        }
        let mut chosen = [0; MAX_LANES];
        chosen.iter_mut().zip(group).for_each(|(column, task)| *column = task.column);
        self.packs[slot].hold(columns, &chosen[..group.len()], lanes, R::GATE);

        let together = self.plan.draw::<R>(a, &self.packs[slot]);
        let overhead: usize = members().map(|b| DIAGONAL_OVERHEAD * (a.len() + b.len())).sum();
        together <= 2 * overhead
            || together
                <= overhead + members().map(|b| admitted_cells::<R>(a, b)).sum::<usize>() / lanes
    }
}

#[inline(always)]
fn lanes_of<V: Real>(_: V) -> usize {
    V::LANES
}

/// How many cells of the grid the window admits.
fn admitted_cells<R: Recurrence>(a: &Track, b: &Track) -> usize {
    let Some(gate) = R::GATE else { return a.len() * b.len() };
    let mut staircase = Staircase::default();
    let rows =
        a.fixes::<R>().map(|row| staircase.descend(gate, row, b.len(), |j| b.fix::<R>(j)).len());
    rows.sum()
}

#[inline(always)]
fn least_state<R: Recurrence, V: Real>(state: State<V>) -> V {
    if R::STATES == 1 { state[0] } else { state[0].lesser(state[1]) }
}
