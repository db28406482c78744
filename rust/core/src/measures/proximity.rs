//! What Hausdorff and SSPD share: the distance from each fix of one curve to the other's polyline.

use super::{Alignment, Detail, Kernel, Measure};
use crate::curves::{Columns, Curve, Size};
use crate::polyline::{Loaded, Polylines, Vertices};
use crate::search::{Bounds, Outlines};
use crate::simd::{Level, Real, vectorize};
use crate::space::Space;
use crate::sweep::Track;
use crate::threads::Stop;

pub(super) type Lines<G> = Polylines<G, false>;

/// Two curves, each with its polyline.
pub(super) struct Pair<'a, G> {
    pub lines: &'a Lines<G>,
    curves: [Curve<'a>; 2],
    tracks: [&'a Track; 2],
    pub level: Level,
    pub stop: &'a Stop,
}

impl<G: Space> Pair<'_, G> {
    /// The fixes of curve `from`, which is 0 or 1, and the polyline of the other.
    #[inline(always)]
    pub fn direction(&self, from: usize) -> (Vertices<'_>, &Track) {
        (Vertices::of_curve::<G>(self.curves[from]), self.tracks[1 - from])
    }

    pub fn sag(&self) -> f64 {
        self.tracks[0].summary.greater(self.tracks[1].summary)
    }

    /// Calls `visit` for each fix of curve `from` in turn, with its squared distance from the other
    /// curve and the number of the nearest segment, until it returns false.
    #[inline(always)]
    pub fn for_each_nearest(&self, from: usize, mut visit: impl FnMut(f64, usize) -> bool) {
        vectorize!(self.level, zero => nearest_segments::<G, _>(zero, self.direction(from), self.stop, &mut visit));
    }

    /// Each fix of either curve with the nearest point of the other, and their squared distance.
    pub fn nearest_points(&self) -> Vec<(f64, [f64; 2])> {
        let mut nearest = Vec::new();
        for from in [0, 1] {
            let ((fixes, line), before) = (self.direction(from), nearest.len());
            let positions = self.lines.positions(self.curves[1 - from]);
            self.for_each_nearest(from, |squared, segment| {
                let fix = nearest.len() - before;
                let fraction = Lines::<G>::nearest(fixes.get(fix), line.fix::<Lines<G>>(segment));
                let mut point = [fix as f64; 2];
                point[1 - from] = positions[segment].start
                    + fraction * (positions[segment].end - positions[segment].start);
                nearest.push((squared, point));
                true
            });
        }
        nearest
    }
}

#[inline(always)]
fn nearest_segments<G: Space, V: Real>(
    zero: V,
    (fixes, line): (Vertices, &Track),
    stop: &Stop,
    visit: &mut impl FnMut(f64, usize) -> bool,
) {
    for first in (0..fixes.len).step_by(V::LANES).take_while(|_| !stop.raised()) {
        let lanes = Lines::<G>::gather(zero, fixes, first, 1);
        let (mut least, mut nearest) = (zero.splat(f64::INFINITY), zero);
        for segment in 0..line.len() {
            let gaps = Lines::<G>::gap(&lanes, &line.broadcast::<Lines<G>, V>(zero, segment));
            nearest = V::select(least.at_most(gaps), nearest, zero.splat(segment as f64));
            least = least.lesser(gaps);
        }
        for lane in 0..V::LANES.min(fixes.len - first) {
            if !visit(least.lane(lane), nearest.lane(lane) as usize) {
                return;
            }
        }
    }
}

/// A summary of the distances from fixes to polylines.
pub(super) trait Proximity<G>: Outlines + Send + 'static {
    /// The distance, or the finer lines that it needs.
    fn measure(pair: &Pair<G>, cutoff: f64) -> Result<f64, Lines<G>>;

    /// The pairs of points that attain it.
    fn explain(pair: &Pair<G>) -> Vec<[f64; 2]>;
}

/// The [`Measure`] of a [`Proximity`].
pub(super) struct Proximal<P, G> {
    summary: P,
    lines: Lines<G>,
}

impl<P: Proximity<G>, G: Space> Proximal<P, G> {
    pub fn boxed(summary: P, space: G) -> Box<dyn Measure> {
        Box::new(Self { summary, lines: Lines::untimed(space) })
    }

    /// Measures on `lines` or finer ones, and hands the distance to `finish` with the final pair.
    fn finely<T>(
        mut lines: Lines<G>,
        curves: [Curve; 2],
        level: Level,
        stop: &Stop,
        finish: impl Fn(f64, &Pair<G>) -> T,
    ) -> T {
        loop {
            let tracks = curves.map(|curve| Track::of(&lines, curve));
            let pair = Pair { lines: &lines, curves, tracks: tracks.each_ref(), level, stop };
            match P::measure(&pair, f64::INFINITY) {
                Err(finer) if !stop.raised() => lines = finer,
                outcome => return finish(outcome.unwrap_or(f64::INFINITY), &pair),
            }
        }
    }
}

impl<P: Proximity<G>, G: Space> Measure for Proximal<P, G> {
    fn columns(&self) -> Columns {
        Columns::points::<G>()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        Box::new(ProximalKernel { measure: self, level, stop, loaded: Loaded::default() })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        Self::finely(self.lines.clone(), [a, b], level, stop, |distance, pair| Alignment {
            distance,
            detail: Detail::Points(P::explain(pair)),
        })
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Outlines(&self.summary)
    }

    fn effort(&self, curve: Curve) -> f64 {
        self.lines.count(curve) as f64
    }

    fn refusal(&self, size: Size) -> Option<&'static str> {
        self.lines.refusal(size)
    }
}

struct ProximalKernel<'a, P, G> {
    measure: &'a Proximal<P, G>,
    level: Level,
    stop: &'a Stop,
    loaded: Loaded<'a>,
}

impl<'a, P: Proximity<G>, G: Space> Kernel<'a> for ProximalKernel<'a, P, G> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.loaded.set_row(&self.measure.lines, row);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.loaded.set_columns(&self.measure.lines, columns);
    }

    fn compare(&mut self, cells: &mut [f64]) {
        let Self { measure, level, stop, ref loaded } = *self;
        for (column, cell) in cells.iter_mut().enumerate() {
            let tracks = [&loaded.row, &loaded.columns[column]];
            let pair =
                Pair { lines: &measure.lines, curves: loaded.curves(column), tracks, level, stop };
            *cell = P::measure(&pair, *cell).unwrap_or_else(|finer| {
                Proximal::<P, G>::finely(finer, pair.curves, level, stop, |distance, _| distance)
            });
        }
    }
}
