//! The number of insertions and deletions between two strings of places: n + m - 2 LCS.
//!
//! The longest common subsequence is bit-parallel (Hyyrö, 2004): a row of its table is one bit per
//! place of the column, with a 0 wherever the subsequence grows. A place of the row changes only
//! the columns that have it. So the columns are indexed by place, and work follows what is shared.

use rustc_hash::FxHashMap;

use super::lcss::Lcss;
use super::tolerance::Tolerance;
use super::{Alignment, Detail, Edit, Kernel, Measure};
use crate::curves::{Columns, Curve};
use crate::search::{Bounds, Tokens};
use crate::simd::{Level, vectorize};
use crate::space::Flat;
use crate::sweep::{Track, trace};
use crate::threads::Stop;

/// Longer columns are taken in strips, which keeps memory linear however many places there are.
const STRIP: usize = 2048;

/// The edit distance, divided by the sum of the lengths if `normalize`.
pub fn edit(normalize: bool) -> Box<dyn Measure> {
    Box::new(Indel { normalize })
}

struct Indel {
    normalize: bool,
}

impl Indel {
    fn scale(&self, edits: usize, lengths: usize) -> f64 {
        // Signed numbers convert in one instruction.
        let (edits, lengths) = (edits as i64 as f64, lengths as i64 as f64);
        if self.normalize { edits / lengths } else { edits }
    }
}

impl Measure for Indel {
    fn columns(&self) -> Columns {
        Columns::PLACES
    }

    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a> {
        let (row, columns, short, strip) = Default::default();
        Box::new(IndelKernel { measure: self, level, stop, row, columns, short, strip })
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

/// Strings as bits, side by side.
#[derive(Default)]
struct Patterns {
    /// For each place, and each string that has it: where the string's words start and how many
    /// they are, in one number; then the words, with a 1 wherever the place stands.
    masks: FxHashMap<u32, Vec<u64>>,
    /// The latest row of each string's table.
    rows: Vec<u64>,
}

impl Patterns {
    fn load<'a>(&mut self, strings: impl Iterator<Item = &'a [u32]>) {
        self.masks.clear();
        let mut start = 0;
        let mut latest = FxHashMap::default();
        for string in strings {
            let words = string.len().div_ceil(64);
            latest.clear();
            for (position, &place) in string.iter().enumerate() {
                let masks = self.masks.entry(place).or_default();
                let first = *latest.entry(place).or_insert_with(|| {
                    masks.push((start as u64) << 32 | words as u64);
                    masks.resize(masks.len() + words, 0);
                    masks.len() - words
                });
                masks[first + position / 64] |= 1 << (position % 64);
            }
            start += words;
        }
        self.rows.resize(start, 0);
    }

    /// Adds a row for `place` to the tables in the first `words` words.
    #[inline(always)]
    fn feed(&mut self, place: u32, words: usize) {
        let mut masks = self.masks.get(&place).map_or(&[][..], Vec::as_slice);
        while let Some((&header, rest)) = masks.split_first()
            && header >> 32 < words as u64
        {
            let (own, others) = rest.split_at(header as u32 as usize);
            add_row(&mut self.rows[(header >> 32) as usize..], own, false);
            masks = others;
        }
    }
}

/// Returns the carry into the next strip.
#[inline(always)]
fn add_row(row: &mut [u64], masks: &[u64], mut carry: bool) -> bool {
    for (word, &mask) in row.iter_mut().zip(masks) {
        let (sum, first) = word.overflowing_add(*word & mask);
        let (sum, second) = sum.overflowing_add(u64::from(carry));
        (*word, carry) = (sum | (*word & !mask), first | second);
    }
    carry
}

#[inline(always)]
fn common(row: &[u64]) -> usize {
    row.iter().map(|word| word.count_zeros() as usize).sum()
}

struct IndelKernel<'a> {
    measure: &'a Indel,
    level: Level,
    stop: &'a Stop,
    row: &'a [u32],
    columns: Vec<&'a [u32]>,
    /// All the columns that fit in one strip.
    short: Patterns,
    strip: Patterns,
}

impl IndelKernel<'_> {
    fn common_in_strips(
        row: &[u32],
        column: &[u32],
        patterns: &mut Patterns,
        stop: &Stop,
    ) -> usize {
        let (mut carries, mut total) = (vec![false; row.len()], 0);
        for strip in column.chunks(STRIP).take_while(|_| !stop.raised()) {
            patterns.load([strip].into_iter());
            patterns.rows.fill(u64::MAX);
            for (place, carry) in row.iter().zip(&mut carries) {
                match patterns.masks.get(place) {
                    Some(masks) => *carry = add_row(&mut patterns.rows, &masks[1..], *carry),
                    None if *carry => *carry = add_row(&mut patterns.rows, &[0; STRIP / 64], true),
                    None => {}
                }
            }
            total += common(&patterns.rows);
        }
        total
    }
}

impl<'a> Kernel<'a> for IndelKernel<'a> {
    fn set_row(&mut self, row: Curve<'a>) {
        self.row = row.places;
    }

    fn set_columns(&mut self, columns: &[Curve<'a>]) {
        self.columns.clear();
        self.columns.extend(columns.iter().map(|curve| curve.places));
        self.short.load(self.columns.iter().copied().filter(|column| column.len() <= STRIP));
    }

    fn compare(&mut self, cells: &mut [f64]) {
        let Self { measure, stop, row, columns, short, strip, .. } = self;
        // Not for vectors, but for the instructions on bits that come with them.
        vectorize!(self.level, _zero => {
            let wanted = columns[..cells.len()].iter().filter(|column| column.len() <= STRIP);
            let words: usize = wanted.map(|column| column.len().div_ceil(64)).sum();
            short.rows[..words].fill(u64::MAX);
            for &place in row.iter().take_while(|_| !stop.raised()) {
                short.feed(place, words);
            }
            let mut rows = &short.rows[..];
            for (cell, column) in cells.iter_mut().zip(columns.iter()) {
                let shared = if column.len() <= STRIP {
                    let own;
                    (own, rows) = rows.split_at(column.len().div_ceil(64));
                    common(own)
                } else {
                    Self::common_in_strips(row, column, strip, stop)
                };
                *cell = measure.lower_bound(shared, row.len(), column.len());
            }
        });
    }
}
