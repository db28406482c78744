//! One string as the pattern, for others to run past. This needs no index of the others.

use rustc_hash::FxHashMap;

use super::bits::{BITS, FULL, advance};

const WORDS: usize = 32;
/// Longer patterns are taken in strips, which keeps memory linear however many places there are.
pub(super) const STRIP: usize = WORDS * BITS;

/// Up to [`STRIP`] consecutive places of a pattern.
#[derive(Default)]
pub(super) struct Strip {
    words: usize,
    /// Where each place's words start in `masks`. The first words are for places that it lacks.
    starts: FxHashMap<u32, u32>,
    masks: Vec<u64>,
}

impl Strip {
    pub fn load(&mut self, places: &[u32]) {
        self.words = places.len().div_ceil(BITS);
        self.starts.clear();
        self.starts.reserve(places.len());
        self.masks.clear();
        self.masks.resize(self.words, 0);
        for (position, &place) in places.iter().enumerate() {
            let start = *self.starts.entry(place).or_insert_with(|| {
                self.masks.resize(self.masks.len() + self.words, 0);
                (self.masks.len() - self.words) as u32
            });
            self.masks[start as usize + position / BITS] |= 1 << (position % BITS);
        }
    }

    /// What this strip adds to the longest subsequence in common with `other`. For each place of
    /// that, `carries` brings the carry of the strip before and takes this one's.
    #[inline(always)]
    pub fn common(&self, other: &[u32], carries: &mut [u8]) -> usize {
        // A row of known length stays in registers.
        match self.words {
            1 => self.run_past(&mut [FULL; 1], other, carries),
            2 => self.run_past(&mut [FULL; 2], other, carries),
            words => self.run_past(&mut [FULL; WORDS][..words], other, carries),
        }
    }

    #[inline(always)]
    fn run_past(&self, row: &mut [u64], other: &[u32], carries: &mut [u8]) -> usize {
        for (place, passed) in other.iter().zip(carries) {
            let start = self.starts.get(place).map_or(0, |&start| start as usize);
            if start > 0 || *passed > 0 {
                let (masks, mut carry) = (&self.masks[start..][..row.len()], u64::from(*passed));
                for (word, &mask) in row.iter_mut().zip(masks) {
                    carry = advance(word, mask, FULL, carry);
                }
                *passed = carry as u8;
            }
        }
        row.iter().map(|word| (word ^ FULL).count_ones() as usize).sum()
    }
}
