//! Dynamic time warping: the least sum of distances over a monotone coupling of the fixes.

use super::parts::coupling::{Coupling, coupled};
use super::parts::timed::Timed;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::{FeatureBounds, FeatureBox, Features, Gaps, Runs, Sketch};
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, MARGIN, Space};
use crate::measures::parts::grid::{Grid, LONGEST_SUM_IN_SINGLE, Swept};
use crate::simd::{Level, Real};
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

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn shortcut(&self, _: Level, a: &Track, b: &Track, ceiling: f64) -> Option<f64> {
        let pairs = [(a, b), (b, a)].into_iter().take_while(|_| ceiling < f64::INFINITY);
        pairs.map(|(from, to)| Self::sum_to_box(from, to)).find(|&bound| bound > ceiling)
    }
}

impl<G: Space, const WINDOWED: bool> Dtw<G, WINDOWED> {
    /// A lower bound: the distances from all fixes of one curve to the other's bounding box.
    fn sum_to_box(from: &Track, to: &Track) -> f64 {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for fix in to.fixes::<Self>() {
            for axis in 0..G::DIMS {
                (low[axis], high[axis]) =
                    (low[axis].lesser(fix[axis]), high[axis].greater(fix[axis]));
            }
        }
        let outside = |fix: &[f64], axis: usize| {
            (fix[axis] - fix[axis].greater(low[axis]).lesser(high[axis])).powi(2)
        };
        let gaps = from
            .fixes::<Self>()
            .map(|fix| (0..G::DIMS).map(|axis| outside(fix, axis)).sum::<f64>().sqrt());
        gaps.sum::<f64>() * (1.0 - MARGIN)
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

    fn sketch(&self, curve: Curve) -> Option<Sketch> {
        Some(Sketch::Runs(Runs::of_fixes::<G>(curve)))
    }

    fn bound_from_gaps(&self, gaps: &Gaps) -> f64 {
        gaps.least_coupling()
    }
}
