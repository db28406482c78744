//! The only code that knows the plane from the sphere.

pub mod grid;
pub(crate) mod motion;
pub mod positions;
mod space;
pub mod sphere;
mod table;
mod way;
pub mod zone;

pub(crate) use space::*;
pub(crate) use sphere::Sphere;
pub use table::Table;
pub(crate) use way::Way;

/// Sums of squares of coordinates up to this size cannot overflow.
pub(crate) const LARGEST_COORDINATE: f64 = 1e100;

/// What a collection's positions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// x and y.
    Plane,
    /// x, y and height.
    Solid,
    /// Longitude and latitude.
    Sphere,
    /// The row of a [`Table`].
    Table,
}

impl Geometry {
    /// Coordinates per fix, as users give them.
    pub fn given_dims(self) -> usize {
        if self == Self::Sphere { 2 } else { self.dims() }
    }

    /// Coordinates per fix, as stored.
    pub fn dims(self) -> usize {
        match self {
            Self::Table => 1,
            Self::Plane => 2,
            Self::Solid | Self::Sphere => 3,
        }
    }

    /// One position as it is stored, padded to three coordinates, if it is usable.
    pub(crate) fn locate(self, given: &[f64]) -> Option<[f64; 3]> {
        (given.len() == self.given_dims() && all_within(given, LARGEST_COORDINATE)).then(|| {
            match self {
                Self::Sphere => sphere::locate(given[0], given[1]),
                _ => positions::padded(given),
            }
        })
    }
}

/// Evaluates `$body` with `$space` the [`Space`] of a geometry that has coordinates.
macro_rules! in_space {
    ($geometry:expr, $space:ident => $body:expr) => {{
        use $crate::geometry::{Flat, Geometry, Sphere};
        match $geometry {
            Geometry::Plane => $crate::geometry::in_space!(@ Flat::<2>, $space => $body),
            Geometry::Solid => $crate::geometry::in_space!(@ Flat::<3>, $space => $body),
            Geometry::Sphere => $crate::geometry::in_space!(@ Sphere, $space => $body),
            Geometry::Table => Err($crate::Error::Invalid("this measure needs coordinates")),
        }
    }};
    (@ $value:expr, $space:ident => $body:expr) => {{
        let $space = $value;
        Ok($body)
    }};
}
pub(crate) use in_space;

/// `[0, 1, 2].map(value)`, which the compiler often fails to inline.
#[inline(always)]
pub(crate) fn each_axis(value: impl Fn(usize) -> f64) -> [f64; 3] {
    [value(0), value(1), value(2)]
}

pub(crate) fn all_within(values: &[f64], limit: f64) -> bool {
    // No early exit, so that this vectorises.
    values.iter().fold(true, |all, value| all & (value.abs() <= limit))
}
