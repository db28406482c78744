//! What Hausdorff and SSPD share: the distance from each fix of one curve to the other's polyline.

use crate::bounds::{Bounds, FeatureBounds};
use crate::curves::{Columns, Curve};
use crate::geometry::{Space, sphere};
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::polyline::{Chain, Nearest, Polylines, Routes, Segments};
use crate::simd::{Level, Real, vectorize};
use crate::sweep::{is_in_range, spare_error};
use crate::threads::Stop;
use crate::track::outermost;

/// A fix of one curve and the nearest point of the other, as fractional numbers of fixes.
pub(crate) struct Link {
    pub squared: f64,
    pub ends: [f64; 2],
}

/// A summary of the distances from fixes to polylines.
pub(crate) trait Proximity: FeatureBounds + Send + 'static {
    type Space: Space;
    /// Whether [`Self::measure`] needs the chains' runs.
    const NEEDS_RUNS: bool;

    fn space(&self) -> &Self::Space;

    /// The distance, or perhaps infinity if that is above `cutoff`. In single precision it is also
    /// infinite if [`excess`] could take it past the stated error.
    fn measure<S: Segments, V: Real>(
        &self,
        zero: V,
        chains: [&Chain<V::Element>; 2],
        cutoff: f64,
        stop: &Stop,
    ) -> f64;

    /// Those of the links from every fix that attain it.
    fn explain(links: Vec<Link>) -> Vec<Link>;
}

/// The most by which the `distance` to a chord with this much `sag` exceeds that to its arc.
#[inline(always)]
pub(crate) fn excess<V: Real>(distance: V, sag: f64) -> V {
    distance.splat(sag * sag) / distance.greater(distance.splat(sag + 1e-30))
}

/// The [`Measure`] of a [`Proximity`].
pub(crate) struct Proximal<P>(pub P);

impl<P: Proximity> Proximal<P> {
    pub fn boxed(summary: P) -> Box<dyn Measure> {
        Box::new(Self(summary))
    }

    fn load(&self, chain: &mut Chain, curve: Curve, with_runs: bool) {
        chain.routes.load(&Routes(self.0.space().clone()), curve);
        if with_runs {
            chain.find_runs(self.0.space(), curve);
        }
        if !P::NEEDS_RUNS {
            chain.routes.landmarks = outermost::<P::Space>(curve);
        }
    }

    fn load_single(&self, chain: &mut Chain<f32>, curve: Curve, exact: &mut Chain) {
        exact.routes.load(&Polylines::uncut(self.0.space().clone()), curve);
        if P::NEEDS_RUNS {
            exact.find_runs(self.0.space(), curve);
        } else {
            exact.routes.landmarks = outermost::<P::Space>(curve);
        }
        chain.round::<P::Space>(exact);
    }

    fn exact(&self, chains: [&Chain; 2], cutoff: f64, level: Level, stop: &Stop) -> f64 {
        vectorize!(level, zero => self.0.measure::<Routes<P::Space>, _>(zero, chains, cutoff, stop))
    }

    /// The distance in single precision and along chords, if that keeps to the stated error.
    fn estimate(&self, chains: [&Chain<f32>; 2], level: Level, stop: &Stop) -> Option<f64> {
        let [a, b] = chains.map(|chain| &chain.routes);
        // The sag of the chords can shorten a distance by this share.
        let shrinkage = a.summary.greater(b.summary) / sphere::RADIUS;
        if !is_in_range::<P::Space, _>(a, b) || shrinkage > spare_error(1.0, 0.0) {
            return None;
        }
        let distance = vectorize!(level, zero: f32 => {
            self.0.measure::<Polylines<P::Space, false>, _>(zero, chains, f64::INFINITY, stop)
        });
        distance.is_finite().then_some(distance)
    }
}

impl<P: Proximity> Measure for Proximal<P> {
    fn columns(&self) -> Columns {
        Columns::points::<P::Space>()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (doubles, singles, scratch) = Default::default();
        Box::new(ProximalKernel { measure: self, level, stop, doubles, singles, scratch })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let mut chains: [Chain; 2] = Default::default();
        chains.iter_mut().zip([a, b]).for_each(|(chain, curve)| self.load(chain, curve, true));
        let mut links = Vec::with_capacity(a.len + b.len);
        for from in [0, 1] {
            let (fixes, mut nearest) = (&chains[from].routes, Nearest::on(&chains[1 - from]));
            for fix in (0..fixes.len()).take_while(|_| !stop.raised()) {
                let vertex = Routes::<P::Space>::gather(0.0, fixes, fix, 1);
                let (squared, position) = nearest.point::<P::Space>(&vertex);
                let mut ends = [position; 2];
                ends[from] = fix as f64;
                links.push(Link { squared, ends });
            }
        }
        Alignment {
            distance: self.exact(chains.each_ref(), f64::INFINITY, level, stop),
            detail: Detail::Points(P::explain(links).into_iter().map(|link| link.ends).collect()),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(&self.0)
    }
}

/// The row and then the columns, each laid out when a pair first needs it.
#[derive(Default)]
struct Chains<'a, E> {
    waiting: Vec<Option<Curve<'a>>>,
    chains: Vec<Chain<E>>,
}

impl<'a, E: Default> Chains<'a, E> {
    fn set(&mut self, first: usize, curves: &[Curve<'a>]) {
        let len = self.waiting.len().max(first + curves.len());
        self.waiting.resize(len, None);
        self.waiting[first..].iter_mut().zip(curves).for_each(|(slot, &curve)| *slot = Some(curve));
    }

    fn pair(
        &mut self,
        column: usize,
        mut load: impl FnMut(&mut Chain<E>, Curve),
    ) -> [&Chain<E>; 2] {
        if self.chains.len() < self.waiting.len() {
            self.chains.resize_with(self.waiting.len(), Chain::default);
        }
        for index in [0, 1 + column] {
            if let Some(curve) = self.waiting[index].take() {
                load(&mut self.chains[index], curve);
            }
        }
        [&self.chains[0], &self.chains[1 + column]]
    }
}

struct ProximalKernel<'a, P> {
    measure: &'a Proximal<P>,
    level: Level,
    stop: &'a Stop,
    doubles: Chains<'a, f64>,
    singles: Chains<'a, f32>,
    scratch: Chain,
}

impl<P: Proximity> ProximalKernel<'_, P> {
    fn exact(&mut self, column: usize, cutoff: f64) -> f64 {
        let load = |chain: &mut _, curve: Curve| self.measure.load(chain, curve, P::NEEDS_RUNS);
        self.measure.exact(self.doubles.pair(column, load), cutoff, self.level, self.stop)
    }
}

impl<'a, P: Proximity> Kernel<'a> for ProximalKernel<'a, P> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.doubles.set(0, &[row]);
        self.singles.set(0, &[row]);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.doubles.set(1, columns);
        self.singles.set(1, columns);
    }

    fn compare(&mut self, cells: &mut [f64]) {
        for (column, cell) in cells.iter_mut().enumerate() {
            *cell = self.exact(column, *cell);
        }
    }

    fn estimate(&mut self, cells: &mut [f64]) {
        for (column, cell) in cells.iter_mut().enumerate() {
            let load = |chain: &mut _, curve: Curve| {
                self.measure.load_single(chain, curve, &mut self.scratch)
            };
            let chains = self.singles.pair(column, load);
            let estimate = self.measure.estimate(chains, self.level, self.stop);
            *cell = estimate.unwrap_or_else(|| self.exact(column, *cell));
        }
    }
}
