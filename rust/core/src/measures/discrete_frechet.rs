//! The discrete Fréchet distance (Eiter and Mannila, 1994): the least largest distance over a
//! monotone coupling of the fixes.

use super::Measure;
use super::coupling::{Coupling, coupled};
use crate::Error;
use crate::curves::{Columns, Curve};
use crate::search::{Outline, Outlines, Region};
use crate::simd::Real;
use crate::space::{Geometry, Space};
use crate::sweep::{Grid, Neighbours, Recurrence, State, Swept, Track};
use crate::window::{Gate, TimeWindow, Window};

/// The discrete Fréchet distance, in the unit of the positions.
pub fn discrete_frechet(
    geometry: Geometry,
    window: Option<Window>,
) -> Result<Box<dyn Measure>, Error> {
    coupled!(geometry, window, coupling => Swept::boxed(DiscreteFrechet(coupling)))
}

struct DiscreteFrechet<G, const WINDOWED: bool>(Coupling<G, WINDOWED>);

impl<G: Space, const WINDOWED: bool> Recurrence for DiscreteFrechet<G, WINDOWED> {
    const CHANNELS: usize = Coupling::<G, WINDOWED>::CHANNELS;
    const GATE: Option<Gate> = Coupling::<G, WINDOWED>::GATE;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        self.0.lay_out(curve, track);
    }

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let (before, proxy) = self.0.enter(a, b, from, self.0.space.proxy(a, b));
        [before.greater(proxy); 2]
    }
}

impl<G: Space, const WINDOWED: bool> Grid for DiscreteFrechet<G, WINDOWED> {
    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn time_window(&self) -> Option<TimeWindow> {
        self.0.time_window()
    }

    fn distance(&self, proxy: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.distance_of(proxy)
    }

    fn ceiling(&self, cutoff: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.proxy_above(cutoff)
    }
}

impl<G: Space, const WINDOWED: bool> Outlines for DiscreteFrechet<G, WINDOWED> {
    fn outline(&self, curve: Curve) -> Outline {
        Outline::of(curve).with_ends(curve).with_box(curve)
    }

    fn lower_bound(&self, query: &Outline, region: &Region) -> f64 {
        region.leash(query, self.time_window())
    }
}
