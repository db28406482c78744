//! An inverted index, for measures that are bounded by how many tokens two curves share.

use super::{Candidate, Frontier};
use crate::bounds::TokenBounds;
use crate::curves::{Curve, Curves};
use crate::threads::Stop;

pub(super) struct Postings {
    /// Every token of every curve, sorted, with that curve. 32 bits of hash are enough, since a
    /// collision only lowers a bound.
    entries: Vec<(u32, u32)>,
    /// How many tokens each curve has.
    sizes: Vec<usize>,
    /// The curves in the order of their rank for a query with which they share nothing.
    by_size: Vec<usize>,
}

/// The space for one query.
#[derive(Default)]
pub(super) struct Tally {
    tokens: Vec<u64>,
    shared: Vec<u32>,
    pub sharers: Vec<usize>,
}

fn shorten(token: u64) -> u32 {
    (token.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl Postings {
    /// There must be fewer than 2^32 curves.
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
        let mut by_size: Vec<usize> = (0..sizes.len()).collect();
        by_size.sort_by(|&a, &b| {
            measure.lower_bound(0, 1, sizes[a]).total_cmp(&measure.lower_bound(0, 1, sizes[b]))
        });
        Self { entries, sizes, by_size }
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
        let (Tally { tokens, shared, sharers }, first) = (&mut *tally, frontier.wanted.first);
        shared.resize(self.sizes.len(), 0);
        sharers.drain(..).for_each(|index| shared[index] = 0);
        tokens.clear();
        measure.tokens(query, tokens, stop);
        for token in tokens.iter().take_while(|_| !stop.raised()).map(|&token| shorten(token)) {
            let holders = &self.entries[self.entries.partition_point(|entry| entry.0 < token)..];
            for index in
                holders.iter().take_while(|entry| entry.0 == token).map(|entry| entry.1 as usize)
            {
                if shared[index] == 0 {
                    sharers.push(index);
                }
                shared[index] += 1;
            }
        }
        for &index in sharers.iter().filter(|&&index| index >= first) {
            let most = (shared[index] as usize).min(tokens.len()).min(self.sizes[index]);
            frontier.offer(Candidate::curve(
                measure.lower_bound(most, tokens.len(), self.sizes[index]),
                index,
            ));
        }
        self.offer_from(0, measure, tally, frontier);
    }

    /// Offers the curve at `rank` by size, if it shares nothing, and those after it as one group.
    pub fn expand(
        &self,
        rank: usize,
        measure: &dyn TokenBounds,
        tally: &Tally,
        frontier: &mut Frontier,
    ) {
        let index = self.by_size[rank];
        if tally.shared[index] == 0 && index >= frontier.wanted.first {
            frontier.offer(Candidate::curve(
                measure.lower_bound(0, tally.tokens.len(), self.sizes[index]),
                index,
            ));
        }
        self.offer_from(rank + 1, measure, tally, frontier);
    }

    fn offer_from(
        &self,
        rank: usize,
        measure: &dyn TokenBounds,
        tally: &Tally,
        frontier: &mut Frontier,
    ) {
        if let Some(&index) = self.by_size.get(rank) {
            frontier.offer(Candidate::group(
                measure.lower_bound(0, tally.tokens.len(), self.sizes[index]),
                index,
                rank,
            ));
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
