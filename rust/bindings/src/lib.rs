//! `waykin._core`: arrays in, one call, arrays out. `_core.pyi` describes it for Python.

mod curves;
mod forecast;
mod geometry;
mod grid;
mod measures;
mod plain;
mod running;
mod search;
mod steps;
mod stops;
mod together;
mod verbs;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    curves::register(module)?;
    forecast::register(module)?;
    geometry::register(module)?;
    grid::register(module)?;
    measures::register(module)?;
    plain::register(module)?;
    running::register(module)?;
    search::register(module)?;
    steps::register(module)?;
    stops::register(module)?;
    together::register(module)?;
    verbs::register(module)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
