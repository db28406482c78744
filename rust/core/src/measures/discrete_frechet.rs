//! The discrete Fréchet distance (Eiter and Mannila, 1994): the least largest distance over a
//! monotone coupling of the fixes.
//!
//! For curves that are far apart it is usually the distance between their starts or their ends, or
//! from an outermost fix to the other curve. A greedy walk then confirms that in linear time.

use super::parts::coupling::{Coupling, coupled};
use super::parts::greedy;
use super::parts::timed::Timed;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{Blocks, FeatureBounds, FeatureBox, Features, Sketch};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, Space};
use crate::measures::parts::grid::{Grid, Swept};
use crate::simd::{Level, MAX_LANES, Real, vectorize};
use crate::sweep::{Edges, Neighbours, Recurrence, State};
use crate::track::{Layout, Track};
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

/// With fewer cells per fix than this, the sweep costs less than trying to avoid it.
const WORTH_A_WALK: usize = 30;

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
        [before.greater(proxy); 2]
    }
}

impl<G: Space, const WINDOWED: bool> Grid for DiscreteFrechet<G, WINDOWED> {
    type Space = G;
    const SHORTCUT_IN_SINGLE: usize = 3 * WORTH_A_WALK;

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn distance(&self, proxy: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.distance_of(proxy)
    }

    fn ceiling(&self, cutoff: f64, _: &Track, _: &Track) -> f64 {
        self.0.space.proxy_above(cutoff)
    }

    fn shortcut(&self, level: Level, a: &Track, b: &Track, ceiling: f64) -> Option<f64> {
        if WINDOWED || a.len() * b.len() < WORTH_A_WALK * (a.len() + b.len()) {
            return None;
        }
        let between = |i: usize, j: usize| self.0.space.proxy(a.fix::<Self>(i), b.fix::<Self>(j));
        let ends = between(0, 0).greater(between(a.len() - 1, b.len() - 1));
        let [from_a, from_b] = vectorize!(level, zero => {
            [self.farthest_landmark(zero, a, b), self.farthest_landmark(zero, b, a)]
        });
        let floor = ends.greater(from_a).greater(from_b);
        let (a, b) = if from_b > from_a { (b, a) } else { (a, b) };
        let is_near =
            |waiting: &[f64], _: &[f64], to: &[f64]| self.0.space.proxy(waiting, to) <= floor;
        let walks =
            |a: &Track, b: &Track| greedy::walks::<G>(a.values(), b.values(), true, is_near);
        (floor > ceiling || walks(a, b) || walks(b, a)).then_some(floor)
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

/// The fixes that lie farthest out in eight directions.
fn outermost<G: Space>(curve: Curve) -> [usize; MAX_LANES] {
    let (mut extents, mut fixes) = ([f64::NEG_INFINITY; MAX_LANES], [0; MAX_LANES]);
    for (fix, point) in curve.points.chunks_exact(G::DIMS).enumerate() {
        let (x, y, skew) = (point[0], point[1], point[0] - point[1]);
        let third = if G::DIMS == 3 { point[2] } else { x + y };
        for (direction, extent) in
            [x, y, skew, third, -x, -y, -skew, -third].into_iter().enumerate()
        {
            fixes[direction] =
                std::hint::select_unpredictable(extent > extents[direction], fix, fixes[direction]);
            extents[direction] = extent.greater(extents[direction]);
        }
    }
    fixes
}

impl<G: Space, const WINDOWED: bool> FeatureBounds for DiscreteFrechet<G, WINDOWED> {
    fn features(&self, curve: Curve) -> Features {
        Features::for_leash::<G>(curve, self.0.time_window())
    }

    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        region.leash(&self.0.space, query, self.0.time_window())
    }

    fn sketch(&self, curve: Curve) -> Option<Sketch> {
        (!WINDOWED).then(|| Sketch::Blocks(Blocks::of_fixes::<G>(curve)))
    }

    fn chord(&self, distance: f64) -> f64 {
        self.0.space.proxy_above(distance).sqrt()
    }
}
