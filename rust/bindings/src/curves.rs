//! Collections, copied out of NumPy arrays.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::steps;

use crate::running::Control;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, eq, hash, from_py_object, rename_all = "UPPERCASE", module = "waykin._core")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Geometry {
    Plane,
    Solid,
    Sphere,
    Table,
}

impl From<Geometry> for waykin_core::Geometry {
    fn from(geometry: Geometry) -> Self {
        match geometry {
            Geometry::Plane => Self::Plane,
            Geometry::Solid => Self::Solid,
            Geometry::Sphere => Self::Sphere,
            Geometry::Table => Self::Table,
        }
    }
}

/// The rows of a matrix, end to end. `as_slice` alone would also accept Fortran order.
pub fn rows<'a, T: numpy::Element>(matrix: &'a PyReadonlyArray2<T>) -> PyResult<&'a [T]> {
    if !matrix.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be in C order"));
    }
    Ok(matrix.as_slice()?)
}

#[pyclass(frozen, module = "waykin._core")]
pub struct Curves(pub waykin_core::Curves);

#[pymethods]
impl Curves {
    #[new]
    fn new(
        py: Python,
        offsets: PyReadonlyArray1<i64>,
        points: Option<(Geometry, PyReadonlyArray2<f64>)>,
        times: Option<PyReadonlyArray1<f64>>,
        places: Option<PyReadonlyArray1<u32>>,
        control: Control,
    ) -> PyResult<Self> {
        let offsets = offsets.as_slice()?.iter().map(|&offset| offset as usize).collect();
        let points = points
            .as_ref()
            .map(|(geometry, points)| rows(points).map(|rows| ((*geometry).into(), rows)))
            .transpose()?;
        let times = times.as_ref().map(|times| times.as_slice()).transpose()?;
        let places = places.as_ref().map(|places| places.as_slice()).transpose()?;
        control
            .run(py, |run| waykin_core::Curves::new(offsets, points, times, places, run))
            .map(Self)
    }

    fn simplify<'py>(
        &self,
        py: Python<'py>,
        geometry: Geometry,
        tolerance: f64,
    ) -> PyResult<Array<'py, bool>> {
        let keep = Control::default()
            .run(py, |run| steps::simplify(&self.0, geometry.into(), tolerance, run))?;
        Ok(keep.into_pyarray(py))
    }

    fn drop_jumps<'py>(
        &self,
        py: Python<'py>,
        geometry: Geometry,
        speed: f64,
    ) -> PyResult<Array<'py, bool>> {
        let keep = Control::default()
            .run(py, |run| steps::drop_jumps(&self.0, geometry.into(), speed, run))?;
        Ok(keep.into_pyarray(py))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Curves>()?;
    module.add_class::<Geometry>()?;
    Ok(())
}
