//! The longest common subsequence (Vlachos, Kollios and Gunopulos, 2002), where fixes within a
//! tolerance are equal, as the share of the shorter curve that it leaves out.

use super::parts::cells::Matching;
use super::parts::tolerance::Tolerance;
use super::{Detail, Measure};
use crate::Error;
use crate::bounds::Bounds;
use crate::curves::{Columns, Curve};
use crate::geometry::{Geometry, Space, in_space};
use crate::measures::parts::grid::{Grid, Swept};
use crate::simd::{Level, Real};
use crate::sweep::{Neighbours, Recurrence, State, Step};
use crate::threads::Stop;
use crate::track::{Layout, Track};

/// The LCSS distance, from 0 to 1.
pub fn lcss(geometry: Geometry, tolerance: f64) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Swept::boxed(Lcss(Tolerance::new(space, tolerance))))
}

/// Counts the fixes of both curves that the subsequence leaves out.
pub(super) struct Lcss<G>(pub Tolerance<G>);

impl<G: Space> Layout for Lcss<G> {
    const CHANNELS: usize = G::DIMS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        Tolerance::<G>::lay_out(curve, track);
        track.summary = curve.len as f64;
    }
}

impl<G: Space> Recurrence for Lcss<G> {
    const DIMS: usize = G::DIMS;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let (is_match, matched) = self.0.matches(a, b, from.diagonal[0]);
        let skipped = from.above[0].shorter(from.left[0]) + a[0].splat(1.0);
        [V::select(is_match, matched.shorter(skipped), skipped); 2]
    }

    #[inline(always)]
    fn tolerance(&self) -> f64 {
        self.0.chord
    }

    #[inline(always)]
    fn origin<V: Real>(&self, a: &[V], _: &[V]) -> State<V> {
        [a[0].splat(0.0); 2]
    }
}

impl<G: Space> Grid for Lcss<G> {
    type Space = G;
    const COUNTS: bool = true;

    fn suits_single(&self, a: &Track, b: &Track) -> bool {
        Tolerance::<G>::suits_single(a, b)
    }

    fn shortcut(&self, _: Level, a: &Track, b: &Track, _: f64, _: bool) -> Option<f64> {
        self.0.rules_out(a, b).then_some(a.summary + b.summary)
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }

    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn distance(&self, left_out: f64, a: &Track, b: &Track) -> f64 {
        1.0 - (a.summary + b.summary - left_out) / (2.0 * a.summary.lesser(b.summary))
    }

    fn ceiling(&self, cutoff: f64, a: &Track, b: &Track) -> f64 {
        (a.summary - b.summary).abs() + 2.0 * cutoff * a.summary.lesser(b.summary) + 1.0
    }

    fn explain(&self, path: &[Step], _: &Track, _: &Track, _: &Stop) -> Detail {
        Detail::Fixes(Step::aligned(path))
    }
}

impl<G: Space> Matching for Lcss<G> {
    fn least(matches: usize, n: usize, m: usize) -> f64 {
        1.0 - matches as f64 / n.min(m) as f64
    }
}
