//! The short way to the distance of two small arrays, whose checks in Python would take longest.

use std::borrow::Cow;

use numpy::prelude::*;
use numpy::{Element, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use waykin_core::{BRIEF, Curve, Run, on_sphere, pairs};

use crate::curves::rows;
use crate::measures::Measure;
use crate::running::level;

/// More points than this are not worth a copy that may turn out to be in vain.
const MOST_POINTS: usize = 1000;

enum Points<'py> {
    InPlace(PyReadonlyArray2<'py, f64>),
    Copied(Vec<f64>),
}

impl<'py> Points<'py> {
    fn of(array: &Bound<'py, PyAny>) -> Option<Self> {
        match pairs_of::<f64>(array) {
            Some(array) if array.is_c_contiguous() => Some(Self::InPlace(array)),
            Some(array) => Some(Self::copy(&array, |x| x)),
            None => (pairs_of::<f32>(array).map(|array| Self::copy(&array, f64::from)))
                .or_else(|| pairs_of::<i64>(array).map(|array| Self::copy(&array, |x| x as f64))),
        }
    }

    fn copy<T: Element + Copy>(array: &PyReadonlyArray2<T>, to_float: fn(T) -> f64) -> Self {
        Self::Copied(array.as_array().iter().copied().map(to_float).collect())
    }

    fn coordinates(&self, lonlat: bool) -> Option<Cow<'_, [f64]>> {
        let given = match self {
            Self::InPlace(array) => rows(array).ok()?,
            Self::Copied(values) => values,
        };
        if lonlat { on_sphere(given).map(Cow::Owned) } else { Some(Cow::Borrowed(given)) }
    }
}

/// A short array of shape (n, 2), and of no subclass such as a masked one.
fn pairs_of<'py, T: Element>(array: &Bound<'py, PyAny>) -> Option<PyReadonlyArray2<'py, T>> {
    let array = array.cast_exact::<PyArray2<T>>().ok()?;
    let fits = matches!(array.shape(), [..=MOST_POINTS, 2]) && array.is_aligned();
    fits.then(|| array.try_readonly().ok())?
}

/// Anything but two small arrays of usable points gives `None`.
#[pyfunction]
pub fn distance_if_plain(
    measure: &Measure,
    a: &Bound<PyAny>,
    b: &Bound<PyAny>,
    lonlat: bool,
) -> Option<f64> {
    let (a, b) = (Points::of(a)?, Points::of(b)?);
    let (a, b, dims) = (a.coordinates(lonlat)?, b.coordinates(lonlat)?, if lonlat { 3 } else { 2 });
    let (a, b) = (Curve::through(&a, dims)?, Curve::through(&b, dims)?);
    pairs::pair_cells(&*measure.0, a, b).ok().filter(|&cells| cells < BRIEF)?;
    pairs::distance(&*measure.0, a, b, &mut Run { level: level(), threads: 1, poll: &mut |_| true })
        .ok()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(distance_if_plain, module)?)?;
    Ok(())
}
