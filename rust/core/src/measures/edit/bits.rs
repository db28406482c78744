//! The longest common subsequence, bit-parallel (Hyyrö, 2004).
//!
//! One string is the *pattern*. A row of the table has a bit for each of its places, which is 0
//! wherever the subsequence grows. Each place of the other string advances the row by one addition.

/// Places per word. The top bit takes the carry, so that vectors need no add-with-carry.
pub(super) const BITS: usize = 63;
/// A word in which every bit stands for a place.
pub(super) const FULL: u64 = u64::MAX >> 1;

/// Advances one word of a row, and returns its carry. `mask` has a 1 wherever the pattern has the
/// new place, and `used` wherever it has any. An unused bit stops a carry.
#[inline(always)]
pub(super) fn advance(word: &mut u64, mask: u64, used: u64, carry: u64) -> u64 {
    let matched = *word & mask;
    let sum = *word + matched + carry;
    *word = (sum | (*word ^ matched)) & used;
    sum >> BITS
}
