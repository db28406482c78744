//! One pass along each track.

mod clip;
mod gaps;
mod jumps;
mod log;
mod resample;
mod simplify;
mod speeds;
pub mod stops;

use crate::Error;
use crate::curves::{Curve, Curves};
use crate::geometry::Geometry;
use crate::threads::{Run, Stop};
pub use clip::{Clip, End};
pub use gaps::{LEAST_MAX_GAP, default_max_gaps};
pub use jumps::drop_jumps;
pub use log::{Log, Ticks, to_ticks};
pub use resample::{Sampler, Samples, locate};
pub use simplify::simplify;
pub use speeds::{speeds, travel};

/// A rule for which fixes to keep. Each thread has its own, as space to work in.
trait Sieve: Clone + Sync {
    /// Marks the fixes to keep. None is marked yet.
    fn sift(&mut self, curve: Curve, keep: &mut [bool], stop: &Stop);
}

/// For every fix of `curves`, whether to keep it.
fn sift_all(
    sieve: &impl Sieve,
    curves: &Curves,
    geometry: Geometry,
    run: &mut Run,
) -> Result<Vec<bool>, Error> {
    const CELLS_PER_FIX: f64 = 100.0;
    if curves.columns().dims != geometry.dims() {
        return Err(Error::Invalid("the curves are not of this geometry"));
    }
    let mut keep = vec![false; curves.fixes()];
    let mut rest = &mut keep[..];
    let marks =
        curves.iter().map(|curve| (curve, rest.split_off_mut(..curve.len).unwrap_or_default()));
    let (mut marks, cells) = (Vec::from_iter(marks), CELLS_PER_FIX * curves.fixes() as f64);
    run.fill(&mut marks, curves.len().div_ceil(16).max(1), cells, |_, marks, stop| {
        let mut sieve = sieve.clone();
        marks.iter_mut().for_each(|(curve, keep)| sieve.sift(*curve, keep, stop));
    })?;
    Ok(keep)
}
