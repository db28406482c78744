//! Running a measure on pairs of curves: one pair, or a whole matrix.

mod matrix;
mod tiles;

use crate::Error;
use crate::curves::{Columns, Curve, Curves, Size};
use crate::measures::{Alignment, Measure};
use crate::threads::{Run, UNWATCHED};
pub use matrix::{Cell, Precision, cdist, pdist};
pub(crate) use tiles::{Reduction, for_all_pairs};

/// What a curve costs beyond its cells, in fixes. It counts where one side is only a fix or two.
const OVERHEAD: f64 = 8.0;

/// The distance between two curves.
pub fn distance(measure: &dyn Measure, a: Curve, b: Curve, run: &mut Run) -> Result<f64, Error> {
    let level = run.level;
    run.single(pair_cells(measure, a, b)?, |stop| {
        let (mut kernel, mut cell) = (measure.kernel(level, stop), [f64::INFINITY]);
        kernel.set_row(a);
        kernel.set_columns(&[b]);
        kernel.compare(&mut cell);
        cell[0]
    })
}

/// The distance between two curves, with what attains it.
pub fn align(measure: &dyn Measure, a: Curve, b: Curve, run: &mut Run) -> Result<Alignment, Error> {
    let level = run.level;
    run.single(pair_cells(measure, a, b)?, |stop| measure.align(a, b, level, stop))
}

/// About how many cells a pair takes, if the measure accepts it.
pub fn pair_cells(measure: &dyn Measure, a: Curve, b: Curve) -> Result<f64, Error> {
    for curve in [a, b] {
        accept(measure, curve.columns(), curve.size())?;
    }
    Ok((measure.effort(a) + OVERHEAD) * (measure.effort(b) + OVERHEAD))
}

/// About how many cells all pairs of two collections take, if the measure accepts them.
/// Counts stop once it is clear that the work must be watched.
pub(crate) fn matrix_cells(measure: &dyn Measure, a: &Curves, b: &Curves) -> Result<f64, Error> {
    for curves in [a, b] {
        accept(measure, curves.columns(), curves.largest())?;
    }
    let at_least = a.fixes() as f64 * b.fixes() as f64;
    let effort =
        |curves: &Curves| curves.iter().map(|curve| measure.effort(curve) + OVERHEAD).sum::<f64>();
    Ok(if at_least >= UNWATCHED || at_least == 0.0 { at_least } else { effort(a) * effort(b) })
}

pub(crate) fn accept(measure: &dyn Measure, columns: Columns, size: Size) -> Result<(), Error> {
    if columns != measure.columns() {
        return Err(Error::Invalid("the curves' columns are not those that the measure reads"));
    }
    measure.refusal(size).map_or(Ok(()), |reason| Err(Error::Invalid(reason)))
}
