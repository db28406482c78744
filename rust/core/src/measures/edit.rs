//! The number of insertions and deletions between two strings of places: n + m - 2 LCS.
//!
//! The longest common subsequence is bit-parallel (Hyyrö, 2004): a column of its table is one bit
//! per place of the row, with a 0 wherever the subsequence grows. The row is taken in strips of a
//! few words, which keeps memory linear however many distinct places there are.

use std::borrow::BorrowMut;

use rustc_hash::FxHashMap;

use super::lcss::Lcss;
use super::tolerance::Tolerance;
use super::{Alignment, Detail, Edit, Kernel, Measure};
use crate::curves::{Columns, Curve};
use crate::search::{Bounds, Tokens};
use crate::simd::Level;
use crate::space::Flat;
use crate::sweep::{Track, trace};
use crate::threads::Stop;

const STRIP_WORDS: usize = 4;
const STRIP: usize = 64 * STRIP_WORDS;

/// The edit distance, divided by the sum of the lengths if `normalize`.
pub fn edit(normalize: bool) -> Box<dyn Measure> {
    Box::new(Indel { normalize })
}

struct Indel {
    normalize: bool,
}

impl Indel {
    fn scale(&self, edits: usize, lengths: usize) -> f64 {
        if self.normalize { edits as f64 / lengths as f64 } else { edits as f64 }
    }
}

impl Measure for Indel {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, _: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, strip, common, carries) = Default::default();
        Box::new(IndelKernel { measure: self, stop, row, columns, strip, common, carries })
    }

    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment {
        let lcss = Lcss(Tolerance::new(Flat::<1>, 0.0));
        let [first, second] = [a, b].map(|curve| {
            let points: Vec<f64> = curve.places.iter().map(|&place| place.into()).collect();
            Track::of(&lcss, Curve { points: &points, ..curve })
        });
        let (_, path) = trace(&lcss, level, &first, &second, stop);
        let cost = self.scale(1, a.len + b.len);
        let skips = path.windows(2).filter(|step| step[0].i == step[1].i || step[0].j == step[1].j);
        let edits: Vec<Edit> = skips
            .map(|step| {
                let inserts = step[0].i == step[1].i;
                Edit {
                    inserts,
                    index: if inserts { step[0].j } else { step[0].i },
                    position: step[0].j,
                    cost,
                }
            })
            .collect();
        Alignment { distance: self.scale(edits.len(), a.len + b.len), detail: Detail::Edits(edits) }
    }

    fn bounds(&self) -> Bounds<'_> {
        Bounds::Tokens(self)
    }
}

impl Tokens for Indel {
    /// The k-th visit to a place is a token of its own, so no more can be kept than are shared.
    fn tokens(&self, curve: Curve, tokens: &mut Vec<u64>) {
        let mut visits = FxHashMap::<u32, u64>::default();
        tokens.extend(curve.places.iter().map(|&place| {
            let visit = visits.entry(place).or_default();
            *visit += 1;
            *visit << 32 | u64::from(place)
        }));
    }

    fn lower_bound(&self, shared: usize, first: usize, second: usize) -> f64 {
        self.scale(first + second - 2 * shared, first + second)
    }
}

/// Where each place occurs in one strip of the row.
#[derive(Default)]
struct Strip<'a> {
    places: &'a [u32],
    /// For each place, its index in `masks`. Absent places get 0, whose mask is empty.
    slots: Vec<u16>,
    masks: Vec<[u64; STRIP_WORDS]>,
}

impl<'a> Strip<'a> {
    fn load(&mut self, places: &'a [u32]) {
        for &place in std::mem::replace(&mut self.places, places) {
            self.slots[place as usize] = 0;
        }
        let needed = places.iter().max().map_or(0, |&place| place as usize + 1);
        if self.slots.len() < needed {
            self.slots = vec![0; needed.next_power_of_two()];
        }
        self.masks.clear();
        self.masks.resize(places.len() + 1, [0; STRIP_WORDS]);
        for (position, &place) in places.iter().enumerate() {
            let slot = &mut self.slots[place as usize];
            if *slot == 0 {
                *slot = position as u16 + 1;
            }
            self.masks[usize::from(*slot)][position / 64] |= 1 << (position % 64);
        }
    }

    /// How much this strip adds to the common subsequence. `carries` has a bit for each place of
    /// `text` that passes from one strip to the next.
    #[inline(always)]
    fn common<const WORDS: usize>(
        &self,
        text: &[u32],
        carries: impl Iterator<Item = impl BorrowMut<bool>>,
    ) -> usize {
        let mut column = [u64::MAX; WORDS];
        for (&place, mut carry) in text.iter().zip(carries) {
            let slot = self.slots.get(place as usize).map_or(0, |&slot| usize::from(slot));
            let carry = carry.borrow_mut();
            for (word, mask) in column.iter_mut().zip(self.masks[slot]) {
                let (sum, first) = word.overflowing_add(*word & mask);
                let (sum, second) = sum.overflowing_add(u64::from(*carry));
                (*word, *carry) = (sum | (*word & !mask), first | second);
            }
        }
        column.iter().map(|word| word.count_zeros() as usize).sum()
    }
}

struct IndelKernel<'a> {
    measure: &'a Indel,
    stop: &'a Stop,
    row: &'a [u32],
    columns: Vec<&'a [u32]>,
    strip: Strip<'a>,
    common: Vec<usize>,
    carries: Vec<bool>,
}

impl<'a> Kernel<'a> for IndelKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row = row.places;
        if row.len <= STRIP {
            self.strip.load(row.places);
        }
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.clear();
        self.columns.extend(columns.iter().map(|curve| curve.places));
    }

    fn compare(&mut self, cells: &mut [f64]) {
        let (texts, strip) = (&self.columns[..cells.len()], &mut self.strip);
        self.common.clear();
        let none = || std::iter::repeat(false);
        match self.row.len().div_ceil(64) {
            1 => self.common.extend(texts.iter().map(|text| strip.common::<1>(text, none()))),
            2 => self.common.extend(texts.iter().map(|text| strip.common::<2>(text, none()))),
            3 => self.common.extend(texts.iter().map(|text| strip.common::<3>(text, none()))),
            STRIP_WORDS => self
                .common
                .extend(texts.iter().map(|text| strip.common::<STRIP_WORDS>(text, none()))),
            _ => {
                self.common.resize(texts.len(), 0);
                self.carries.clear();
                self.carries.resize(texts.iter().map(|text| text.len()).sum(), false);
                for places in self.row.chunks(STRIP).take_while(|_| !self.stop.raised()) {
                    strip.load(places);
                    let mut carries = self.carries.iter_mut();
                    for (common, text) in self.common.iter_mut().zip(texts) {
                        *common += strip.common::<STRIP_WORDS>(text, &mut carries);
                    }
                }
            }
        }
        for ((cell, text), common) in cells.iter_mut().zip(texts).zip(&self.common) {
            *cell = self.measure.lower_bound(*common, self.row.len(), text.len());
        }
    }
}
