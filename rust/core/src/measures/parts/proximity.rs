//! What Hausdorff and SSPD share: the distance from each fix of one curve to the other's polyline.

use crate::bounds::{Bounds, FeatureBounds};
use crate::curves::{Columns, Curve};
use crate::geometry::Space;
use crate::measures::{Alignment, Detail, Kernel, Measure};
use crate::polyline::{Chain, Nearest, Routes, Segments};
use crate::simd::Level;
use crate::threads::Stop;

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

    /// The distance, or perhaps infinity if that is above `cutoff`.
    fn measure(&self, chains: [&Chain; 2], cutoff: f64, level: Level, stop: &Stop) -> f64;

    /// Those of the links from every fix that attain it.
    fn explain(links: Vec<Link>) -> Vec<Link>;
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
    }
}

impl<P: Proximity> Measure for Proximal<P> {
    fn columns(&self) -> Columns {
        Columns::points::<P::Space>()
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns) = Default::default();
        Box::new(ProximalKernel { measure: self, level, stop, row, columns })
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
            distance: self.0.measure(chains.each_ref(), f64::INFINITY, level, stop),
            detail: Detail::Points(P::explain(links).into_iter().map(|link| link.ends).collect()),
        }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Features(&self.0)
    }
}

struct ProximalKernel<'a, P> {
    measure: &'a Proximal<P>,
    level: Level,
    stop: &'a Stop,
    row: Chain,
    columns: Vec<Chain>,
}

impl<'a, P: Proximity> Kernel<'a> for ProximalKernel<'a, P> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.measure.load(&mut self.row, row, P::NEEDS_RUNS);
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.resize_with(self.columns.len().max(columns.len()), Chain::default);
        for (chain, &curve) in self.columns.iter_mut().zip(columns) {
            self.measure.load(chain, curve, P::NEEDS_RUNS);
        }
    }

    fn compare(&mut self, cells: &mut [f64]) {
        for (cell, column) in cells.iter_mut().zip(&self.columns) {
            *cell = self.measure.0.measure([&self.row, column], *cell, self.level, self.stop);
        }
    }
}
