//! The reductions that keep every distance.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::{Reduction, for_all_pairs};
use crate::Error;
use crate::curves::Curves;
use crate::measures::{Kernel, Measure};
use crate::threads::Run;

/// The numbers in which distances are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Exact: the floats that every other verb gives.
    Double,
    /// As [`Kernel::estimate`] gives them.
    Single,
}

/// A float that a matrix can hold. Threads write scattered cells, as plain stores of atomics.
pub trait Cell: Sized {
    #[doc(hidden)]
    type Shared: Sync;
    #[doc(hidden)]
    fn share(cells: &mut [Self]) -> &[Self::Shared];
    #[doc(hidden)]
    fn set(cell: &Self::Shared, distance: f64);
    #[doc(hidden)]
    const LARGEST: f64;
}

macro_rules! cell {
    ($float:ty, $atomic:ty) => {
        impl Cell for $float {
            type Shared = $atomic;
            const LARGEST: f64 = <$float>::MAX as f64;

            fn share(cells: &mut [Self]) -> &[$atomic] {
                const {
                    assert!(
                        size_of::<Self>() == size_of::<$atomic>()
                            && align_of::<Self>() == align_of::<$atomic>()
                    )
                };
                // SAFETY: the two types have one layout, every bit pattern is valid for both, and
                // the exclusive borrow rules out any other access while the result lives.
                unsafe { &*(std::ptr::from_mut(cells) as *const [$atomic]) }
            }

            #[inline(always)]
            fn set(cell: &$atomic, distance: f64) {
                cell.store((distance as $float).to_bits(), Relaxed);
            }
        }
    };
}
cell!(f64, AtomicU64);
cell!(f32, AtomicU32);

/// Stores the distance of each pair at `position(row, column)`.
struct Matrix<'a, T: Cell, P> {
    cells: &'a [T::Shared],
    position: P,
    precision: Precision,
}

impl<T: Cell, P: Fn(usize, usize) -> usize + Copy + Sync> Reduction for Matrix<'_, T, P> {
    fn ask(&self, kernel: &mut dyn Kernel, cells: &mut [f64]) {
        match self.precision {
            Precision::Double => kernel.compare(cells),
            Precision::Single => kernel.estimate(cells),
        }
    }

    fn take(&self, row: usize, columns: &[usize], distances: &[f64]) -> Result<(), Error> {
        // Copies, which the compiler knows that no store can change.
        let (cells, position) = (self.cells, self.position);
        for (&column, &distance) in columns.iter().zip(distances) {
            T::set(&cells[position(row, column)], distance);
        }
        let fits = |distance: f64| distance <= T::LARGEST || distance == f64::INFINITY;
        let all_fit = T::LARGEST == f64::MAX
            || distances.iter().fold(true, |all, &distance| all & fits(distance));
        all_fit
            .then_some(())
            .ok_or(Error::Invalid("a distance is too large for float32: use float64"))
    }
}

/// Where the pair of `i < j` stands in SciPy's condensed matrix of `count` curves.
#[inline(always)]
fn condensed_position(count: usize, i: usize, j: usize) -> usize {
    i * (2 * count - i - 1) / 2 + (j - i - 1)
}

/// Fills `out` with the distance of every pair, in SciPy's condensed order.
pub fn pdist<T: Cell>(
    measure: &dyn Measure,
    curves: &Curves,
    precision: Precision,
    out: &mut [T],
    run: &mut Run,
) -> Result<(), Error> {
    let count = curves.len();
    if out.len() != count * count.saturating_sub(1) / 2 {
        return Err(Error::Invalid("the output needs one cell per pair"));
    }
    let position = move |row: usize, column: usize| {
        if row < column {
            condensed_position(count, row, column)
        } else {
            condensed_position(count, column, row)
        }
    };
    for_all_pairs(
        measure,
        None,
        curves,
        &Matrix::<T, _> { cells: T::share(out), position, precision },
        run,
    )
}

/// Fills `out`, row by row, with the distance from each of `a` to each of `b`.
pub fn cdist<T: Cell>(
    measure: &dyn Measure,
    a: &Curves,
    b: &Curves,
    precision: Precision,
    out: &mut [T],
    run: &mut Run,
) -> Result<(), Error> {
    /// Fewer columns than this leave lanes idle, so the larger side takes their part.
    const FEW: usize = 32;
    if Some(out.len()) != a.len().checked_mul(b.len()) {
        return Err(Error::Invalid("the output needs one cell per pair"));
    }
    let (rows, columns, strides) =
        if b.len() < FEW.min(a.len()) { (b, a, (1, b.len())) } else { (a, b, (b.len(), 1)) };
    let position = move |row: usize, column: usize| row * strides.0 + column * strides.1;
    for_all_pairs(
        measure,
        Some(rows),
        columns,
        &Matrix::<T, _> { cells: T::share(out), position, precision },
        run,
    )
}

#[cfg(test)]
mod tests {
    use super::condensed_position;

    #[test]
    fn positions_pass_32_bits() {
        let count = 3_000_000;
        assert_eq!(condensed_position(count, 0, 1), 0);
        assert_eq!(condensed_position(count, 1, 2), count - 1);
        assert_eq!(condensed_position(count, count - 2, count - 1), 4_499_998_499_999);
    }
}
