//! The distribution of the number of successes among independent trials of unequal probability.
//!
//! Halves are combined by direct convolution. Every term is positive, so the far tails keep their
//! relative accuracy, which a Fourier transform would lose below about 1e-12. Cutting off what
//! is negligible leaves a support of O(√n), and so O(n log n) work in all.

use std::ops::Range;

use crate::bisect::first_that_fails;
use crate::simd::{Double, Level, vectorize};
use crate::threads::Stop;

/// Probabilities are held times 2^500, so that the product of two tiny ones is seldom subnormal,
/// which is slow.
const SCALE: f64 = f64::from_bits((1023 + 500) << 52);
/// Probabilities below this are dropped.
const NEGLIGIBLE: f64 = 1e-300;
/// Up to this many trials per lane are added one at a time.
const TRIALS_PER_LANE: usize = 32;
/// Counts whose sums one pass over the terms keeps in registers.
const WIDTH: usize = 32;
/// A term this much smaller than the largest of its sum is left out.
const INSIGNIFICANT: f64 = 1e-15;
/// With fewer terms than this, finding those that matter costs more than it saves.
const FEW_TERMS: usize = 160;

/// The probabilities of the counts `first`, `first + 1` and so on. All others are negligible.
#[derive(Debug)]
pub struct Distribution {
    /// The smallest count.
    pub first: usize,
    /// The probability of each count.
    pub masses: Vec<f64>,
}

/// The distribution of the count, for `probabilities` in [0, 1].
pub fn poisson_binomial(probabilities: &[f64], level: Level, stop: &Stop) -> Distribution {
    let uncertain: Vec<f64> =
        probabilities.iter().copied().filter(|&p| p > 0.0 && p < 1.0).collect();
    let certain = probabilities.iter().filter(|&&p| p >= 1.0).count();
    let mut parts = vectorize!(level, zero => small_groups(zero, &uncertain));
    let mut padded = Vec::new();
    while parts.len() > 1 && !stop.raised() {
        let unpaired = (parts.len() % 2 == 1).then(|| parts.pop()).flatten();
        let pairs = parts.chunks_exact(2).take_while(|_| !stop.raised());
        let sums = pairs
            .map(|pair| vectorize!(level, zero => convolve(zero, &pair[0], &pair[1], &mut padded)));
        parts = sums.chain(unpaired).collect();
    }
    let mut total = parts.pop().unwrap_or(Distribution { first: 0, masses: vec![SCALE] });
    total.first += certain;
    total.masses.iter_mut().for_each(|mass| *mass *= SCALE.recip());
    total
}

/// The distributions of consecutive groups of trials, one group per lane.
#[inline(always)]
fn small_groups<V: Double>(zero: V, probabilities: &[f64]) -> Vec<Distribution> {
    let mut groups = Vec::with_capacity(probabilities.len() / TRIALS_PER_LANE + V::LANES);
    for trials in probabilities.chunks(TRIALS_PER_LANE * V::LANES) {
        let mut masses = [zero; TRIALS_PER_LANE + 1];
        masses[0] = zero.splat(SCALE);
        let groups_here = trials.len().div_ceil(TRIALS_PER_LANE);
        for trial in 0..TRIALS_PER_LANE.min(trials.len()) {
            let success =
                zero.gather(|lane| *trials.get(lane * TRIALS_PER_LANE + trial).unwrap_or(&0.0));
            let failure = zero.splat(1.0) - success;
            let mut one_fewer = zero;
            for mass in &mut masses[..trial + 2] {
                (*mass, one_fewer) = (*mass * failure + one_fewer * success, *mass);
            }
        }
        for lane in 0..groups_here {
            groups.push(trimmed(0, masses.iter().map(|mass| mass.lane(lane)).collect()));
        }
    }
    groups
}

/// The distribution of the sum of two counts.
#[inline(always)]
fn convolve<V: Double>(
    zero: V,
    a: &Distribution,
    b: &Distribution,
    padded: &mut Vec<f64>,
) -> Distribution {
    let len = a.masses.len() + b.masses.len() - 1;
    padded.clear();
    padded.resize(WIDTH, 0.0);
    padded.extend(&b.masses);
    padded.resize(b.masses.len() + 2 * WIDTH, 0.0);

    let mut masses = vec![0.0; len.next_multiple_of(WIDTH)];
    for (block, out) in masses.chunks_exact_mut(WIDTH).enumerate() {
        let count = block * WIDTH;
        let terms =
            significant(a, b, count).start..significant(a, b, (count + WIDTH).min(len) - 1).end;
        let partners = &padded[WIDTH + count + 1 - terms.end..WIDTH + count - terms.start + WIDTH];
        let mut sums = [zero; WIDTH];
        for (&mass, partners) in a.masses[terms].iter().rev().zip(partners.windows(WIDTH)) {
            for (sum, partners) in
                sums[..WIDTH / V::LANES].iter_mut().zip(partners.chunks_exact(V::LANES))
            {
                *sum = *sum + zero.load(partners) * mass;
            }
        }
        for (sum, out) in sums[..WIDTH / V::LANES].iter().zip(out.chunks_exact_mut(V::LANES)) {
            (*sum * SCALE.recip()).store(out);
        }
    }
    trimmed(a.first + b.first, masses)
}

/// The indices into `a` of the terms that matter to index `count` of the sum. Both distributions are
/// log-concave, so the terms rise to one peak, and those beyond the cut fall off geometrically.
fn significant(a: &Distribution, b: &Distribution, count: usize) -> Range<usize> {
    let all = (count + 1).saturating_sub(b.masses.len())..a.masses.len().min(count + 1);
    if all.len() < FEW_TERMS {
        return all;
    }
    let term = |index: usize| a.masses[index] * b.masses[count - index];
    let peak = first_that_fails(all.start..all.end - 1, |index| term(index) < term(index + 1));
    let least = term(peak) * INSIGNIFICANT;
    first_that_fails(all.start..peak, |index| term(index) < least)
        ..first_that_fails(peak..all.end, |index| term(index) >= least)
}

fn trimmed(first: usize, mut masses: Vec<f64>) -> Distribution {
    let matters = |mass: &f64| *mass >= NEGLIGIBLE * SCALE;
    masses.truncate(masses.iter().rposition(matters).map_or(1, |last| last + 1));
    let skipped = masses.iter().position(matters).unwrap_or(0);
    masses.drain(..skipped);
    Distribution { first: first + skipped, masses }
}
