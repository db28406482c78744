//! Ordering items so that like ones stand together, as the leaves of a k-d tree do.

use crate::simd::Real;
use crate::threads::Stop;

/// Items that are looked at to choose an axis.
const SAMPLE: usize = 256;

/// Where a run of `len` items is cut in two: near the middle, after a whole number of leaves.
pub(crate) fn cut(len: usize, leaf: usize) -> usize {
    len.div_ceil(leaf).div_ceil(2) * leaf
}

/// Cuts `items` along the axis on which they spread most, and so on down to runs of `leaf`.
pub(crate) fn arrange<const AXES: usize>(
    items: &mut [usize],
    leaf: usize,
    key: &impl Fn(usize) -> [f64; AXES],
    stop: &Stop,
) {
    arrange_with(items, leaf, key, stop, &mut Vec::new());
}

fn arrange_with<const AXES: usize>(
    items: &mut [usize],
    leaf: usize,
    key: &impl Fn(usize) -> [f64; AXES],
    stop: &Stop,
    keyed: &mut Vec<(f64, usize)>,
) {
    if items.len() <= leaf || stop.raised() {
        return;
    }
    let (mut low, mut high) = ([f64::INFINITY; AXES], [f64::NEG_INFINITY; AXES]);
    for &item in items.iter().step_by(items.len().div_ceil(SAMPLE)) {
        for (axis, value) in key(item).into_iter().enumerate() {
            (low[axis], high[axis]) = (low[axis].lesser(value), high[axis].greater(value));
        }
    }
    let axis =
        (0..AXES).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
    let middle = cut(items.len(), leaf);
    keyed.clear();
    keyed.extend(items.iter().map(|&item| (key(item)[axis], item)));
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    items.iter_mut().zip(keyed.iter()).for_each(|(item, keyed)| *item = keyed.1);
    let (first, second) = items.split_at_mut(middle);
    arrange_with(first, leaf, key, stop, keyed);
    arrange_with(second, leaf, key, stop, keyed);
}
