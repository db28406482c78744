//! The two bounds that take a sweep of the grid, a pair per lane. All distances here are squared.

use super::solve::largest_sag;
use super::walk::SLACK;
use super::{corner, greedy};
use crate::curves::Curve;
use crate::geometry::Space;
use crate::polyline::{Polylines, farthest};
use crate::simd::{Level, Real, vectorize};
use crate::sweep::{
    Neighbours, Recurrence, State, Sweeper, Task, extents, is_in_range, spare_error,
};
use crate::threads::Stop;
use crate::track::{Layout, Track};

/// A pair whose distance is still open.
#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub column: usize,
    pub floor: f64,
    /// Above this the distance is of no use.
    pub ceiling: f64,
    /// Whether the discrete distance is worth a sweep.
    pub tries_discrete: bool,
    /// Whether the floor is known to be the distance.
    pub is_closed: bool,
}

impl Bracket {
    pub fn new(column: usize, floor: f64, ceiling: f64) -> Self {
        Self { column, floor, ceiling, tries_discrete: false, is_closed: false }
    }
}

/// The discrete Fréchet distance between the vertices, which bounds the continuous one from above
/// if there is no window.
pub(super) struct Vertices<G>(pub Polylines<G, false>);

impl<G: Space> Layout for Vertices<G> {
    const CHANNELS: usize = Polylines::<G, false>::CHANNELS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        self.0.lay_out(curve, track);
    }
}

impl<G: Space> Recurrence for Vertices<G> {
    const DIMS: usize = G::DIMS;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let before = from.diagonal[0].shorter(from.left[0]).shorter(from.above[0]);
        [before.longer(self.0.space.proxy(a, b)); 2]
    }
}

/// The space for both sweeps. They read the same channels, and so share their packs.
#[derive(Default)]
pub(super) struct Sweeps {
    pub sweeper: Sweeper,
    tasks: Vec<Task>,
}

/// One curve, the others, and how to sweep them.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a, G, const TIMED: bool> {
    pub lines: &'a Polylines<G, TIMED>,
    pub row: &'a Track,
    pub columns: &'a [Track],
    pub level: Level,
    pub stop: &'a Stop,
}

impl Sweeps {
    /// Closes the brackets that it can from the discrete distance, and raises the floors of the
    /// others to the vertex-edge bound. In single precision, tracks must have their boxes.
    pub fn narrow<G: Space, const TIMED: bool>(
        &mut self,
        pairs: &Pairs<G, TIMED>,
        brackets: &mut [Bracket],
        is_single: bool,
    ) {
        if !TIMED {
            self.close_from_above(pairs, brackets, is_single);
        }
        let open = brackets.iter().filter(|bracket| !bracket.is_closed);
        self.tasks.clear();
        self.tasks.extend(open.map(|bracket| Task::new(bracket.column, bracket.ceiling)));
        let &Pairs { lines, row, columns, level, stop } = pairs;
        self.sweeper.run(lines, level, row, columns, &mut self.tasks, stop);
        let open = brackets.iter_mut().filter(|bracket| !bracket.is_closed);
        for (bracket, task) in open.zip(&self.tasks) {
            // A bound that is higher by rounding alone is the same one, seen from another edge.
            if task.result > bracket.floor * if bracket.tries_discrete { SLACK } else { 1.0 } {
                bracket.floor = task.result;
            }
        }
    }

    fn close_from_above<G: Space, const TIMED: bool>(
        &mut self,
        &Pairs { lines, row: a, columns, level, stop }: &Pairs<G, TIMED>,
        brackets: &mut [Bracket],
        is_single: bool,
    ) {
        // With no ceiling: the discrete distance may be above one that the continuous is within.
        let tried = brackets.iter().filter(|bracket| bracket.tries_discrete);
        self.tasks.clear();
        self.tasks.extend(tried.map(|bracket| Task::new(bracket.column, f64::INFINITY)));
        let vertices = Vertices(Polylines::uncut(lines.space.clone()));
        if is_single {
            self.sweeper.run_in_single(&vertices, level, a, columns, &mut self.tasks, stop);
        } else {
            self.sweeper.run(&vertices, level, a, columns, &mut self.tasks, stop);
        }

        let tried = brackets.iter_mut().filter(|bracket| bracket.tries_discrete);
        for (bracket, &Task { result: upper, .. }) in tried.zip(&self.tasks) {
            let b = &columns[bracket.column];
            let may_need_finer = || lines.finer(upper, 1.01 * largest_sag([a, b])).is_some();
            let enough = match is_single {
                false => upper / SLACK,
                true if upper.is_finite() && is_in_range::<G, _>(a, b) && !may_need_finer() => {
                    let length = upper.sqrt();
                    (length - spare_error(length, extents(a, b))).greater(0.0).powi(2)
                }
                true => continue,
            };
            if bracket.floor < if is_single { enough } else { upper } {
                let corner = corner::find(&lines.space, [a, b], enough);
                bracket.floor = match corner.filter(|_| bracket.floor < enough) {
                    Some(corner) if is_single || corner.discrete == upper => {
                        corner.bound.greater(bracket.floor)
                    }
                    // Of values that only rounding tells apart, every route takes this one first.
                    _ => [[a, b], [b, a]].into_iter().fold(bracket.floor, |floor, tracks| {
                        farthest_gap::<G>(level, tracks, floor, f64::INFINITY, stop)
                    }),
                };
            }
            bracket.is_closed = bracket.floor >= enough
                || greedy::gets_through::<G, TIMED>([a, b], bracket.floor * SLACK);
        }
    }
}

/// The largest gap from a vertex of one untimed track to the other, or `floor` if that is larger. Gives up
/// on passing `ceiling`.
pub(super) fn farthest_gap<G: Space>(
    level: Level,
    [from, to]: [&Track; 2],
    floor: f64,
    ceiling: f64,
    stop: &Stop,
) -> f64 {
    if floor > ceiling {
        return floor;
    }
    vectorize!(level, zero => farthest::<Polylines<G, false>, _>(zero, from, to, floor, ceiling, stop))
}
