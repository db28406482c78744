//! The two bounds that take a sweep of the grid, a pair per lane. All distances here are squared.

use super::walk::SLACK;
use crate::curves::Curve;
use crate::geometry::Space;
use crate::polyline::Polylines;
use crate::simd::{Level, Real};
use crate::sweep::{Neighbours, Recurrence, State, Sweeper, Task};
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
    /// Whether that has shown the floor to be the distance.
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
        let before = from.diagonal[0].lesser(from.left[0]).lesser(from.above[0]);
        [before.greater(self.0.space.proxy(a, b)); 2]
    }
}

/// The space for both sweeps. They read the same channels, and so share their packs.
#[derive(Default)]
pub(super) struct Sweeps {
    pub sweeper: Sweeper,
    discrete: Vec<Task>,
    vertex_edge: Vec<Task>,
}

impl Sweeps {
    /// Raises each floor to the vertex-edge bound, unless the discrete distance confirms it first.
    pub fn narrow<G: Space, const TIMED: bool>(
        &mut self,
        lines: &Polylines<G, TIMED>,
        level: Level,
        row: &Track,
        columns: &[Track],
        brackets: &mut [Bracket],
        stop: &Stop,
    ) {
        let Self { sweeper, discrete, vertex_edge } = self;
        let task = |bracket: &Bracket| Task {
            column: bracket.column,
            ceiling: bracket.ceiling,
            result: 0.0,
        };
        discrete.clear();
        if !TIMED {
            discrete.extend(brackets.iter().filter(|bracket| bracket.tries_discrete).map(task));
            sweeper.run(
                &Vertices(Polylines::uncut(lines.space.clone())),
                level,
                row,
                columns,
                discrete,
                stop,
            );
        }
        let result_in = |tasks: &[Task], column: usize| {
            tasks.binary_search_by_key(&column, |task| task.column).ok().map(|at| tasks[at].result)
        };
        let is_confirmed = |bracket: &Bracket| {
            result_in(discrete, bracket.column).is_some_and(|upper| upper <= bracket.floor * SLACK)
        };

        vertex_edge.clear();
        vertex_edge.extend(brackets.iter().filter(|bracket| !is_confirmed(bracket)).map(task));
        sweeper.run(lines, level, row, columns, vertex_edge, stop);
        for bracket in brackets {
            // A bound that is higher by rounding alone is the same one, seen from another edge.
            let same = if bracket.tries_discrete { bracket.floor * SLACK } else { bracket.floor };
            if let Some(higher) =
                result_in(vertex_edge, bracket.column).filter(|&bound| bound > same)
            {
                bracket.floor = higher;
            }
            bracket.is_closed = is_confirmed(bracket);
        }
    }
}
