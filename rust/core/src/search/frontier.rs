//! The candidates that a search has yet to look at.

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
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub rank: Rank,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A curve with the index's bound.
    Curve,
    /// A curve with the filter's tighter one.
    Filtered,
    /// A group, by the index's own name for it.
    Group(u32),
}

impl Candidate {
    pub fn curve(bound: f64, index: usize) -> Self {
        Self { rank: Rank::new(bound, index), kind: Kind::Curve }
    }

    pub fn group(bound: f64, lowest_index: usize, name: usize) -> Self {
        Self { rank: Rank::new(bound, lowest_index), kind: Kind::Group(name as u32) }
    }

    /// One integer in the order of the ranks, which a heap compares with no branch. An index holds
    /// few enough curves, and has no more groups.
    #[inline(always)]
    fn pack(self) -> u128 {
        let kind = match self.kind {
            Kind::Curve => 0,
            Kind::Filtered => 1,
            Kind::Group(name) => name + 2,
        };
        u128::from(self.rank.bits) << 64 | (self.rank.index as u128) << 32 | u128::from(kind)
    }

    #[inline(always)]
    fn unpack(packed: u128) -> Self {
        let kind = match packed as u32 {
            0 => Kind::Curve,
            1 => Kind::Filtered,
            name => Kind::Group(name - 2),
        };
        Self {
            rank: Rank { bits: (packed >> 64) as u64, index: (packed >> 32) as u32 as usize },
            kind,
        }
    }
}

/// The curves from the index's place `first` on, but for curve number `except`.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub first: usize,
    pub except: Option<usize>,
}

#[derive(Default)]
pub(super) struct Frontier {
    best_first: BinaryHeap<Reverse<u128>>,
    /// Order is of no use where the limit never falls.
    unordered: Vec<Candidate>,
    is_ordered: bool,
    pub wanted: Wanted,
    /// The worst rank that is still of use.
    pub limit: Rank,
}

impl Frontier {
    pub fn reset(&mut self, wanted: Wanted, limit: Rank, is_ordered: bool) {
        self.best_first.clear();
        self.unordered.clear();
        (self.wanted, self.limit, self.is_ordered) = (wanted, limit, is_ordered);
    }

    #[inline(always)]
    pub fn offer(&mut self, candidate: Candidate) {
        let Candidate { rank, kind } = candidate;
        if rank > self.limit || (kind == Kind::Curve && Some(rank.index) == self.wanted.except) {
            return;
        }
        if self.is_ordered {
            self.best_first.push(Reverse(candidate.pack()));
        } else {
            self.unordered.push(candidate);
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Candidate> {
        let next =
            self.unordered.pop().or_else(|| Some(Candidate::unpack(self.best_first.pop()?.0)));
        next.filter(|next| next.rank <= self.limit)
    }
}
