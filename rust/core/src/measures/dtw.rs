//! Dynamic time warping: the least sum of distances over a monotone coupling of the fixes.

use super::parts::coupling::{Coupling, coupled};
use super::parts::timed::Timed;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{
    BUNDLE, Bounds, FeatureBounds, FeatureBox, Features, Gaps, Grain, Runs, sum_of_nearest_steps,
};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, MARGIN, Space};
use crate::measures::parts::grid::{Grid, LONGEST_SUM_IN_SINGLE, Swept};
use crate::simd::Real;
use crate::sweep::{Edges, Neighbours, Recurrence, State, UNITS};
use crate::track::{Layout, Track};
use crate::window::{Gate, Window};

/// Dynamic time warping, in the unit of the positions.
pub fn dtw(geometry: Geometry, window: Option<Window>) -> Result<Box<dyn Measure>, Error> {
    coupled!(geometry, window, coupling => {
        let window = coupling.time_window();
        Timed::boxed(Swept(Dtw::<_, _, false>(coupling)), window, || Detail::Fixes(Vec::new()))
    })
}

/// The recurrence with no window, whose fixes are bare points.
pub(crate) fn dtw_cells<G: Space>(space: G) -> impl Recurrence {
    Dtw::<_, _, false>(Coupling::<G, false> { space, window: None })
}

struct Dtw<G, const WINDOWED: bool, const IN_UNITS: bool = false>(Coupling<G, WINDOWED>);

impl<G: Space, const WINDOWED: bool, const IN_UNITS: bool> Layout for Dtw<G, WINDOWED, IN_UNITS> {
    const CHANNELS: usize = Coupling::<G, WINDOWED>::CHANNELS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        self.0.lay_out(curve, track);
    }
}

impl<G: Space, const WINDOWED: bool, const IN_UNITS: bool> Recurrence
    for Dtw<G, WINDOWED, IN_UNITS>
{
    const DIMS: usize = G::DIMS;
    const GATE: Option<Gate> = Coupling::<G, WINDOWED>::GATE;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        self.cell_near(Edges::BOTH, a, b, from)
    }

    #[inline(always)]
    fn cell_near<V: Real>(&self, edges: Edges, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let (before, distance) = self.0.enter(edges, a, b, from, self.0.space.distance(a, b));
        [if IN_UNITS { before.plus_units(distance * a[UNITS]) } else { before + distance }; 2]
    }

    #[inline(always)]
    fn dearest_cell(&self, proxy: f64) -> Option<f64> {
        IN_UNITS.then(|| self.0.space.distance_of(proxy))
    }
}

impl<G: Space, const WINDOWED: bool> Grid for Dtw<G, WINDOWED> {
    type Space = G;

    fn suits_single(&self, a: &Track, b: &Track) -> bool {
        a.len() + b.len() <= LONGEST_SUM_IN_SINGLE
    }

    fn in_units(&self) -> Option<impl Recurrence> {
        Some(Dtw::<G, WINDOWED, true>(self.0.clone()))
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(self)
    }

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    /// A search with no cutoff yet meets near pairs, for which a greedy coupling gives a good one.
    fn ceiling(&self, cutoff: f64, a: &Track, b: &Track) -> f64 {
        if WINDOWED || cutoff < f64::MAX {
            return cutoff;
        }
        sum_of_nearest_steps(&self.0.space, a.values(), b.values()) * (1.0 + MARGIN)
    }
}

impl<G: Space, const WINDOWED: bool> FeatureBounds for Dtw<G, WINDOWED> {
    fn features(&self, curve: Curve) -> Features {
        Features::of(curve).with_ends(curve).with_box(curve).with_centroid(curve)
    }

    /// Every fix is coupled with some point of the other curve's box. Distance to a box is convex,
    /// so the sum over the fixes is at least their number times the distance from their centroid.
    #[inline(always)]
    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        let (starts, ends) = region.end_gaps(query);
        let ends =
            if query.len() > 1.0 || region.shortest() > 1.0 { starts + ends } else { starts };
        let (from_query, to_query) = region.centroid_gaps(query);
        let sums = (query.len() * from_query).greater(region.shortest() * to_query);
        region.rounded_down(
            query,
            ends.greater(sums).greater(region.time_gap(query, self.0.time_window())),
        )
    }

    fn is_worth_estimating(&self, query: &Features) -> bool {
        2 * query.len() as usize <= LONGEST_SUM_IN_SINGLE
    }

    fn runs(&self, curve: Curve, grain: Grain) -> Option<Runs> {
        Some(Runs::of_fixes::<G>(curve, grain))
    }

    fn bounds_from_gaps(&self, mut gaps: Gaps, limit: f64) -> [f64; BUNDLE] {
        gaps.least_coupling(limit)
    }
}
