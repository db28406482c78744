//! Dynamic programs over the grid of two curves' fixes.
//!
//! A measure states its [`Recurrence`] once: the value of a cell from its three neighbours. This
//! module runs it in three ways, which give the same bits:
//!
//! - [`across`] takes one curve against several, one pair per lane. Short curves go this way.
//! - [`within`] takes one pair, along its antidiagonals.
//! - [`trace`] also finds the path that attains the result.
//!
//! The first two also run in [`single`] precision, to its stated error.

mod across;
mod diagonals;
mod lanes;
mod pack;
mod single;
mod trace;
mod within;

use crate::simd::{Level, Real};
use crate::threads::Stop;
use crate::track::{Layout, Track};
use crate::window::Gate;
use lanes::LaneFiller;
pub(crate) use pack::Pack;
pub(crate) use single::{DOUBTFUL, LONGEST_SUM_IN_UNITS, UNITS, extents, is_in_range, spare_error};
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

/// Edges of the staircase of cells that a window admits.
#[derive(Clone, Copy)]
pub(crate) struct Edges {
    /// Where the second curve is too far behind.
    pub left: bool,
    /// Where it is too far ahead.
    pub right: bool,
}

impl Edges {
    pub const BOTH: Self = Self { left: true, right: true };
}

/// A least-cost path problem on a grid, whose costs never fall along a path.
pub(crate) trait Recurrence: Layout + Send + Sync + 'static {
    /// How many of the channels, from the first on, are coordinates.
    const DIMS: usize;
    /// Values per cell. The result is the least of them in the last cell.
    const STATES: usize = 1;
    /// Where fixes say which cells can be finite. Others are skipped.
    const GATE: Option<Gate> = None;
    /// Whether a cell is so cheap that several rows must run at once to keep the CPU busy.
    const CHEAP: bool = true;

    /// The cell of fixes `a` and `b`. Swapping the curves must give the same bits.
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V>;

    /// The same, where only the `edges` of the window may be in the way.
    #[inline(always)]
    fn cell_near<V: Real>(&self, _edges: Edges, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        self.cell(a, b, from)
    }

    /// If it counts in [`UNITS`], the most that a cell costs whose fixes are within this proxy.
    #[inline(always)]
    fn dearest_cell(&self, _proxy: f64) -> Option<f64> {
        None
    }

    /// If it reads [`DOUBTFUL`], the straight line up to which fixes match.
    #[inline(always)]
    fn tolerance(&self) -> f64 {
        0.0
    }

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
    /// NaN if the pair was left out.
    pub result: f64,
}

impl Task {
    pub fn new(column: usize, ceiling: f64) -> Self {
        Self { column, ceiling, result: f64::NAN }
    }
}

/// The space in which one thread sweeps.
#[derive(Default)]
pub(crate) struct Sweeper {
    /// Made when first needed, which for one short pair would take as long as its sweep.
    doubles: Option<Box<LaneFiller<f64>>>,
    singles: Option<Box<LaneFiller<f32>>>,
    arrays: within::Arrays,
    single_arrays: within::Arrays<f32>,
}

impl Sweeper {
    /// Must be called when the columns change.
    pub fn forget_columns(&mut self) {
        self.doubles.iter_mut().for_each(|lanes| lanes.forget_columns());
        self.singles.iter_mut().for_each(|lanes| lanes.forget_columns());
    }

    /// Sweeps `a` against the column of each task. Neighbouring columns should be of like shape.
    pub fn run<R: Recurrence>(
        &mut self,
        recurrence: &R,
        level: Level,
        a: &Track,
        columns: &[Track],
        tasks: &mut [Task],
        stop: &Stop,
    ) {
        LaneFiller::run(&mut self.doubles, recurrence, level, a, columns, tasks, stop);
        for task in tasks.iter_mut().filter(|task| task.result.is_nan()) {
            let front =
                Wavefront::new(recurrence, level, a, &columns[task.column], &mut self.arrays);
            task.result = front.finish(task.ceiling, stop);
        }
    }

    /// The same in single precision, for tracks that have their boxes. It leaves out the pairs that
    /// have a window, unless they go in company and it can decide that exactly.
    pub fn run_in_single<R: Recurrence>(
        &mut self,
        recurrence: &R,
        level: Level,
        a: &Track,
        columns: &[Track],
        tasks: &mut [Task],
        stop: &Stop,
    ) {
        LaneFiller::run(&mut self.singles, recurrence, level, a, columns, tasks, stop);
        for task in tasks.iter_mut().filter(|task| R::GATE.is_none() && task.result.is_nan()) {
            let (b, arrays) = (&columns[task.column], &mut self.single_arrays);
            task.result =
                Wavefront::new(recurrence, level, a, b, arrays).finish(task.ceiling, stop);
        }
    }
}

#[inline(always)]
fn least_state<R: Recurrence, V: Real>(state: State<V>) -> V {
    if R::STATES == 1 { state[0] } else { state[0].lesser(state[1]) }
}
