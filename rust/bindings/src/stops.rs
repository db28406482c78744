//! Stops.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use waykin_core::steps;

use crate::curves::Array;
use crate::running::Control;
use crate::steps::LogArrays;

/// Returns the track, first fix and last fix of each stop; then the centres, flat.
#[pyfunction]
fn stops<'py>(
    py: Python<'py>,
    log: LogArrays,
    gaps: PyReadonlyArray1<bool>,
    radius: f64,
    min_duration: f64,
) -> PyResult<([Array<'py, i64>; 3], Array<'py, f64>)> {
    let (log, gaps) = (log.log()?, gaps.as_slice()?);
    let found = Control::default()
        .run(py, |run| steps::stops::stops(&log, gaps, radius, min_duration, run))?;
    let stays = found.iter().flatten();
    let tracks = found.iter().zip(0..).flat_map(|(stays, track)| stays.iter().map(move |_| track));
    let numbers = [
        PyArray1::from_iter(py, tracks),
        PyArray1::from_iter(py, stays.clone().map(|stay| stay.first as i64)),
        PyArray1::from_iter(py, stays.clone().map(|stay| stay.last as i64)),
    ];
    let centers = stays.flat_map(|stay| &stay.center[..log.dims()]).copied();
    Ok((numbers, PyArray1::from_iter(py, centers)))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(stops, module)?)
}
