//! The distance between two points, written once for one number and for a vector of them.

use crate::simd::Real;

/// A metric. Points are the first [`Self::DIMS`] numbers of a slice.
///
/// Comparisons use a *proxy* that grows with the distance and needs no square root.
pub(crate) trait Space: Clone + Send + Sync + 'static {
    const DIMS: usize;
    /// Whether straight lines between points leave the space.
    const CURVED: bool = false;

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
        sum = sum + a[axis] * b[axis];
    }
    sum
}

/// Euclidean space.
#[derive(Clone, Copy)]
pub(crate) struct Flat<const DIMS: usize>;

impl<const DIMS: usize> Space for Flat<DIMS> {
    const DIMS: usize = DIMS;

    #[inline(always)]
    fn distance_of<V: Real>(&self, proxy: V) -> V {
        proxy.root()
    }

    fn proxy_above(&self, distance: f64) -> f64 {
        distance * distance * (1.0 + MARGIN) + f64::MIN_POSITIVE
    }
}
