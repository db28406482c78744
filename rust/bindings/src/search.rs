//! Nearest and radius searches.

use numpy::PyReadwriteArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use waykin_core::search::{self, Match, Neighbour, Search};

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

    #[expect(clippy::too_many_arguments)]
    fn knn(
        &self,
        py: Python,
        queries: Option<&Curves>,
        k: usize,
        radius: f64,
        mut indices: PyReadwriteArray1<i64>,
        mut distances: PyReadwriteArray1<f64>,
        control: Control,
    ) -> PyResult<()> {
        let (indices, distances) = (indices.as_slice_mut()?, distances.as_slice_mut()?);
        control.run(py, |run| search::knn(self.search(queries), k, radius, indices, distances, run))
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
            let rows = search::within::<Neighbour>(self.search(queries), radius, most, run)?;
            let mut distances = Vec::with_capacity(rows.iter().map(Vec::len).sum());
            let (counts, indices) = columns(rows, |(_, distance)| distances.push(distance));
            Ok((counts, indices, distances))
        })?;
        Ok((counts.into_pyarray(py), indices.into_pyarray(py), distances.into_pyarray(py)))
    }

    /// As `within`, without the distances.
    fn decide<'py>(
        &self,
        py: Python<'py>,
        queries: Option<&Curves>,
        radius: f64,
        most: usize,
        control: Control,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i64>)> {
        let (counts, indices) = control.run(py, |run| {
            Ok(columns(search::within::<u32>(self.search(queries), radius, most, run)?, drop))
        })?;
        Ok((counts.into_pyarray(py), indices.into_pyarray(py)))
    }

    /// Returns the labels and the centres.
    fn routes<'py>(
        &self,
        py: Python<'py>,
        radius: f64,
        min_size: usize,
        most: usize,
        control: Control,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i64>)> {
        let routes = control
            .run(py, |run| search::routes(self.search(None), radius, min_size, most, run))?;
        Ok((routes.labels.into_pyarray(py), routes.centres.into_pyarray(py)))
    }
}

/// The length of each row, and all their indices. Each match is also shown to `visit`.
fn columns<M: Match>(rows: Vec<Vec<M>>, mut visit: impl FnMut(M)) -> (Vec<i64>, Vec<i64>) {
    let counts = rows.iter().map(|row| row.len() as i64).collect();
    let mut indices = Vec::with_capacity(rows.iter().map(Vec::len).sum());
    for found in rows.into_iter().flatten() {
        indices.push(found.index().into());
        visit(found);
    }
    (counts, indices)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Index>()?;
    Ok(())
}
