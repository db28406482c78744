//! Many strings as patterns at once, for a matrix.
//!
//! The strings lie end to end in a few *lanes* of bits, with an unused bit after each. Word k of
//! every lane stands side by side. A common place advances all the words, a vector at a time. A rare
//! place lists the words that it can change, so that work follows what the strings share.

use super::bits::{BITS, advance};
use crate::measures::parts::inverted::Inverted;
use crate::simd::MAX_LANES;
use crate::threads::Stop;

/// A place is common if its list would have more than one word in this many.
const COMMON: usize = 8;

type Words = [u64; MAX_LANES];

/// One word that a place can change. The words of a string are listed from the first that has the
/// place to the one with the unused bit, so a carry always passes to the next entry.
#[derive(Clone, Copy, Default)]
struct Entry {
    mask: u64,
    word: u32,
    string: u32,
}

/// Where a string lies: the words and the bits at which it starts and ends.
#[derive(Clone, Copy)]
struct Extent {
    words: [u32; 2],
    bits: [u8; 2],
    /// The words per lane that hold it and all the strings before it.
    depth: u32,
}

#[derive(Default)]
pub(super) struct Patterns {
    extents: Vec<Extent>,
    used: Vec<Words>,
    entries: Inverted<u32, Entry>,
    /// For each place, where its masks start in `masks` if it is common.
    common: Vec<Option<usize>>,
    masks: Vec<Words>,
    /// The latest row of the tables.
    row: Vec<Words>,
    zeros: Vec<[Zeros; MAX_LANES]>,
}

impl Patterns {
    pub fn load<'a>(&mut self, strings: impl Iterator<Item = &'a [u32]>) {
        self.extents.clear();
        self.used.clear();
        self.entries.clear();
        let mut filled = [0; MAX_LANES];
        // For each place, the latest string that has it, and the last of that string's entries.
        let mut lists = Vec::new();
        for (string, places) in strings.enumerate() {
            let lane = (0..MAX_LANES).min_by_key(|&lane| filled[lane]).unwrap_or(0);
            let (start, end) = (filled[lane], filled[lane] + places.len());
            filled[lane] = end + 1;
            self.used.resize(self.used.len().max(end / BITS + 1), Words::default());
            self.extents.push(Extent {
                words: [start, end].map(|bit| (bit / BITS * MAX_LANES + lane) as u32),
                bits: [start, end].map(|bit| (bit % BITS) as u8),
                depth: self.used.len() as u32,
            });
            for (bit, &place) in (start..end).zip(places) {
                let (place, depth) = (self.entries.enrol(place), bit / BITS);
                lists.resize(self.entries.len(), (usize::MAX, 0));
                let (owner, last_entry) = &mut lists[place];
                if std::mem::replace(owner, string) != string {
                    for word in (depth..=end / BITS).map(|depth| (depth * MAX_LANES + lane) as u32)
                    {
                        *last_entry = self
                            .entries
                            .push(place, Entry { mask: 0, word, string: string as u32 });
                    }
                }
                self.entries.pushed(*last_entry - (end / BITS - depth)).mask |= 1 << (bit % BITS);
                self.used[depth][lane] |= 1 << (bit % BITS);
            }
        }
        self.entries.sort();
        self.spread_common_places();
    }

    fn spread_common_places(&mut self) {
        self.common.clear();
        self.masks.clear();
        for place in 0..self.entries.len() {
            let (entries, start) = (self.entries.items(place), self.masks.len());
            let is_common = entries.len() * COMMON > self.used.as_flattened().len();
            self.common.push(is_common.then_some(start));
            if is_common {
                self.masks.resize(start + self.used.len(), Words::default());
                let masks = self.masks[start..].as_flattened_mut();
                entries.iter().for_each(|entry| masks[entry.word as usize] |= entry.mask);
            }
        }
    }

    /// Gives the length of the longest subsequence that `other` has in common with each of the
    /// first `common.len()` strings.
    #[inline(always)]
    pub fn common(&mut self, other: &[u32], common: &mut [f64], stop: &Stop) {
        let (extents, count) = (&self.extents[..common.len()], common.len());
        let used = &self.used[..extents.last().map_or(0, |extent| extent.depth as usize)];
        used.clone_into(&mut self.row);
        for place in other.iter().take_while(|_| !stop.raised()) {
            let Some(place) = self.entries.find(place) else { continue };
            match self.common[place] {
                Some(start) => advance_all(&mut self.row, &self.masks[start..], used),
                None => advance_listed(&mut self.row, self.entries.items(place), used, count),
            }
        }

        self.zeros.resize(used.len(), Default::default());
        let mut before = Words::default();
        for ((zeros, words), used) in self.zeros.iter_mut().zip(&self.row).zip(used) {
            for lane in 0..MAX_LANES {
                zeros[lane] = Zeros { here: words[lane] ^ used[lane], before: before[lane] };
                before[lane] += u64::from(zeros[lane].here.count_ones());
            }
        }
        let zeros = self.zeros.as_flattened();
        for (common, Extent { words, bits, .. }) in common.iter_mut().zip(extents) {
            let up_to = |side: usize| zeros[words[side] as usize].up_to(bits[side]);
            *common = f64::from(up_to(1) - up_to(0));
        }
    }
}

/// The 0s of one word of a row, as 1s, and how many its lane has before it.
#[derive(Clone, Copy, Default)]
struct Zeros {
    here: u64,
    before: u64,
}

impl Zeros {
    #[inline(always)]
    fn up_to(self, bit: u8) -> u32 {
        self.before as u32 + (self.here & ((1 << bit) - 1)).count_ones()
    }
}

#[inline(always)]
fn advance_all(row: &mut [Words], masks: &[Words], used: &[Words]) {
    let mut carries = Words::default();
    for ((stored, &masks), &used) in row.iter_mut().zip(masks).zip(used) {
        // Copies, which the compiler knows not to overlap, and so vectorises.
        let mut words = *stored;
        for lane in 0..MAX_LANES {
            carries[lane] = advance(&mut words[lane], masks[lane], used[lane], carries[lane]);
        }
        *stored = words;
    }
}

#[inline(always)]
fn advance_listed(row: &mut [Words], entries: &[Entry], used: &[Words], count: usize) {
    let (row, used, mut carry) = (row.as_flattened_mut(), used.as_flattened(), 0);
    for entry in entries.iter().take_while(|entry| (entry.string as usize) < count) {
        let word = entry.word as usize;
        carry = advance(&mut row[word], entry.mask, used[word], carry);
    }
}
