//! Plainly written delimited text.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use waykin_core::delimited::{self, Declined, Kind};

use crate::curves::Array;

pyo3::create_exception!(waykin._core, NotPlainError, pyo3::exceptions::PyException);

#[pyclass(frozen, module = "waykin._core")]
struct Scanner(delimited::Scanner);

#[pymethods]
impl Scanner {
    #[new]
    fn new(separator: u8, kinds: Vec<String>) -> PyResult<Self> {
        let kinds = kinds.into_iter().map(|name| match name.as_str() {
            "skipped" => Ok(Kind::Skipped),
            "text" => Ok(Kind::Text),
            "whole" => Ok(Kind::Whole),
            "number" => Ok(Kind::Number),
            "instant" => Ok(Kind::Instant),
            "utc" => Ok(Kind::Utc),
            "clock" => Ok(Kind::Clock),
            _ => Err(PyValueError::new_err(format!("{name} is no kind of column"))),
        });
        Ok(Self(delimited::Scanner::new(separator, kinds.collect::<PyResult<_>>()?)))
    }

    fn scan<'py>(&self, py: Python<'py>, block: &[u8]) -> PyResult<Vec<Array<'py, i64>>> {
        match py.detach(|| self.0.scan(block)) {
            Ok(columns) => Ok(columns.into_iter().map(|values| values.into_pyarray(py)).collect()),
            Err(Declined::Layout) => Err(NotPlainError::new_err(())),
            Err(Declined::Column(column)) => Err(NotPlainError::new_err((column,))),
        }
    }

    fn take_labels(&self) -> Vec<Vec<String>> {
        self.0.take_labels()
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("NotPlainError", module.py().get_type::<NotPlainError>())?;
    module.add_class::<Scanner>()
}
