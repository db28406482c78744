//! The distribution of a count.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;

use crate::curves::Array;
use crate::running::{Control, level};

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

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(poisson_binomial, module)?)?;
    Ok(())
}
