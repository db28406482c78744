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
    arrange_by(items, leaf, key, &|_, spread| spread, stop, &mut Vec::new());
}

/// The same for axes in different units, where a cut across a `spread` has a `worth(axis, spread)`.
/// `keyed` is room to work in.
pub(crate) fn arrange_by<const AXES: usize>(
    items: &mut [usize],
    leaf: usize,
    key: &impl Fn(usize) -> [f64; AXES],
    worth: &impl Fn(usize, f64) -> f64,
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
    let worth_of = |axis: usize| worth(axis, high[axis] - low[axis]);
    let axis = (0..AXES).max_by(|&a, &b| worth_of(a).total_cmp(&worth_of(b))).unwrap_or(0);
    let middle = cut(items.len(), leaf);
    keyed.clear();
    keyed.extend(items.iter().map(|&item| (key(item)[axis], item)));
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    items.iter_mut().zip(keyed.iter()).for_each(|(item, keyed)| *item = keyed.1);
    let (first, second) = items.split_at_mut(middle);
    arrange_by(first, leaf, key, worth, stop, keyed);
    arrange_by(second, leaf, key, worth, stop, keyed);
}
