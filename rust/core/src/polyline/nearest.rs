//! The distance from every vertex of one curve to the other, in about √n steps each.
//!
//! The segments are taken in *runs*. A run stays within a known distance of the chord between its
//! ends, so one look at that chord tells whether any of it could be nearer than the best so far.

use std::ops::Range;

use super::{Polylines, Routes, Segments};
use crate::curves::Curve;
use crate::geometry::{MARGIN, Space, Way, sphere};
use crate::simd::{Float, Real};
use crate::track::{Fix, Track, broadcast};

/// Shorter runs cost more in branches than they save.
const SHORTEST_RUN: usize = 8;

/// A curve as segments, with the chords of its runs. The segments are [`Routes`], or in single
/// precision uncut [`Polylines`].
#[derive(Default)]
pub(crate) struct Chain<E = f64> {
    pub routes: Track<E>,
    run: usize,
    corners: Vec<f64>,
    chords: Track<E>,
    /// How far each run strays from its chord, or a little more.
    strays: Vec<f64>,
}

impl Chain {
    /// Finds the runs of `curve`, which `routes` must hold.
    pub fn find_runs<G: Space>(&mut self, space: &G, curve: Curve) {
        self.run = (curve.len.isqrt() / 2).max(SHORTEST_RUN);
        let point = |fix: usize| curve.point::<G>(fix.min(curve.len - 1));
        let runs = curve.len.div_ceil(self.run);
        self.corners.clear();
        (0..=runs).for_each(|run| self.corners.extend_from_slice(point(run * self.run)));
        let corners = Curve { len: runs + 1, points: &self.corners, ..Curve::default() };
        self.chords.load(&Polylines::uncut(space.clone()), corners);

        self.strays.clear();
        for run in 0..runs {
            let chord = self.chords.fix::<Polylines<G, false>>(run);
            let (mut farthest, mut longest) = (0.0, 0.0);
            for fix in self.segments(run) {
                farthest = Polylines::<G, false>::gap(point(fix), chord).greater(farthest);
                longest = space.proxy(point(fix), point(fix + 1)).greater(longest);
            }
            // Gaps are rounded by a share of the segments' length, and points on the sphere lie
            // up to a few nanometres off it.
            let rounding = MARGIN * self.run as f64 * longest.sqrt() + 1e-99;
            let bulge = if G::CURVED { sphere::sag(longest) + 1e-6 } else { 0.0 };
            self.strays.push(farthest.sqrt() + rounding + bulge);
        }
    }
}

impl Chain<f32> {
    /// Becomes a copy of `exact`, whose routes are straight.
    pub fn round<G: Space>(&mut self, exact: &mut Chain) {
        /// In single precision, so few segments are quicker to scan than to choose among.
        const FEW: usize = 48;
        let bounds = exact.routes.find_box::<G>();
        self.routes.round::<G>(&exact.routes, bounds);
        self.strays.clear();
        self.run = exact.routes.len();
        if self.run > FEW && !exact.strays.is_empty() {
            self.run = exact.run;
            self.chords.round::<G>(&exact.chords, bounds);
            self.strays.extend(&exact.strays);
        }
    }
}

impl<E: Float> Chain<E> {
    #[inline(always)]
    fn segments(&self, run: usize) -> Range<usize> {
        run * self.run..self.routes.len().min((run + 1) * self.run)
    }
}

/// Finds what is nearest on one chain to vertices that come in the order of their curve.
pub(crate) struct Nearest<'a, E> {
    chain: &'a Chain<E>,
    /// The run that was last found nearest, and so is tried first.
    run: usize,
}

impl<'a, E: Float> Nearest<'a, E> {
    pub fn on(chain: &'a Chain<E>) -> Self {
        Self { chain, run: 0 }
    }

    /// The least squared gap of each of `vertices`.
    #[inline(always)]
    pub fn gaps<G: Space, S: Segments, V: Real<Element = E>>(&mut self, vertices: &Fix<V>) -> V {
        let (chain, tried) = (self.chain, self.run);
        let mut least = self.gaps_to_run::<S, V>(vertices, tried);
        let mut distance = least.root() * (1.0 + MARGIN);
        for (run, &stray) in chain.strays.iter().enumerate() {
            let reach = distance + distance.splat(stray);
            let to_chord = Polylines::<G, false>::gaps(vertices, &chain.chords, run);
            if run != tried && V::any(to_chord.at_most(reach * reach)) {
                let gaps = self.gaps_to_run::<S, V>(vertices, run);
                let is_nearer = !V::all(least.at_most(gaps));
                self.run = std::hint::select_unpredictable(is_nearer, run, self.run);
                least = least.lesser(gaps);
                distance = least.root() * (1.0 + MARGIN);
            }
        }
        least
    }

    #[inline(always)]
    fn gaps_to_run<S: Segments, V: Real<Element = E>>(&self, vertices: &Fix<V>, run: usize) -> V {
        let mut least = vertices[0].splat(f64::INFINITY);
        for segment in self.chain.routes.between::<S>(self.chain.segments(run)) {
            least = least.shorter(S::gap(vertices, &broadcast(least, segment)));
        }
        least
    }
}

impl Nearest<'_, f64> {
    /// The least squared gap of one vertex, and where it is attained as a fractional number of fixes.
    pub fn point<G: Space>(&mut self, vertex: &Fix<f64>) -> (f64, f64) {
        let (least, routes) = (self.gaps::<G, Routes<G>, f64>(vertex), &self.chain.routes);
        let mut segments = self.chain.segments(self.run);
        let index =
            segments.find(|&index| Routes::<G>::gaps(vertex, routes, index) == least).unwrap_or(0);
        let [start, end] =
            [index, (index + 1).min(routes.len() - 1)].map(|fix| routes.fix::<Routes<G>>(fix));
        (least, index as f64 + Way::<G>::between(start, end).nearest(vertex))
    }
}
