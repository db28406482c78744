//! What EDR and LCSS share: two fixes match if they are at most a tolerance apart.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::visits::number_visits;
use crate::curves::Curve;
use crate::geometry::{LARGEST_COORDINATE, MARGIN, Space};
use crate::simd::Real;
use crate::sweep::DOUBTFUL;
use crate::threads::Stop;
use crate::track::Track;

/// What a match adds to a count if single precision leaves it in doubt. So a whole count is exact:
/// no path does better even with every doubtful match, and one does as well without any.
const DOUBT: f64 = 1.0 / 2048.0;

pub(crate) struct Tolerance<G> {
    space: G,
    proxy: f64,
    /// The straight line that the tolerance amounts to.
    pub chord: f64,
}

impl<G: Space> Tolerance<G> {
    pub fn new(space: G, distance: f64) -> Self {
        let proxy = space.proxy_at_most(distance);
        Self { space, proxy, chord: proxy.sqrt() }
    }

    /// A copy of the first point gives the grid its border.
    pub fn lay_out(curve: Curve, track: &mut Track) {
        track.push(curve.point::<G>(0));
        track.push(curve.points);
        track.find_box::<G>();
    }

    /// Where the fixes match, and the cost `before` a match with its doubt added.
    #[inline(always)]
    pub fn matches<V: Real>(&self, a: &[V], b: &[V], before: V) -> (V::Mask, V) {
        let proxy = self.space.proxy(a, b);
        if !V::IS_SINGLE {
            return (proxy.at_most(proxy.splat(self.proxy)), before);
        }
        let is_in_doubt = a[DOUBTFUL[0]].at_most(proxy);
        (proxy.at_most(a[DOUBTFUL[1]]), V::select(is_in_doubt, before + proxy.splat(DOUBT), before))
    }

    /// Whether single precision holds every count with all its doubts.
    pub fn suits_single(a: &Track, b: &Track) -> bool {
        (a.len() + b.len()) as f64 * DOUBT < 2.0
    }

    /// Whether their boxes are too far apart for any match.
    pub fn rules_out(&self, a: &Track, b: &Track) -> bool {
        a.bounds
            .zip(b.bounds)
            .is_some_and(|(a, b)| a.squared_gaps(&b).0 * (1.0 - MARGIN) > self.proxy)
    }

    /// Appends a visit for each fix to its cell in a grid as fine as the tolerance.
    pub fn cells_of(&self, curve: Curve, tokens: &mut Vec<u64>, stop: &Stop) {
        let name = |point: &[f64]| point.iter().fold(0, |name, &at| joined(name, self.cell(at)));
        number_visits(curve.points.chunks_exact(G::DIMS).map(name), tokens, stop);
    }

    /// The same to every cell in which a match of the fix could lie. In each cell, no more fixes
    /// can be matched than these visits have in common with those of [`Self::cells_of`].
    pub fn cells_near(&self, query: Curve, tokens: &mut Vec<u64>, stop: &Stop) {
        let mut names = Vec::new();
        for point in query.points.chunks_exact(G::DIMS).take_while(|_| !stop.raised()) {
            let start = names.len();
            names.push(0);
            for at in point {
                let [first, last] = [at - self.reach(), at + self.reach()].map(|at| self.cell(at));
                let so_far = start..names.len();
                for step in 1..=(last - first) as u32 {
                    for index in so_far.clone() {
                        names.push(joined(names[index], first + f64::from(step)));
                    }
                }
                names[so_far].iter_mut().for_each(|name| *name = joined(*name, first));
            }
        }
        number_visits(names.into_iter(), tokens, stop);
    }

    /// No two fixes that match are farther apart along an axis, even if its square underflows.
    fn reach(&self) -> f64 {
        (self.chord * (1.0 + MARGIN)).clamp(1e-150, 4.0 * LARGEST_COORDINATE)
    }

    /// A whole number, which never falls with the coordinate, and is never -0.
    fn cell(&self, coordinate: f64) -> f64 {
        (coordinate / self.reach()).floor() + 0.0
    }
}

/// The name of a cell with one more axis. Cells that share a name only loosen a bound.
fn joined(name: u32, cell: f64) -> u32 {
    FxBuildHasher.hash_one((name, cell.to_bits().swap_bytes())) as u32
}
