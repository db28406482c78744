//! An inverted index, for measures that are bounded by how many tokens two curves share.

use super::{Candidate, Frontier};
use crate::bounds::TokenBounds;
use crate::curves::{Curve, Curves};
use crate::threads::Stop;

pub(super) struct Postings {
    /// Every token of every curve, sorted, with that curve. 32 bits of hash are enough, since a
    /// collision only lowers a bound.
    entries: Vec<(u32, u32)>,
    /// Where the entries start for each value of a token's leading bits, and where they end.
    starts: Vec<usize>,
    /// How many tokens each curve has.
    sizes: Vec<usize>,
    /// For the curves that share nothing with a query: a complete binary tree, level by level from
    /// node 1, whose leaves are the curves by size. Each node has the lowest index below it.
    by_size: Vec<u32>,
}

/// The space for one query.
#[derive(Default)]
pub(super) struct Tally {
    tokens: Vec<u64>,
    /// The query's own number of tokens.
    size: usize,
    shared: Vec<u32>,
    pub sharers: Vec<usize>,
}

/// A node of [`Postings::by_size`] with no curve below it.
const EMPTY: u32 = u32::MAX;
const ENTRIES_PER_BUCKET: usize = 8;

fn bucket_of(token: u32, buckets: usize) -> usize {
    ((u64::from(token) * buckets as u64) >> 32) as usize
}

fn shorten(token: u64) -> u32 {
    (token.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl Postings {
    /// There must be fewer than 2^31 curves.
    pub fn build(measure: &dyn TokenBounds, curves: &Curves, stop: &Stop) -> Self {
        let (mut entries, mut sizes, mut tokens) =
            (Vec::with_capacity(curves.fixes()), Vec::new(), Vec::new());
        for (curve, index) in curves.iter().zip(0..).take_while(|_| !stop.raised()) {
            tokens.clear();
            measure.tokens(curve, &mut tokens, stop);
            entries.extend(tokens.iter().map(|&token| (shorten(token), index)));
            sizes.push(tokens.len());
        }
        sort(&mut entries, stop);
        let buckets = entries.len() / ENTRIES_PER_BUCKET + 1;
        let mut starts = vec![0; buckets + 1];
        entries.iter().for_each(|entry| starts[bucket_of(entry.0, buckets) + 1] += 1);
        (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);

        let leaves = sizes.len().next_power_of_two();
        let mut by_size = vec![EMPTY; leaves];
        by_size.extend(0..sizes.len() as u32);
        by_size[leaves..].sort_by_key(|&index| sizes[index as usize]);
        by_size.resize(2 * leaves, EMPTY);
        (1..leaves)
            .rev()
            .for_each(|node| by_size[node] = by_size[2 * node].min(by_size[2 * node + 1]));
        Self { entries, starts, sizes, by_size }
    }

    /// Offers every curve that shares a token with the query, and the rest as one group.
    pub fn start(
        &self,
        measure: &dyn TokenBounds,
        query: Curve,
        tally: &mut Tally,
        frontier: &mut Frontier,
        stop: &Stop,
    ) {
        let (Tally { tokens, size, shared, sharers }, first) = (&mut *tally, frontier.wanted.first);
        shared.resize(self.sizes.len(), 0);
        sharers.drain(..).for_each(|index| shared[index] = 0);
        tokens.clear();
        *size = measure.sought(query, tokens, stop);
        for token in tokens.iter().take_while(|_| !stop.raised()).map(|&token| shorten(token)) {
            let bucket = bucket_of(token, self.starts.len() - 1);
            let entries = &self.entries[self.starts[bucket]..self.starts[bucket + 1]];
            let first = entries.partition_point(|entry| entry.0 < token);
            let holders = &entries[first..entries.partition_point(|entry| entry.0 <= token)];
            // No branch could foresee which are new.
            let mut count = sharers.len();
            sharers.resize(count + holders.len(), 0);
            for index in holders.iter().map(|entry| entry.1 as usize) {
                sharers[count] = index;
                count += usize::from(shared[index] == 0);
                shared[index] += 1;
            }
            sharers.truncate(count);
        }
        for &index in sharers.iter().filter(|&&index| index >= first) {
            let most = (shared[index] as usize).min(*size).min(self.sizes[index]);
            frontier.offer(Candidate::curve(
                measure.lower_bound(most, *size, self.sizes[index]),
                index,
            ));
        }
        self.offer(1, measure, tally, frontier);
    }

    /// Offers the two halves of a group of curves by size.
    pub fn expand(
        &self,
        node: usize,
        measure: &dyn TokenBounds,
        tally: &Tally,
        frontier: &mut Frontier,
    ) {
        (2 * node..2 * node + 2).for_each(|half| self.offer(half, measure, tally, frontier));
    }

    /// Offers a group, or a curve if it shares nothing.
    fn offer(
        &self,
        node: usize,
        measure: &dyn TokenBounds,
        tally: &Tally,
        frontier: &mut Frontier,
    ) {
        if self.by_size[node] == EMPTY {
            return;
        }
        let (index, height) =
            (self.by_size[node] as usize, self.by_size.len().ilog2() - 1 - node.ilog2());
        let smallest = self.sizes[self.by_size[node << height] as usize];
        let bound = measure.lower_bound(0, tally.size, smallest);
        if height > 0 {
            frontier.offer(Candidate::group(bound, index, node));
        } else if tally.shared[index] == 0 && index >= frontier.wanted.first {
            frontier.offer(Candidate::curve(bound, index));
        }
    }
}

/// Sorts in pieces, so as to notice `stop`.
fn sort(entries: &mut [(u32, u32)], stop: &Stop) {
    if entries.len() <= 1 << 22 {
        entries.sort_unstable();
    } else if !stop.raised() {
        let (first, _, second) = entries.select_nth_unstable(entries.len() / 2);
        sort(first, stop);
        sort(second, stop);
    }
}
