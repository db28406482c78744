//! The candidates that a search has yet to look at, best first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Orders by distance, and ties by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// Non-negative floats are ordered as their bits are.
    bits: u64,
    pub index: usize,
}

impl Rank {
    pub fn new(distance: f64, index: usize) -> Self {
        Self { bits: distance.abs().to_bits(), index }
    }

    /// The worst rank of anything at most `distance` away.
    pub fn at_most(distance: f64) -> Self {
        Self::new(distance, usize::MAX)
    }

    pub fn distance(self) -> f64 {
        f64::from_bits(self.bits)
    }

    /// The cutoff for a kernel, which saves its checks where there is none.
    pub fn cutoff(self) -> f64 {
        if self.distance() < f64::MAX { self.distance() } else { f64::INFINITY }
    }
}

/// A curve or a group of them, with a rank that none of them can beat.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub rank: Rank,
    /// The index's own name for a group.
    pub group: Option<usize>,
}

impl Candidate {
    pub fn curve(bound: f64, index: usize) -> Self {
        Self { rank: Rank::new(bound, index), group: None }
    }

    pub fn group(bound: f64, lowest_index: usize, name: usize) -> Self {
        Self { rank: Rank::new(bound, lowest_index), group: Some(name) }
    }
}

/// The curves from `first` on, but for `except`.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub first: usize,
    pub except: Option<usize>,
}

impl Wanted {
    pub fn includes(self, index: usize) -> bool {
        index >= self.first && Some(index) != self.except
    }
}

#[derive(Default)]
pub(super) struct Frontier {
    candidates: BinaryHeap<Reverse<Candidate>>,
    pub wanted: Wanted,
    /// The worst rank that is still of use.
    pub limit: Rank,
}

impl Frontier {
    pub fn reset(&mut self, wanted: Wanted, limit: Rank) {
        self.candidates.clear();
        (self.wanted, self.limit) = (wanted, limit);
    }

    #[inline]
    pub fn offer(&mut self, candidate: Candidate) {
        if candidate.rank <= self.limit
            && (candidate.group.is_some() || self.wanted.includes(candidate.rank.index))
        {
            self.candidates.push(Reverse(candidate));
        }
    }

    pub fn next(&mut self) -> Option<Candidate> {
        self.candidates.pop().map(|best| best.0).filter(|best| best.rank <= self.limit)
    }
}
