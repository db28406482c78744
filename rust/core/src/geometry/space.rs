//! The distance between two points, written once for one number and for a vector of them.

use crate::simd::Real;

/// A metric. Points are the first [`Self::DIMS`] numbers of a slice.
///
/// Comparisons use a *proxy* that grows with the distance and needs no square root.
pub(crate) trait Space: Clone + Send + Sync + 'static {
    const DIMS: usize;
    /// Whether straight lines between points leave the space.
    const CURVED: bool = false;
    /// The longest straight line whose distance single precision gets right, or 0 if points have
    /// no coordinates.
    const LONGEST_IN_SINGLE: f64 = 0.0;

    /// The proxy of the distance between two points. By default, the squared straight line.
    #[inline(always)]
    fn proxy<V: Real>(&self, a: &[V], b: &[V]) -> V {
        let offset = difference::<Self, V>(a, b);
        dot::<Self, V>(&offset, &offset)
    }

    /// The distance that a finite proxy stands for.
    fn distance_of<V: Real>(&self, proxy: V) -> V;

    /// A proxy at least as large as that of any distance up to `distance`.
    fn proxy_above(&self, distance: f64) -> f64;

    #[inline(always)]
    fn distance<V: Real>(&self, a: &[V], b: &[V]) -> V {
        self.distance_of(self.proxy(a, b))
    }

    /// The largest proxy whose distance is at most `distance`.
    fn proxy_at_most(&self, distance: f64) -> f64 {
        // Non-negative floats are ordered as their bits are.
        let (mut within, mut beyond) = (0, f64::INFINITY.to_bits());
        while beyond - within > 1 {
            let middle = within.midpoint(beyond);
            if self.distance_of(f64::from_bits(middle)) <= distance {
                within = middle;
            } else {
                beyond = middle;
            }
        }
        f64::from_bits(within)
    }
}

/// The relative margin that covers rounding when a bound is compared with a distance.
pub(crate) const MARGIN: f64 = 1e-9;

/// `a - b`, padded to three coordinates.
#[inline(always)]
pub(crate) fn difference<G: Space, V: Real>(a: &[V], b: &[V]) -> [V; 3] {
    let mut offset = [a[0].splat(0.0); 3];
    for axis in 0..G::DIMS {
        offset[axis] = a[axis] - b[axis];
    }
    offset
}

#[inline(always)]
pub(crate) fn dot<G: Space, V: Real>(a: &[V], b: &[V]) -> V {
    let mut sum = a[0] * b[0];
    for axis in 1..G::DIMS {
        sum = a[axis].times_plus(b[axis], sum);
    }
    sum
}

/// Euclidean space.
#[derive(Clone, Copy)]
pub(crate) struct Flat<const DIMS: usize>;

impl<const DIMS: usize> Space for Flat<DIMS> {
    const DIMS: usize = DIMS;
    const LONGEST_IN_SINGLE: f64 = 1e15;

    #[inline(always)]
    fn distance_of<V: Real>(&self, proxy: V) -> V {
        proxy.root()
    }

    fn proxy_above(&self, distance: f64) -> f64 {
        distance * distance * (1.0 + MARGIN) + f64::MIN_POSITIVE
    }
}

/// The least box with sides along the axes that holds some points.
#[derive(Clone, Copy, Default)]
pub(crate) struct BoundingBox {
    pub low: [f64; 3],
    pub high: [f64; 3],
    pub diagonal: f64,
}

impl BoundingBox {
    /// Of one point or more.
    #[inline(always)]
    pub fn of<'a, G: Space>(points: impl Iterator<Item = &'a [f64]>) -> Self {
        let (mut low, mut high) = ([0.0; 3], [0.0; 3]);
        low[..G::DIMS].fill(f64::INFINITY);
        high[..G::DIMS].fill(f64::NEG_INFINITY);
        for point in points {
            for axis in 0..G::DIMS {
                (low[axis], high[axis]) =
                    (low[axis].lesser(point[axis]), high[axis].greater(point[axis]));
            }
        }
        Self { low, high, diagonal: Flat::<3>.distance(&low, &high) }
    }

    #[inline(always)]
    pub fn centre(&self, axis: usize) -> f64 {
        0.5 * (self.low[axis] + self.high[axis])
    }

    /// The least and the greatest squared straight line from a point in it to one in `other`.
    #[inline]
    pub fn squared_gaps(&self, other: &Self) -> (f64, f64) {
        (0..3).fold((0.0, 0.0), |(least, greatest), axis| {
            let (below, above) =
                (self.low[axis] - other.high[axis], other.low[axis] - self.high[axis]);
            (
                least + below.greater(above).greater(0.0).powi(2),
                greatest + below.lesser(above).powi(2),
            )
        })
    }
}
