//! Encounters, convoys and passes.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use waykin_core::Error;
use waykin_core::together::{self, Encounter, Likeness, Movers, Rules, Wanted};

use crate::curves::{Array, Curves, Geometry};
use crate::running::{Control, to_python};
use crate::steps::LogArrays;

type Columns<'py, const REALS: usize> = ([Array<'py, i64>; 2], [Array<'py, f64>; REALS]);

/// Curves, their gaps and their owners.
#[derive(FromPyObject)]
struct Side<'py>(Bound<'py, Curves>, PyReadonlyArray1<'py, bool>, PyReadonlyArray1<'py, i64>);

impl Side<'_> {
    fn movers(&self) -> PyResult<Movers<'_>> {
        Ok(Movers { curves: &self.0.get().0, gaps: self.1.as_slice()?, owners: self.2.as_slice()? })
    }
}

/// The fields of [`Rules`], in order.
#[derive(FromPyObject)]
struct Terms(f64, f64, f64, f64, bool, usize);

impl From<Terms> for Rules {
    fn from(
        Terms(radius, min_speed, min_duration, max_break, owners_are_sure, most): Terms,
    ) -> Self {
        Self { radius, min_speed, min_duration, max_break, owners_are_sure, most }
    }
}

fn column<'py, R, T: numpy::Element>(
    py: Python<'py>,
    rows: &[R],
    cell: fn(&R) -> T,
) -> Array<'py, T> {
    Vec::from_iter(rows.iter().map(cell)).into_pyarray(py)
}

/// Returns `i` and `j`; then `start`, `end`, `time`, `distance` and the points, flat.
#[pyfunction]
fn encounters<'py>(
    py: Python<'py>,
    side: Side,
    others: Option<Side>,
    geometry: Geometry,
    terms: Terms,
    control: Control,
) -> PyResult<Columns<'py, 5>> {
    let (movers, others) = (side.movers()?, others.as_ref().map(Side::movers).transpose()?);
    let (found, (distances, points)) = control.run(py, |run| {
        let found = together::encounters(movers, others, geometry.into(), terms.into(), run)?;
        together::closest_approaches(&found, geometry.into(), run).map(|closest| (found, closest))
    })?;
    let rows = [column(py, &found, |pair| pair.i as i64), column(py, &found, |pair| pair.j as i64)];
    let values = [
        column(py, &found, |pair| pair.start),
        column(py, &found, |pair| pair.end),
        column(py, &found, Encounter::time),
        distances.into_pyarray(py),
        points.into_pyarray(py),
    ];
    Ok((rows, values))
}

/// Returns the sizes and all the members; then `start` and `end`. None if there are too many.
#[pyfunction]
fn convoys<'py>(
    py: Python<'py>,
    side: Side,
    geometry: Geometry,
    terms: Terms,
    wanted: (usize, f64, usize),
    control: Control,
) -> PyResult<Option<Columns<'py, 2>>> {
    let (movers, (min_size, min_duration, most)) = (side.movers()?, wanted);
    let found = control.run(py, |run| {
        let pairs = together::encounters(movers, None, geometry.into(), terms.into(), run)?;
        together::convoys(&pairs, Wanted { min_size, min_duration, most }, run)
    })?;
    Ok(found.map(|found| {
        let members = found.iter().flat_map(|convoy| &convoy.members).map(|&row| row as i64);
        let sizes = column(py, &found, |convoy| convoy.members.len() as i64);
        let times =
            [column(py, &found, |convoy| convoy.start), column(py, &found, |convoy| convoy.end)];
        ([sizes, Vec::from_iter(members).into_pyarray(py)], times)
    }))
}

/// Returns the track of each pass; then its first and last fractional fix, and its distance.
#[pyfunction]
fn passes<'py>(
    py: Python<'py>,
    route: LogArrays,
    log: LogArrays,
    gaps: PyReadonlyArray1<bool>,
    measure: &str,
    radius: f64,
    control: Control,
) -> PyResult<(Array<'py, i64>, [Array<'py, f64>; 3])> {
    let likeness = match measure {
        "Frechet" => Likeness::Frechet,
        "DiscreteFrechet" => Likeness::DiscreteFrechet,
        "DTW" => Likeness::Dtw,
        "Edit" => Likeness::Edit,
        _ => return Err(to_python(Error::Invalid("this measure has no free ends"))),
    };
    let (route, log, gaps) = (route.log()?, log.log()?, gaps.as_slice()?);
    let found =
        control.run(py, |run| together::passes(&route, &log, gaps, likeness, radius, run))?;
    let values = [
        column(py, &found, |pass| pass.first),
        column(py, &found, |pass| pass.last),
        column(py, &found, |pass| pass.distance),
    ];
    Ok((column(py, &found, |pass| pass.track as i64), values))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(encounters, module)?)?;
    module.add_function(wrap_pyfunction!(convoys, module)?)?;
    module.add_function(wrap_pyfunction!(passes, module)?)?;
    Ok(())
}
