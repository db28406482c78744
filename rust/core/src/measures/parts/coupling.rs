//! What DTW and the discrete Fréchet distance share: the couplings that a window allows.

use crate::curves::{Columns, Curve};
use crate::geometry::Space;
use crate::simd::Real;
use crate::sweep::Neighbours;
use crate::track::Track;
use crate::window::{Gate, TimeWindow, Window};

/// Monotone couplings of the fixes of two curves.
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
    pub fn enter<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>, mut cost: V) -> (V, V) {
        let mut diagonal = from.diagonal[0];
        if let Some(gate) = Self::GATE {
            cost = cost.only_if(gate.reaches(a, b) & gate.reaches(b, a));
            // In time, the two segments that a diagonal step crosses must come within the window.
            let barred = if self.time_window().is_some() {
                cost.splat(f64::INFINITY)
            } else {
                cost.splat(0.0)
            };
            diagonal = V::select(
                gate.passes(0, a, b) & gate.passes(0, b, a),
                diagonal,
                diagonal.greater(barred),
            );
        }
        // Without a window, rows advance in blocks, down which the cell above is the last to be ready.
        let (earlier, later) =
            if WINDOWED { (from.above, from.left) } else { (from.left, from.above) };
        (diagonal.lesser(earlier[0]).lesser(later[0]), cost)
    }
}
