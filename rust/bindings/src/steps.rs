//! One pass along each track.

use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;
use waykin_core::geometry::zone::Zone;
use waykin_core::steps::{self, Clip, Log, Sampler, Samples, Ticks};

use crate::curves::{Array, Geometry, rows};
use crate::running::{Control, to_python};

type Floats<'py> = PyReadonlyArray1<'py, f64>;
type Flags<'py> = PyReadonlyArray1<'py, bool>;

/// A collection's offsets, positions and ticks, which are borrowed and not copied.
#[derive(FromPyObject)]
pub struct LogArrays<'py>(
    PyReadonlyArray1<'py, i64>,
    Option<(Geometry, PyReadonlyArray2<'py, f64>)>,
    Option<TickArray<'py>>,
);

#[derive(FromPyObject)]
enum TickArray<'py> {
    Whole(PyReadonlyArray1<'py, i64>),
    Real(Floats<'py>),
}

impl LogArrays<'_> {
    pub fn log(&self) -> PyResult<Log<'_>> {
        let points = match &self.1 {
            Some((geometry, points)) => Some(((*geometry).into(), rows(points)?)),
            None => None,
        };
        let ticks = match &self.2 {
            Some(TickArray::Whole(ticks)) => Some(Ticks::Whole(ticks.as_slice()?)),
            Some(TickArray::Real(ticks)) => Some(Ticks::Real(ticks.as_slice()?)),
            None => None,
        };
        Log::new(self.0.as_slice()?, points, ticks).map_err(to_python)
    }
}

/// A log, its gaps, the phase of each track and the period.
#[derive(FromPyObject)]
struct SamplerArrays<'py>(LogArrays<'py>, Flags<'py>, Floats<'py>, f64);

impl SamplerArrays<'_> {
    fn sampler(&self) -> PyResult<Sampler<'_>> {
        Sampler::new(self.0.log()?, self.1.as_slice()?, self.2.as_slice()?, self.3)
            .map_err(to_python)
    }
}

#[pyfunction]
fn to_ticks<'py>(py: Python<'py>, seconds: Floats) -> Array<'py, f64> {
    PyArray1::from_iter(py, seconds.as_array().iter().map(|&seconds| steps::to_ticks(seconds)))
}

#[pyfunction]
fn default_max_gaps<'py>(py: Python<'py>, log: LogArrays) -> PyResult<Array<'py, f64>> {
    let log = log.log()?;
    Ok(Control::default().run(py, |run| steps::default_max_gaps(&log, run))?.into_pyarray(py))
}

#[pyfunction]
fn long_steps<'py>(py: Python<'py>, log: LogArrays, limit: f64) -> PyResult<Array<'py, bool>> {
    let log = log.log()?;
    Ok(Control::default().run(py, |run| steps::long_steps(&log, limit, run))?.into_pyarray(py))
}

#[pyfunction]
fn speeds<'py>(py: Python<'py>, log: LogArrays) -> PyResult<Array<'py, f64>> {
    let log = log.log()?;
    let speeds = PyArray1::zeros(py, log.fixes(), false);
    let mut writable = speeds.readwrite();
    let values = writable.as_slice_mut()?;
    Control::default().run(py, |run| steps::speeds(&log, values, run))?;
    Ok(speeds)
}

#[pyfunction]
fn travel<'py>(py: Python<'py>, log: LogArrays, gaps: Flags) -> PyResult<Array<'py, f64>> {
    let (log, gaps) = (log.log()?, gaps.as_slice()?);
    let totals = Control::default().run(py, |run| steps::travel(&log, gaps, run))?;
    Ok(totals.into_flattened().into_pyarray(py))
}

#[pyfunction]
fn locate<'py>(
    py: Python<'py>,
    log: LogArrays,
    gaps: Flags,
    moments: Floats,
) -> PyResult<(Array<'py, i64>, Array<'py, f64>)> {
    let (log, gaps, moments) = (log.log()?, gaps.as_slice()?, moments.as_slice()?);
    let (rows, fractions) =
        Control::default().run(py, |run| steps::locate(&log, gaps, moments, run))?;
    Ok((rows.into_pyarray(py), fractions.into_pyarray(py)))
}

#[pyfunction]
fn count_samples<'py>(py: Python<'py>, sampler: SamplerArrays) -> PyResult<Array<'py, i64>> {
    let sampler = sampler.sampler()?;
    Ok(Control::default().run(py, |run| sampler.counts(run))?.into_pyarray(py))
}

#[pyfunction]
fn fill_samples(
    py: Python,
    sampler: SamplerArrays,
    counts: PyReadonlyArray1<i64>,
    mut rows: PyReadwriteArray1<i64>,
    mut times: PyReadwriteArray1<f64>,
    mut points: PyReadwriteArray1<f64>,
) -> PyResult<()> {
    let (sampler, counts) = (sampler.sampler()?, counts.as_slice()?);
    let (rows, times, points) =
        (rows.as_slice_mut()?, times.as_slice_mut()?, points.as_slice_mut()?);
    Control::default().run(py, |run| sampler.fill(counts, Samples { rows, times, points }, run))
}

#[pyfunction]
fn clip<'py>(
    py: Python<'py>,
    log: LogArrays,
    gaps: Flags,
    edges: Option<PyReadonlyArray2<f64>>,
    spans: PyReadonlyArray2<f64>,
    cuts: bool,
) -> PyResult<(Array<'py, i64>, Array<'py, f64>)> {
    let zone =
        edges.as_ref().map(|edges| Zone::new(rows(edges)?).map_err(to_python)).transpose()?;
    let (log, gaps, spans) = (log.log()?, gaps.as_slice()?, rows(&spans)?.as_chunks().0);
    let ends =
        Control::default().run(py, |run| Clip { log, gaps, zone, spans, cuts }.pieces(run))?;
    let cuts = ends
        .iter()
        .flat_map(|end| end.cut.map_or([f64::NAN; 4], |(ticks, [x, y, z])| [ticks, x, y, z]));
    Ok((
        PyArray1::from_iter(py, ends.iter().map(|end| end.row as i64)),
        PyArray1::from_iter(py, cuts),
    ))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(to_ticks, module)?)?;
    module.add_function(wrap_pyfunction!(default_max_gaps, module)?)?;
    module.add_function(wrap_pyfunction!(long_steps, module)?)?;
    module.add_function(wrap_pyfunction!(speeds, module)?)?;
    module.add_function(wrap_pyfunction!(travel, module)?)?;
    module.add_function(wrap_pyfunction!(locate, module)?)?;
    module.add_function(wrap_pyfunction!(count_samples, module)?)?;
    module.add_function(wrap_pyfunction!(fill_samples, module)?)?;
    module.add_function(wrap_pyfunction!(clip, module)?)?;
    module.add("LEAST_MAX_GAP", steps::LEAST_MAX_GAP)
}
