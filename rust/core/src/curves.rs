//! Trajectories as the kernels take them: flat columns and offsets.

use crate::Error;
use crate::geometry::{Flat, Geometry, LARGEST_COORDINATE, Space, all_within, sphere};
use crate::threads::Run;

/// Times are in millionths of their unit.
const LARGEST_TIME: f64 = 1e6 * LARGEST_COORDINATE;

/// One trajectory. It has at least one fix, unless it is the default, which no verb accepts.
/// A column that the measure does not read is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Curve<'a> {
    pub(crate) len: usize,
    pub(crate) points: &'a [f64],
    pub(crate) times: &'a [f64],
    pub(crate) places: &'a [u32],
    /// What a window adds to `times`, to compare the curve with one of another day.
    pub(crate) delay: f64,
}

impl<'a> Curve<'a> {
    /// The untimed curve through `points`, if they are usable rows of `dims` coordinates.
    pub fn through(points: &'a [f64], dims: usize) -> Option<Self> {
        let len = points.len().checked_div(dims)?;
        (len > 0 && all_within(points, LARGEST_COORDINATE)).then_some(Self {
            len,
            points,
            ..Self::default()
        })
    }

    /// The position of one fix.
    #[inline(always)]
    pub(crate) fn point<G: Space>(&self, fix: usize) -> &'a [f64] {
        &self.points[fix * G::DIMS..][..G::DIMS]
    }

    /// Some of its fixes, with their times if it has any.
    #[inline]
    pub(crate) fn part<G: Space>(&self, fixes: std::ops::Range<usize>) -> Self {
        let points = &self.points[fixes.start * G::DIMS..fixes.end * G::DIMS];
        let times = self.times.get(fixes.clone()).unwrap_or_default();
        Self { len: fixes.len(), points, times, places: &[], ..*self }
    }

    /// The time of one fix after the delay, if there is such a fix.
    #[inline(always)]
    pub(crate) fn time(&self, fix: usize) -> Option<f64> {
        self.times.get(fix).map(|time| time + self.delay)
    }

    /// How large it is.
    pub fn size(&self) -> Size {
        let points =
            if self.points.len() == 3 * self.len { self.points.as_chunks::<3>().0 } else { &[] };
        Size {
            fixes: self.len,
            path: points.windows(2).map(|ends| Flat::<3>.distance(&ends[0], &ends[1])).sum(),
        }
    }

    /// Which columns it has.
    pub fn columns(&self) -> Columns {
        Columns {
            dims: self.points.len() / self.len.max(1),
            times: !self.times.is_empty(),
            places: !self.places.is_empty(),
        }
    }
}

/// How large a curve is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// The number of fixes.
    pub fixes: usize,
    /// The length of the straight lines between them, if they have three coordinates.
    pub path: f64,
}

/// Which columns curves have, or a measure reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// Coordinates per fix, as stored.
    pub dims: usize,
    /// Whether each fix has a time.
    pub times: bool,
    /// Whether each fix has a place.
    pub places: bool,
}

impl Columns {
    pub(crate) const PLACES: Self = Self { dims: 0, times: false, places: true };

    pub(crate) fn points<G: Space>() -> Self {
        Self { dims: G::DIMS, times: false, places: false }
    }
}

/// A checked collection of curves.
#[derive(Debug)]
pub struct Curves {
    offsets: Vec<usize>,
    points: Vec<f64>,
    times: Vec<f64>,
    places: Vec<u32>,
    columns: Columns,
    largest: Size,
}

impl Curves {
    /// Copies a collection in which curve `k` owns rows `offsets[k]..offsets[k + 1]`.
    ///
    /// On the sphere, `points` holds longitudes and latitudes in degrees.
    pub fn new(
        offsets: Vec<usize>,
        points: Option<(Geometry, &[f64])>,
        times: Option<&[f64]>,
        places: Option<&[u32]>,
        run: &mut Run,
    ) -> Result<Self, Error> {
        let check = |holds: bool, rule| if holds { Ok(()) } else { Err(Error::Invalid(rule)) };
        check(
            offsets.first() == Some(&0) && offsets.is_sorted_by(|a, b| a < b),
            "offsets must rise from 0",
        )?;
        let fixes = offsets[offsets.len() - 1];
        check(places.is_none_or(|places| places.len() == fixes), "each fix needs one place")?;
        if let Some(times) = times {
            check(
                times.len() == fixes && all_within(times, LARGEST_TIME),
                "each fix needs one finite time",
            )?;
            check(
                offsets.windows(2).all(|ends| times[ends[0]..ends[1]].is_sorted()),
                "times must be in order",
            )?;
        }
        if let Some((geometry, points)) = points {
            let whole = Some(points.len()) == fixes.checked_mul(geometry.given_dims());
            check(
                whole && all_within(points, LARGEST_COORDINATE),
                "each fix needs one finite position",
            )?;
        }
        let mut curves = Self {
            largest: Size::default(),
            offsets,
            columns: Columns {
                dims: points.map_or(0, |(geometry, _)| geometry.dims()),
                times: times.is_some(),
                places: places.is_some(),
            },
            points: match points {
                Some((Geometry::Sphere, degrees)) => sphere::locate_all(degrees, run)?,
                Some((_, points)) => points.to_vec(),
                None => Vec::new(),
            },
            times: times.unwrap_or_default().to_vec(),
            places: places.unwrap_or_default().to_vec(),
        };
        let larger =
            |a: Size, b: Size| Size { fixes: a.fixes.max(b.fixes), path: a.path.max(b.path) };
        curves.largest = curves.iter().map(|curve| curve.size()).fold(Size::default(), larger);
        Ok(curves)
    }

    /// The number of curves.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no curves.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of fixes in all curves together.
    pub fn fixes(&self) -> usize {
        self.offsets[self.len()]
    }

    /// The most fixes and the longest path of any curve.
    pub fn largest(&self) -> Size {
        self.largest
    }

    /// Which columns the curves have.
    pub fn columns(&self) -> Columns {
        self.columns
    }

    /// Curve number `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Curve<'_> {
        let (start, end) = (self.offsets[index], self.offsets[index + 1]);
        let dims = self.columns.dims;
        Curve {
            len: end - start,
            points: &self.points[start * dims..end * dims],
            times: self.times.get(start..end).unwrap_or_default(),
            places: self.places.get(start..end).unwrap_or_default(),
            delay: 0.0,
        }
    }

    /// Every curve, in order.
    pub fn iter(&self) -> impl Iterator<Item = Curve<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}
