//! Nearest and radius searches.

use numpy::PyReadwriteArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use waykin_core::search::{self, Search};

use crate::curves::{Array, Curves};
use crate::measures::Measure;
use crate::running::Control;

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

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Index>()?;
    Ok(())
}
