//! One function per verb.

use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::measures::Detail;
use waykin_core::search::{self, Search};
use waykin_core::{Curve, pairs};

use crate::curves::{Array, Curves};
use crate::measures::Measure;
use crate::running::{Control, level};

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

#[pyfunction]
pub fn pdist(
    py: Python,
    measure: &Measure,
    curves: &Curves,
    out: Matrix,
    control: Control,
) -> PyResult<()> {
    fill!(py, control, out, |cells, run| pairs::pdist(&*measure.0, &curves.0, cells, run))
}

#[pyfunction]
pub fn cdist(
    py: Python,
    measure: &Measure,
    a: &Curves,
    b: &Curves,
    out: Matrix,
    control: Control,
) -> PyResult<()> {
    fill!(py, control, out, |cells, run| pairs::cdist(&*measure.0, &a.0, &b.0, cells, run))
}

#[pyclass(frozen, module = "waykin._core")]
pub struct Index {
    measure: Py<Measure>,
    curves: Py<Curves>,
    index: search::Index,
}

impl Index {
    fn search<'a>(&'a self, queries: Option<&'a Curves>) -> Search<'a> {
        Search {
            measure: &*self.measure.get().0,
            curves: &self.curves.get().0,
            index: &self.index,
            queries: queries.map(|queries| &queries.0),
        }
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(
        py: Python,
        measure: Py<Measure>,
        curves: Py<Curves>,
        control: Control,
    ) -> PyResult<Self> {
        let index =
            control.run(py, |run| search::Index::new(&*measure.get().0, &curves.get().0, run))?;
        Ok(Self { measure, curves, index })
    }

    fn knn(
        &self,
        py: Python,
        queries: Option<&Curves>,
        k: usize,
        mut indices: PyReadwriteArray1<i64>,
        mut distances: PyReadwriteArray1<f64>,
        control: Control,
    ) -> PyResult<()> {
        let (indices, distances) = (indices.as_slice_mut()?, distances.as_slice_mut()?);
        control.run(py, |run| search::knn(self.search(queries), k, indices, distances, run))
    }

    /// Returns each query's number of neighbours, and then all their indices and distances.
    fn within<'py>(
        &self,
        py: Python<'py>,
        queries: Option<&Curves>,
        radius: f64,
        most: usize,
        control: Control,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i64>, Array<'py, f64>)> {
        let (counts, indices, distances) = control.run(py, |run| {
            let rows = search::within(self.search(queries), radius, most, run)?;
            let counts: Vec<i64> = rows.iter().map(|row| row.len() as i64).collect();
            let total = rows.iter().map(Vec::len).sum();
            let mut columns = (Vec::with_capacity(total), Vec::with_capacity(total));
            columns.extend(
                rows.into_iter().flatten().map(|found| (found.index as i64, found.distance)),
            );
            Ok((counts, columns.0, columns.1))
        })?;
        Ok((counts.into_pyarray(py), indices.into_pyarray(py), distances.into_pyarray(py)))
    }
}

#[pyfunction]
pub fn poisson_binomial<'py>(
    py: Python<'py>,
    probabilities: PyReadonlyArray1<f64>,
) -> PyResult<(usize, Array<'py, f64>)> {
    const CELLS_PER_TRIAL: f64 = 4.0;
    let (probabilities, level) = (probabilities.as_slice()?, level());
    let cells = CELLS_PER_TRIAL * probabilities.len() as f64;
    let count = Control::default().run(py, |run| {
        run.single(cells, |stop| waykin_core::poisson_binomial(probabilities, level, stop))
    })?;
    Ok((count.first, count.masses.into_pyarray(py)))
}
