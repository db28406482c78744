//! `waykin._core`: arrays in, one call, arrays out. `_core.pyi` describes it for Python.

mod curves;
mod measures;
mod plain;
mod running;
mod verbs;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::curves::{Curves, Geometry};
    #[pymodule_export]
    use crate::measures::{Measure, Table};
    #[pymodule_export]
    use crate::plain::distance_if_plain;
    #[pymodule_export]
    use crate::running::{simd_level, simd_levels, use_simd};
    #[pymodule_export]
    use crate::verbs::{Index, align, cdist, distance, pdist, poisson_binomial};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const LONGEST_IN_ANY_ORDER: usize = waykin_core::measures::LONGEST_IN_ANY_ORDER;

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        std::env::var("WAYKIN_SIMD").map_or(Ok(()), |name| use_simd(&name))
    }
}
