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
pub use gaps::{LEAST_MAX_GAP, default_max_gaps, long_steps};
pub use jumps::drop_jumps;
pub use log::{Log, Ticks, to_ticks};
pub use resample::{Sampler, Samples, locate};
pub use simplify::simplify;
pub use speeds::{speeds, travel};

/// For every fix of `curves`, whether `mark` marks it. Each thread has its own copy of `mark`, and
/// so of any space that it works in.
fn mark_fixes(
    curves: &Curves,
    geometry: Geometry,
    run: &mut Run,
    mark: impl FnMut(Curve, &mut [bool], &Stop) + Clone + Sync,
) -> Result<Vec<bool>, Error> {
    const CELLS_PER_FIX: f64 = 100.0;
    if curves.columns().dims != geometry.dims() {
        return Err(Error::Invalid("the curves are not of this geometry"));
    }
    let mut marks = vec![false; curves.fixes()];
    let mut tracks = Vec::from_iter(log::runs(&mut marks, curves.iter().map(|curve| curve.len)));
    let cells = CELLS_PER_FIX * curves.fixes() as f64;
    run.fill(&mut tracks, curves.len().div_ceil(16).max(1), cells, |first, tracks, stop| {
        let mut mark = mark.clone();
        (first..).zip(tracks).for_each(|(track, marks)| mark(curves.get(track), marks, stop));
    })?;
    Ok(marks)
}
