//! Edit distance on real sequences (Chen, Özsu and Oria, 2005): the number of insertions,
//! deletions and substitutions, where fixes within a tolerance are equal.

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

/// EDR, a count of edits.
pub fn edr(geometry: Geometry, tolerance: f64) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => Swept::boxed(Edr(Tolerance::new(space, tolerance))))
}

struct Edr<G>(Tolerance<G>);

impl<G: Space> Layout for Edr<G> {
    const CHANNELS: usize = G::DIMS;

    fn lay_out(&self, curve: Curve, track: &mut Track) {
        Tolerance::<G>::lay_out(curve, track);
    }
}

impl<G: Space> Recurrence for Edr<G> {
    const DIMS: usize = G::DIMS;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let (is_match, matched) = self.0.matches(a, b, from.diagonal[0]);
        let edited =
            from.diagonal[0].shorter(from.left[0]).shorter(from.above[0]) + a[0].splat(1.0);
        [V::select(is_match, matched.shorter(edited), edited); 2]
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

impl<G: Space> Grid for Edr<G> {
    type Space = G;
    const COUNTS: bool = true;

    fn suits_single(&self, a: &Track, b: &Track) -> bool {
        Tolerance::<G>::suits_single(a, b)
    }

    fn shortcut(&self, _: Level, a: &Track, b: &Track, _: f64, _: bool) -> Option<f64> {
        self.0.rules_out(a, b).then_some((a.len().max(b.len()) - 1) as f64)
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }

    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn ceiling(&self, cutoff: f64, _: &Track, _: &Track) -> f64 {
        cutoff + 1.0
    }

    fn explain(&self, path: &[Step], _: &Track, _: &Track, _: &Stop) -> Detail {
        Detail::Fixes(Step::aligned(path))
    }
}

impl<G: Space> Matching for Edr<G> {
    fn least(matches: usize, n: usize, m: usize) -> f64 {
        (n.max(m) - matches) as f64
    }
}
