//! The fixed grids, and what is published on them.

use numpy::ndarray::Array2;
use numpy::prelude::*;
use numpy::{Element, IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::geometry::grid::{self, Square};
use waykin_core::privacy::{self, Snapped};

use crate::curves::{Array, Geometry, rows};
use crate::running::{Control, to_python};

type Matrix<'py, T> = Bound<'py, PyArray2<T>>;
type Ints<'py> = PyReadonlyArray1<'py, i64>;
/// Visits, the offsets of the trips among them, their people, and the slots in a day if time wraps.
type Trips<'py> = (PyReadonlyArray2<'py, i64>, Ints<'py>, Ints<'py>, Option<i64>);

/// Work per row, in the cells by which a run decides whether to watch for Ctrl-C.
const CELLS_PER_ROW: f64 = 1000.0;

fn rows_of<'a, T: Element, const N: usize>(
    matrix: &'a PyReadonlyArray2<T>,
) -> PyResult<&'a [[T; N]]> {
    if matrix.shape()[1] != N {
        return Err(PyValueError::new_err(format!("the array must have {N} columns")));
    }
    Ok(rows(matrix)?.as_chunks().0)
}

fn matrix<T: Element, const N: usize>(py: Python<'_>, rows: Vec<[T; N]>) -> Matrix<'_, T> {
    Array2::from(rows).into_pyarray(py)
}

#[pyclass(frozen, module = "waykin._core")]
struct Grid(grid::Grid);

impl Grid {
    fn snapped<'a>(&'a self, (visits, offsets, people, day): &'a Trips) -> PyResult<Snapped<'a>> {
        Snapped::new(&self.0, rows_of(visits)?, offsets.as_slice()?, people.as_slice()?, *day)
            .map_err(to_python)
    }

    /// A square's bounds, its middle and the radius of the circle about it.
    fn describe(&self, square: Square) -> [f64; 7] {
        let ([west, south, east, north], [x, y]) = (self.0.bounds(square), self.0.middle(square));
        [west, south, east, north, x, y, self.0.radius(square)]
    }
}

#[pymethods]
impl Grid {
    #[new]
    fn new(side: f64, lonlat: bool) -> PyResult<Self> {
        grid::Grid::new(side, lonlat).map(Self).map_err(to_python)
    }

    fn cells<'py>(
        &self,
        py: Python<'py>,
        points: PyReadonlyArray2<f64>,
    ) -> PyResult<Matrix<'py, i64>> {
        let points = rows_of(&points)?;
        Ok(matrix(py, py.detach(|| self.0.cells(points)).map_err(to_python)?))
    }

    fn middles<'py>(
        &self,
        py: Python<'py>,
        visits: PyReadonlyArray2<i64>,
    ) -> PyResult<Matrix<'py, f64>> {
        let visits = rows_of(&visits)?;
        Ok(matrix(py, py.detach(|| privacy::middles(&self.0, visits)).map_err(to_python)?))
    }

    fn regroup<'py>(
        &self,
        py: Python<'py>,
        trips: Trips,
        labels: Ints,
        k: usize,
        window: Option<u32>,
        control: Control,
    ) -> PyResult<Array<'py, i64>> {
        let (trips, labels) = (self.snapped(&trips)?, labels.as_slice()?);
        let window = window.map(i64::from);
        let labels = control.run(py, |run| privacy::regroup(&trips, labels, k, window, run))?;
        Ok(labels.into_pyarray(py))
    }

    fn routes<'py>(
        &self,
        py: Python<'py>,
        trips: Trips,
        labels: Ints,
        most: u8,
        control: Control,
    ) -> PyResult<(Array<'py, i64>, Matrix<'py, f64>, Matrix<'py, i64>)> {
        let (trips, labels) = (self.snapped(&trips)?, labels.as_slice()?);
        let routes = control.run(py, |run| privacy::routes(&trips, labels, most.into(), run))?;
        let steps = || routes.iter().flatten();
        Ok((
            Vec::from_iter(routes.iter().map(|route| route.len() as i64)).into_pyarray(py),
            matrix(py, steps().map(|step| self.describe(step.square)).collect()),
            matrix(py, steps().map(|step| step.slots()).collect()),
        ))
    }

    fn crowded_squares<'py>(
        &self,
        py: Python<'py>,
        visits: PyReadonlyArray2<i64>,
        people: Ints,
        k: usize,
    ) -> PyResult<Matrix<'py, f64>> {
        let (visits, people) = (rows_of(&visits)?, people.as_slice()?);
        let squares = Control::default().run(py, |run| {
            run.single(CELLS_PER_ROW * visits.len() as f64, |stop| {
                privacy::crowded_squares(&self.0, visits, people, k, stop)
            })?
        })?;
        let described = |square: Option<_>| square.map_or([f64::NAN; 7], |it| self.describe(it));
        Ok(matrix(py, squares.into_iter().map(described).collect()))
    }
}

#[pyfunction]
fn first_discs<'py>(
    py: Python<'py>,
    points: PyReadonlyArray2<f64>,
    radius: f64,
    lonlat: bool,
    key: [u8; 16],
) -> PyResult<Matrix<'py, f64>> {
    let points = rows_of(&points)?;
    let centres =
        Control::default().run(py, |run| grid::first_discs(points, radius, lonlat, &key, run))?;
    Ok(matrix(py, centres))
}

#[pyfunction]
fn tile<'py>(
    py: Python<'py>,
    points: PyReadonlyArray2<f64>,
    geometry: Geometry,
    side: f64,
) -> PyResult<(Array<'py, i32>, Array<'py, i64>, Array<'py, f64>)> {
    let points = rows(&points)?;
    let tiling = Control::default().run(py, |run| {
        run.single(20.0 * points.len() as f64, |stop| {
            grid::tile(points, geometry.into(), side, stop)
        })?
    })?;
    let grid::Tiling { places, indices, centres } = tiling;
    Ok((places.into_pyarray(py), indices.into_pyarray(py), centres.into_pyarray(py)))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Grid>()?;
    module.add_function(wrap_pyfunction!(first_discs, module)?)?;
    module.add_function(wrap_pyfunction!(tile, module)?)
}
