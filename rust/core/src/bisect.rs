//! Binary search over a range of numbers.

use std::ops::Range;

/// The first number for which `test` fails, or else the end. It must fail for all after that too.
#[inline]
pub(crate) fn first_that_fails(mut range: Range<usize>, test: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if test(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}
