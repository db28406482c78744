//! The discrete Fréchet distance (Eiter and Mannila, 1994): the least largest distance over a
//! monotone coupling of the fixes.
//!
//! For curves that are far apart it is usually the distance between their starts or their ends, or
//! from an outermost fix to the other curve. A greedy walk then confirms that in linear time.

use super::parts::coupling::{Coupling, coupled};
use super::parts::timed::Timed;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{Blocks, Bounds, FeatureBounds, FeatureBox, Features, lead_and_follow};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, Space};
use crate::measures::parts::grid::{Grid, Swept};
use crate::simd::{Level, Real, vectorize};
use crate::sweep::{Edges, Neighbours, Recurrence, State};
use crate::track::{Layout, Track, outermost};
use crate::window::{Gate, Window};

/// The discrete Fréchet distance, in the unit of the positions.
pub fn discrete_frechet(
    geometry: Geometry,
    window: Option<Window>,
) -> Result<Box<dyn Measure>, Error> {
    coupled!(geometry, window, coupling => {
        let window = coupling.time_window();
        Timed::boxed(Swept(DiscreteFrechet(coupling)), window, || Detail::Fixes(Vec::new()))
    })
}

/// The recurrence with no window, whose fixes are bare points.
pub(crate) fn discrete_frechet_cells<G: Space>(space: G) -> impl Recurrence {
    DiscreteFrechet(Coupling::<G, false> { space, window: None })
}

/// With fewer cells per fix than these, a sweep costs less than a walk on the bound from the ends,
/// and than one on that from the landmarks.
const WORTH_A_WALK: [usize; 2] = [30, 30];
const WORTH_A_WALK_IN_SINGLE: [usize; 2] = [40, 90];

struct DiscreteFrechet<G, const WINDOWED: bool>(Coupling<G, WINDOWED>);

impl<G: Space, const WINDOWED: bool> Layout for DiscreteFrechet<G, WINDOWED> {
    const CHANNELS: usize = Coupling::<G, WINDOWED>::CHANNELS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        self.0.lay_out(curve, track);
        if !WINDOWED {
            track.landmarks = outermost::<G>(curve);
        }
    }
}

impl<G: Space, const WINDOWED: bool> Recurrence for DiscreteFrechet<G, WINDOWED> {
    const DIMS: usize = G::DIMS;
    const GATE: Option<Gate> = Coupling::<G, WINDOWED>::GATE;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        self.cell_near(Edges::BOTH, a, b, from)
    }

    #[inline(always)]
    fn cell_near<V: Real>(&self, edges: Edges, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let (before, proxy) = self.0.enter(edges, a, b, from, self.0.space.proxy(a, b));
        [before.longer(proxy); 2]
    }
}

impl<G: Space, const WINDOWED: bool> Grid for DiscreteFrechet<G, WINDOWED> {
    type Space = G;

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(self)
    }

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn distance(&self, proxy: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.distance_of(proxy)
    }

    fn ceiling(&self, cutoff: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.proxy_above(cutoff)
    }

    fn shortcut(
        &self,
        level: Level,
        a: &Track,
        b: &Track,
        ceiling: f64,
        is_single: bool,
    ) -> Option<f64> {
        let is_long = |cells_per_fix| a.len() * b.len() >= cells_per_fix * (a.len() + b.len());
        let [for_ends, for_landmarks] =
            if is_single { WORTH_A_WALK_IN_SINGLE } else { WORTH_A_WALK };
        if WINDOWED || !is_long(for_ends) {
            return None;
        }
        let is_settled = |floor: f64, a: &Track, b: &Track| {
            let is_near =
                |waiting: &[f64], _: &[f64], to: &[f64]| self.0.space.proxy(waiting, to) <= floor;
            floor > ceiling || lead_and_follow::<G>(a.values(), b.values(), true, is_near)
        };
        let between = |i: usize, j: usize| self.0.space.proxy(a.fix::<Self>(i), b.fix::<Self>(j));
        let ends = between(0, 0).greater(between(a.len() - 1, b.len() - 1));
        if is_settled(ends, a, b) {
            return Some(ends);
        } else if !is_long(for_landmarks) {
            return None;
        }
        let [from_a, from_b] = vectorize!(level, zero => {
            [self.farthest_landmark(zero, a, b), self.farthest_landmark(zero, b, a)]
        });
        let (a, b) = if from_b > from_a { (b, a) } else { (a, b) };
        Some(from_a.greater(from_b)).filter(|&floor| floor > ends && is_settled(floor, a, b))
    }
}

impl<G: Space, const WINDOWED: bool> DiscreteFrechet<G, WINDOWED> {
    /// The largest proxy from a landmark of `from` to its nearest fix of `to`.
    #[inline(always)]
    fn farthest_landmark<V: Real>(&self, zero: V, from: &Track, to: &Track) -> f64 {
        let mut farthest = zero;
        for landmarks in from.landmarks.chunks_exact(V::LANES) {
            let mut points = [zero; 3];
            for (axis, lanes) in points[..G::DIMS].iter_mut().enumerate() {
                *lanes = zero.gather(
                    #[inline(always)]
                    |lane| from.fix::<Self>(landmarks[lane])[axis],
                );
            }
            let mut nearest = zero.splat(f64::INFINITY);
            for fix in to.fixes::<Self>() {
                nearest = nearest.lesser(self.0.space.proxy(
                    &points,
                    &[zero.splat(fix[0]), zero.splat(fix[1]), zero.splat(fix[G::DIMS - 1])],
                ));
            }
            farthest = farthest.greater(nearest);
        }
        farthest.greatest()
    }
}

impl<G: Space, const WINDOWED: bool> FeatureBounds for DiscreteFrechet<G, WINDOWED> {
    fn features(&self, curve: Curve) -> Features {
        Features::for_leash::<G>(curve, self.0.time_window())
    }

    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        region.leash(&self.0.space, query, self.0.time_window())
    }

    fn blocks(&self, curve: Curve) -> Option<Blocks> {
        (!WINDOWED).then(|| Blocks::of_fixes::<G>(curve))
    }

    fn chord(&self, distance: f64) -> f64 {
        self.0.space.proxy_above(distance).sqrt()
    }
}
