//! Running core work without the GIL, and stopping it on a signal.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use waykin_core::{Error, Level, Run};

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(waykin_core::levels);
static CHOSEN: AtomicUsize = AtomicUsize::new(0);
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

#[pyfunction]
pub fn simd_levels() -> Vec<&'static str> {
    LEVELS.iter().map(|level| level.0).collect()
}

/// The instruction set in use. The environment variable `WAYKIN_SIMD` forces one.
///
/// Returns
/// -------
/// {"avx512", "avx2", "neon", "baseline"}
///
/// Examples
/// --------
/// >>> import waykin as wk
/// >>> wk.simd_level() in ("avx512", "avx2", "neon", "baseline")
/// True
#[allow(clippy::doc_lazy_continuation, reason = "a Python docstring")]
#[pyfunction]
pub fn simd_level() -> &'static str {
    LEVELS[CHOSEN.load(Relaxed)].0
}

#[pyfunction]
pub fn use_simd(name: &str) -> PyResult<()> {
    let unknown = || {
        PyValueError::new_err(format!(
            "WAYKIN_SIMD={name}: this CPU has only {}",
            simd_levels().join(", ")
        ))
    };
    CHOSEN.store(LEVELS.iter().position(|level| level.0 == name).ok_or_else(unknown)?, Relaxed);
    Ok(())
}

pub fn level() -> Level {
    LEVELS[CHOSEN.load(Relaxed)].1
}

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::TooManyPairs(_) => PyMemoryError::new_err(error.to_string()),
        Error::Threads(_) => PyOSError::new_err(error.to_string()),
        Error::Invalid(_) | Error::Stopped => PyValueError::new_err(error.to_string()),
    }
}

/// The most threads to use (by default, all cores), and what to call with the work done.
#[derive(Default, FromPyObject)]
pub struct Control(Option<NonZeroUsize>, Option<Py<PyAny>>);

impl Control {
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Run) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        // More threads than this could only waste memory.
        let threads = self.0.map_or(*CORES, |threads| threads.get().min(8 * *CORES));
        let mut interruption = None;
        // Signals reach only the calling thread, so that thread polls while the others work.
        let mut poll = |done: u64| {
            let report = |py: Python| {
                self.1.iter().try_for_each(|progress| progress.call1(py, (done,)).map(drop))
            };
            interruption = Python::attach(|py| py.check_signals().and_then(|()| report(py))).err();
            interruption.is_none()
        };
        let outcome = py.detach(|| work(&mut Run { level: level(), threads, poll: &mut poll }));
        interruption.map_or_else(|| outcome.map_err(to_python), Err)
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(simd_level, module)?)?;
    module.add_function(wrap_pyfunction!(simd_levels, module)?)?;
    module.add_function(wrap_pyfunction!(use_simd, module)?)?;
    std::env::var("WAYKIN_SIMD").map_or(Ok(()), |name| use_simd(&name))
}
