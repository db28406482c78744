//! One constructor per measure.

use std::num::NonZeroUsize;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use waykin_core::measures::{self, Order, Speed};
use waykin_core::{Ends, Error, TimeWindow, Window};

use crate::curves::{Geometry, rows};
use crate::running::{Control, to_python};

#[pyclass(frozen, module = "waykin._core")]
pub struct Measure(pub Box<dyn measures::Measure>);

fn built(measure: Result<Box<dyn measures::Measure>, Error>) -> PyResult<Measure> {
    measure.map(Measure).map_err(to_python)
}

/// The width, the name of the rule for the ends, and the clock's period.
type Timing = (f64, String, Option<f64>);

fn in_time(window: Option<Timing>) -> PyResult<Option<TimeWindow>> {
    let Some((width, ends, period)) = window else { return Ok(None) };
    let ends = match ends.as_str() {
        "overlap" => Ends::Overlap,
        "wait" => Ends::Wait,
        "strict" => Ends::Strict,
        _ => return Err(to_python(Error::Invalid("ends must be overlap, wait or strict"))),
    };
    TimeWindow::new(width, ends, period).map(Some).map_err(to_python)
}

fn on_fixes(window: Option<Timing>, band: Option<usize>) -> PyResult<Option<Window>> {
    Ok(in_time(window)?.map(Window::Time).or(band.map(Window::Band)))
}

fn order(insert_first: bool) -> Order {
    if insert_first { Order::InsertFirst } else { Order::Any }
}

#[pymethods]
impl Measure {
    #[staticmethod]
    fn frechet(geometry: Geometry, window: Option<Timing>, varying: bool) -> PyResult<Self> {
        let speed = if varying { Speed::Varying } else { Speed::Constant };
        built(measures::frechet(geometry.into(), in_time(window)?, speed))
    }

    #[staticmethod]
    fn discrete_frechet(
        geometry: Geometry,
        window: Option<Timing>,
        band: Option<usize>,
    ) -> PyResult<Self> {
        built(measures::discrete_frechet(geometry.into(), on_fixes(window, band)?))
    }

    #[staticmethod]
    fn dtw(geometry: Geometry, window: Option<Timing>, band: Option<usize>) -> PyResult<Self> {
        built(measures::dtw(geometry.into(), on_fixes(window, band)?))
    }

    #[staticmethod]
    fn metric_edit(geometry: Geometry, insert_first: bool) -> PyResult<Self> {
        built(measures::metric_edit(geometry.into(), order(insert_first)))
    }

    #[staticmethod]
    fn metric_edit_on_table(table: &Table, insert_first: bool) -> Self {
        Self(measures::metric_edit_on_table(table.0.clone(), order(insert_first)))
    }

    #[staticmethod]
    fn edit(normalize: bool) -> Self {
        Self(measures::edit(normalize))
    }

    #[staticmethod]
    fn jaccard(shingle: NonZeroUsize) -> Self {
        Self(measures::jaccard(shingle))
    }

    #[staticmethod]
    fn erp(geometry: Geometry, reference: Vec<f64>) -> PyResult<Self> {
        built(measures::erp(geometry.into(), &reference))
    }

    #[staticmethod]
    fn edr(geometry: Geometry, tolerance: f64) -> PyResult<Self> {
        built(measures::edr(geometry.into(), tolerance))
    }

    #[staticmethod]
    fn lcss(geometry: Geometry, tolerance: f64) -> PyResult<Self> {
        built(measures::lcss(geometry.into(), tolerance))
    }

    #[staticmethod]
    fn hausdorff(geometry: Geometry) -> PyResult<Self> {
        built(measures::hausdorff(geometry.into()))
    }

    #[staticmethod]
    fn sspd(geometry: Geometry) -> PyResult<Self> {
        built(measures::sspd(geometry.into()))
    }
}

#[pyclass(frozen, module = "waykin._core")]
pub struct Table(waykin_core::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(distances: PyReadonlyArray2<f64>) -> PyResult<Self> {
        waykin_core::Table::new(rows(&distances)?).map(Self).map_err(to_python)
    }

    fn shortcut(&self, py: Python) -> PyResult<Option<(usize, usize)>> {
        Control::default().run(py, |run| self.0.shortcut(run))
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Measure>()?;
    module.add_class::<Table>()?;
    module.add("LONGEST_IN_ANY_ORDER", measures::LONGEST_IN_ANY_ORDER)
}
