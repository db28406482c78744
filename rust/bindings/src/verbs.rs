//! One function per verb.

use numpy::prelude::*;
use numpy::{PyArray1, PyReadwriteArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::Curve;
use waykin_core::measures::Detail;
use waykin_core::pairs::{self, Precision};

use crate::curves::Curves;
use crate::measures::Measure;
use crate::running::Control;

fn only(curves: &Curves) -> PyResult<Curve<'_>> {
    curves.0.iter().next().ok_or_else(|| PyValueError::new_err("there is no curve"))
}

#[pyfunction]
pub fn distance(py: Python, measure: &Measure, a: &Curves, b: &Curves) -> PyResult<f64> {
    let (a, b) = (only(a)?, only(b)?);
    Control::default().run(py, |run| pairs::distance(&*measure.0, a, b, run))
}

#[pyfunction]
pub fn align(py: Python, measure: &Measure, a: &Curves, b: &Curves) -> PyResult<(f64, Py<PyAny>)> {
    let (a, b) = (only(a)?, only(b)?);
    let alignment = Control::default().run(py, |run| pairs::align(&*measure.0, a, b, run))?;
    let detail = match alignment.detail {
        Detail::Fixes(pairs) => {
            PyArray1::from_iter(py, pairs.as_flattened().iter().map(|&fix| fix as i64))
                .into_py_any(py)
        }
        Detail::Points(pairs) => pairs.into_flattened().into_pyarray(py).into_py_any(py),
        Detail::Edits(edits) => {
            let mut columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = Default::default();
            columns.extend(
                edits.iter().map(|edit| (edit.inserts, edit.position, edit.index, edit.cost)),
            );
            columns.into_py_any(py)
        }
    };
    Ok((alignment.distance, detail?))
}

#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Double(PyReadwriteArray1<'py, f64>),
    Single(PyReadwriteArray1<'py, f32>),
}

/// Runs `$fill` with `$cells` the cells of a [`Matrix`] of either type.
macro_rules! fill {
    ($py:ident, $control:ident, $out:ident, |$cells:ident, $run:ident| $fill:expr) => {
        match $out {
            Matrix::Double(mut out) => {
                out.as_slice_mut().map(|$cells| $control.run($py, |$run| $fill))?
            }
            Matrix::Single(mut out) => {
                out.as_slice_mut().map(|$cells| $control.run($py, |$run| $fill))?
            }
        }
    };
}

fn precision(single: bool) -> Precision {
    if single { Precision::Single } else { Precision::Double }
}

#[pyfunction]
#[pyo3(signature = (measure, curves, out, control, single = false))]
pub fn pdist(
    py: Python,
    measure: &Measure,
    curves: &Curves,
    out: Matrix,
    control: Control,
    single: bool,
) -> PyResult<()> {
    fill!(py, control, out, |cells, run| pairs::pdist(
        &*measure.0,
        &curves.0,
        precision(single),
        cells,
        run
    ))
}

#[pyfunction]
#[pyo3(signature = (measure, a, b, out, control, single = false))]
pub fn cdist(
    py: Python,
    measure: &Measure,
    a: &Curves,
    b: &Curves,
    out: Matrix,
    control: Control,
    single: bool,
) -> PyResult<()> {
    fill!(py, control, out, |cells, run| pairs::cdist(
        &*measure.0,
        &a.0,
        &b.0,
        precision(single),
        cells,
        run
    ))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(distance, module)?)?;
    module.add_function(wrap_pyfunction!(align, module)?)?;
    module.add_function(wrap_pyfunction!(pdist, module)?)?;
    module.add_function(wrap_pyfunction!(cdist, module)?)?;
    Ok(())
}
