//! Ordering items so that like ones stand together, as the leaves of a k-d tree do.

use std::array::from_fn;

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
    let rule = Rule { leaf, key, worth: |_, spread| spread, slanted: 0 };
    rule.arrange(items, stop, &mut Vec::new());
}

/// How to arrange items whose axes may be in different units.
pub(crate) struct Rule<K, W> {
    pub leaf: usize,
    pub key: K,
    /// What a cut is worth, from its axis and the spread along that.
    pub worth: W,
    /// So many axes, from the first on, share a unit, and may be cut at a slant.
    pub slanted: usize,
}

impl<const AXES: usize, K: Fn(usize) -> [f64; AXES], W: Fn(usize, f64) -> f64> Rule<K, W> {
    /// `keyed` is room to work in.
    pub fn arrange(&self, items: &mut [usize], stop: &Stop, keyed: &mut Vec<(f64, usize)>) {
        if items.len() <= self.leaf || stop.raised() {
            return;
        }
        let sample =
            items.iter().step_by(items.len().div_ceil(SAMPLE)).map(|&item| (self.key)(item));
        let (mut low, mut high) = ([f64::INFINITY; AXES], [f64::NEG_INFINITY; AXES]);
        for (axis, value) in sample.clone().flat_map(|key| key.into_iter().enumerate()) {
            (low[axis], high[axis]) = (low[axis].lesser(value), high[axis].greater(value));
        }
        let worth_of = |axis: usize| (self.worth)(axis, high[axis] - low[axis]);
        let axis = (0..AXES).max_by(|&a, &b| worth_of(a).total_cmp(&worth_of(b))).unwrap_or(0);
        let slant =
            (axis < self.slanted).then(|| between_halves(sample.collect(), axis, self.slanted));
        let along = |key: [f64; AXES]| slant.as_ref().map_or(key[axis], |slant| dot(slant, &key));

        let middle = cut(items.len(), self.leaf);
        keyed.clear();
        keyed.extend(items.iter().map(|&item| (along((self.key)(item)), item)));
        keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        items.iter_mut().zip(keyed.iter()).for_each(|(item, keyed)| *item = keyed.1);
        let (first, second) = items.split_at_mut(middle);
        self.arrange(first, stop, keyed);
        self.arrange(second, stop, keyed);
    }
}

/// The direction, in the first `axes`, from one half of `points` to the other, by a few rounds of
/// two-means that start from a cut across `axis`.
fn between_halves<const AXES: usize>(
    mut points: Vec<[f64; AXES]>,
    axis: usize,
    axes: usize,
) -> [f64; AXES] {
    const ROUNDS: usize = 3;
    let count = points.len() as f64;
    let mean: [f64; AXES] =
        from_fn(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / count);
    for point in &mut points {
        *point = from_fn(|axis| if axis < axes { point[axis] - mean[axis] } else { 0.0 });
    }
    (0..ROUNDS).fold(from_fn(|other| f64::from(other == axis)), |direction, _| {
        points.iter().fold([0.0; AXES], |sum, point| {
            let side = dot(&direction, point).signum();
            from_fn(|axis| sum[axis] + side * point[axis])
        })
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
