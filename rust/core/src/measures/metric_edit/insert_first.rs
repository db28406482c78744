//! All insertions first. The string grows into a merge of both and then shrinks, so the distance
//! is twice the length of the shortest merge, less the lengths of the two strings.

use crate::bounds::{Bounds, FeatureBounds, FeatureBox, Features};
use crate::curves::{Columns, Curve};
use crate::geometry::{MARGIN, Space};
use crate::measures::Detail;
use crate::measures::parts::grid::{Grid, LONGEST_SUM_IN_SINGLE};
use crate::measures::parts::script::{Place, replay};
use crate::simd::Real;
use crate::sweep::{Neighbours, Recurrence, State, Step, extents};
use crate::threads::Stop;
use crate::track::{Layout, Track};

pub(super) struct InsertFirst<G>(pub G);

impl<G: Space> InsertFirst<G> {
    /// The edits that touch the places in `order`, when all stand as in `merged`.
    pub fn edits(
        &self,
        merged: &[Place],
        order: &[Place],
        tracks: [&Track; 2],
        stop: &Stop,
    ) -> Detail {
        let point = |place: Place| tracks[place.side].fix::<Self>(place.index + 1);
        let distance = |from, to| self.0.distance(point(from), point(to));
        Detail::Edits(replay(merged, order, distance, stop))
    }
}

impl<G: Space> Layout for InsertFirst<G> {
    /// The point, then the step to it.
    const CHANNELS: usize = G::DIMS + 1;

    /// A copy of the first place gives the grid its border. The summary is the path's length.
    fn lay_out(&self, curve: Curve, track: &mut Track) {
        track.push(&curve.points[..G::DIMS]);
        track.push(&[0.0]);
        for (point, step) in curve.points.chunks_exact(G::DIMS).zip(super::steps(&self.0, curve)) {
            track.push(point);
            track.push(&[step]);
            track.summary += step;
        }
    }
}

/// Cell (i, j) holds the shortest merge of i places of one string and j of the other: first of
/// those that end in the one, then of those that end in the other.
impl<G: Space> Recurrence for InsertFirst<G> {
    const DIMS: usize = G::DIMS;
    const STATES: usize = 2;

    #[inline(always)]
    fn cell<V: Real>(&self, a: &[V], b: &[V], from: Neighbours<V>) -> State<V> {
        let across = self.0.distance(a, b);
        [
            (from.above[0] + a[G::DIMS]).lesser(from.above[1] + across),
            (from.left[1] + b[G::DIMS]).lesser(from.left[0] + across),
        ]
    }
}

impl<G: Space> Grid for InsertFirst<G> {
    type Space = G;

    /// The lengths are taken off again, but not their rounding. So they must be of the order of the
    /// extents, by which the error is stated.
    fn suits_single(&self, a: &Track, b: &Track) -> bool {
        const MOST_WINDING: f64 = 25.0;
        a.len() + b.len() <= LONGEST_SUM_IN_SINGLE
            && a.summary + b.summary <= MOST_WINDING * extents(a, b)
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(self)
    }

    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn distance(&self, merge: f64, a: &Track, b: &Track) -> f64 {
        (2.0 * merge - (a.summary + b.summary)).greater(0.0)
    }

    fn ceiling(&self, cutoff: f64, a: &Track, b: &Track) -> f64 {
        cutoff.midpoint(a.summary + b.summary) * (1.0 + MARGIN)
    }

    fn explain(&self, path: &[Step], a: &Track, b: &Track, stop: &Stop) -> Detail {
        let place =
            |step: &Step| Place { side: step.state, index: [step.i, step.j][step.state] - 1 };
        let merged: Vec<Place> = path.iter().skip(1).map(place).collect();
        let mut order = merged.clone();
        order.sort_by_key(|place| 1 - place.side);
        self.edits(&merged, &order, [a, b], stop)
    }
}

impl<G: Space> FeatureBounds for InsertFirst<G> {
    fn features(&self, curve: Curve) -> Features {
        super::features(&self.0, curve)
    }

    fn lower_bound(&self, query: &Features, region: &FeatureBox) -> f64 {
        super::lower_bound(query, region)
    }
}
