//! Distances, interpolation and projections of arrays of positions, a row at a time.

use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::geometry::positions::{self, Position, Step};

use crate::curves::{Geometry, rows};
use crate::running::Control;

type Rows<'py> = PyReadonlyArray2<'py, f64>;
type Computed<'py> = PyResult<Bound<'py, PyArray2<f64>>>;

/// The first `width` numbers of `compute` for each row of the `inputs`.
fn map<'py, const INPUTS: usize>(
    inputs: [Rows<'py>; INPUTS],
    width: usize,
    compute: impl Fn([Position; INPUTS]) -> Position + Sync,
) -> Computed<'py> {
    let (py, count) = (inputs[0].py(), inputs[0].shape()[0]);
    let mut columns = [(&[][..], 0); INPUTS];
    for (column, input) in columns.iter_mut().zip(&inputs) {
        if input.shape()[0] != count || input.shape()[1] == 0 {
            return Err(PyValueError::new_err("the arrays must have the same rows"));
        }
        *column = (rows(input)?, input.shape()[1]);
    }
    let results = PyArray2::zeros(py, [count, width], false);
    let mut writable = results.readwrite();
    let values = writable.as_slice_mut()?;
    Control::default().run(py, |run| positions::map_rows(columns, values, width, run, &compute))?;
    Ok(results)
}

#[pyfunction]
fn distances<'py>(geometry: Geometry, a: Rows<'py>, b: Rows<'py>) -> Computed<'py> {
    map([a, b], 1, |[a, b]| [waykin_core::Geometry::from(geometry).distance(a, b); 3])
}

#[pyfunction]
fn interpolate<'py>(
    geometry: Geometry,
    a: Rows<'py>,
    b: Rows<'py>,
    fractions: Rows<'py>,
) -> Computed<'py> {
    let geometry = waykin_core::Geometry::from(geometry);
    map([a, b, fractions], geometry.given_dims(), |[a, b, at]| Step::new(geometry, a, b).at(at[0]))
}

#[pyfunction]
fn to_space(degrees: Rows) -> Computed {
    map([degrees], 3, |[degrees]| positions::to_space(degrees))
}

#[pyfunction]
fn to_local<'py>(origins: Rows<'py>, points: Rows<'py>) -> Computed<'py> {
    map([origins, points], 2, |[origin, point]| positions::to_local(origin, point))
}

#[pyfunction]
fn from_local<'py>(origins: Rows<'py>, offsets: Rows<'py>) -> Computed<'py> {
    map([origins, offsets], 2, |[origin, offset]| positions::from_local(origin, offset))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(distances, module)?)?;
    module.add_function(wrap_pyfunction!(interpolate, module)?)?;
    module.add_function(wrap_pyfunction!(to_space, module)?)?;
    module.add_function(wrap_pyfunction!(to_local, module)?)?;
    module.add_function(wrap_pyfunction!(from_local, module)?)?;
    module.add("EARTH_RADIUS", waykin_core::geometry::sphere::RADIUS)
}
