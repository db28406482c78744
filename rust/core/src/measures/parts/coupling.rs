//! What DTW and the discrete Fréchet distance share: the couplings that a window allows.

use crate::curves::{Columns, Curve};
use crate::geometry::Space;
use crate::simd::Real;
use crate::sweep::{Edges, Neighbours};
use crate::track::Track;
use crate::window::{Gate, TimeWindow, Window};

/// Monotone couplings of the fixes of two curves.
#[derive(Clone)]
pub(crate) struct Coupling<G, const WINDOWED: bool> {
    pub space: G,
    pub window: Option<Window>,
}

/// Evaluates `$body`, a measure, with `$coupling` the [`Coupling`] for a geometry and a window.
macro_rules! coupled {
    ($geometry:expr, $window:expr, $coupling:ident => $body:expr) => {
        $crate::geometry::in_space!($geometry, space => if $window.is_some() {
            let $coupling = Coupling::<_, true> { space, window: $window };
            $body
        } else {
            let $coupling = Coupling::<_, false> { space, window: None };
            $body
        })
    };
}
pub(crate) use coupled;

impl<G: Space, const WINDOWED: bool> Coupling<G, WINDOWED> {
    pub const CHANNELS: usize = G::DIMS + if WINDOWED { 4 } else { 0 };
    pub const GATE: Option<Gate> = if WINDOWED {
        Some(Gate { marks: [G::DIMS, G::DIMS + 2], limits: [G::DIMS + 1, G::DIMS + 3] })
    } else {
        None
    };

    pub fn time_window(&self) -> Option<TimeWindow> {
        self.window?.in_time()
    }

    pub fn columns(&self) -> Columns {
        Columns { times: self.time_window().is_some(), ..Columns::points::<G>() }
    }

    pub fn lay_out(&self, curve: Curve, track: &mut Track) {
        let Some(window) = self.window else { return track.push(curve.points) };
        for (index, point) in curve.points.chunks_exact(G::DIMS).enumerate() {
            track.push(point);
            track.push(&window.marks(curve, index));
        }
    }

    /// The least neighbour from which the cell may be entered, and `cost` if it may be at all.
    #[inline(always)]
    pub fn enter<V: Real>(
        &self,
        edges: Edges,
        a: &[V],
        b: &[V],
        from: Neighbours<V>,
        mut cost: V,
    ) -> (V, V) {
        let mut diagonal = from.diagonal[0];
        if let Some(gate) = Self::GATE
            && (edges.left || edges.right)
        {
            let (ahead, behind) = (
                (gate.reaches(a, b), gate.passes(0, a, b)),
                (gate.reaches(b, a), gate.passes(0, b, a)),
            );
            let (is_admitted, is_crossed) = match edges {
                Edges { left: false, .. } => ahead,
                Edges { right: false, .. } => behind,
                _ => (ahead.0 & behind.0, ahead.1 & behind.1),
            };
            // Adding infinity takes an idle port, where a blend would take a busy one.
            cost = cost + V::select(is_admitted, cost.splat(0.0), cost.splat(f64::INFINITY));
            // In time, the two segments that a diagonal step crosses must come within the window.
            let barred = if self.time_window().is_some() { f64::INFINITY } else { 0.0 };
            diagonal = diagonal + V::select(is_crossed, cost.splat(0.0), cost.splat(barred));
        }
        // Rows advance in blocks, down which the cell above is the last to be ready.
        (diagonal.shorter(from.left[0]).shorter(from.above[0]), cost)
    }
}
