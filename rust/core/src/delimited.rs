//! Delimited text that is plainly written, turned into typed columns in one pass.
//!
//! This is no general reader. It declines whatever takes judgement, such as padding, ragged lines
//! and separators between quotes, and gives what a general reader would for all the rest.

use std::sync::Mutex;

use memchr::{memchr, memchr_iter, memchr2_iter};
use rustc_hash::FxHashMap;

use crate::threads::lock;

/// An empty cell of whole numbers or of times.
pub const NULL: i64 = i64::MIN;

const SECOND: i64 = 1_000_000;
const MOST_BLANK_LINES: usize = 1000;

/// How a column's cells are written, and so what the 64 bits of each value are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Not wanted.
    Skipped,
    /// An index into the column's labels, or -1.
    Text,
    /// An integer, written as it would be printed.
    Whole,
    /// The bits of a float. Codes such as `007` do not fit.
    Number,
    /// Microseconds since 1970, from an ISO date and any time, with no zone.
    Instant,
    /// The same, from a time that says it is in UTC.
    Utc,
    /// Microseconds since midnight, from `hh:mm:ss`.
    Clock,
}

/// Why a block was not read.
#[derive(Debug, PartialEq, Eq)]
pub enum Declined {
    /// The lines are not plain.
    Layout,
    /// A cell of this column is not of its kind.
    Column(usize),
}

/// Reads blocks of whole lines, in any order and from any thread, with one set of labels.
pub struct Scanner {
    separator: u8,
    kinds: Vec<Kind>,
    codes: Vec<Mutex<FxHashMap<Box<str>, i64>>>,
}

impl Scanner {
    /// A scanner of lines that have a cell for each of the kinds.
    pub fn new(separator: u8, kinds: Vec<Kind>) -> Self {
        let codes = kinds.iter().map(|_| Mutex::default()).collect();
        Self { separator, kinds, codes }
    }

    /// The values of each column. Every line of the block ends in a line feed.
    pub fn scan(&self, block: &[u8]) -> Result<Vec<Vec<i64>>, Declined> {
        let text = std::str::from_utf8(block).map_err(|_| Declined::Layout)?;
        let is_lone = |at: usize| block.get(at + 1) != Some(&b'\n');
        let is_binary = memchr(0, block).is_some() || !self.separator.is_ascii();
        if is_binary || !text.ends_with('\n') || memchr_iter(b'\r', block).any(is_lone) {
            return Err(Declined::Layout);
        }
        let has_quotes = memchr(b'"', block).is_some();
        let mut values = vec![Vec::new(); self.kinds.len()];
        let mut texts = vec![Vec::new(); self.kinds.len()];
        let (mut start, mut column, mut blank_lines, mut is_filled) = (0, 0, 0, false);
        for end in memchr2_iter(self.separator, b'\n', block) {
            let (cell, ends_line) = (&text[start..end], block[end] == b'\n');
            let cell = cell.strip_suffix('\r').unwrap_or(cell);
            start = end + 1;
            if ends_line && column == 0 && cell.is_empty() && blank_lines < MOST_BLANK_LINES {
                blank_lines += 1;
                continue;
            }
            let is_padded = match cell.as_bytes() {
                [] => self.separator == b' ',
                [b' ', ..] | [.., b' '] => true,
                _ => false,
            };
            if is_padded || ends_line != (column + 1 >= self.kinds.len()) {
                return Err(Declined::Layout);
            }
            let cell = if has_quotes { unquoted(cell).ok_or(Declined::Layout)? } else { cell };
            let kind = *self.kinds.get(column).ok_or(Declined::Layout)?;
            match kind {
                Kind::Skipped => {}
                Kind::Text => texts[column].push(cell),
                _ => values[column].push(value(cell, kind).ok_or(Declined::Column(column))?),
            }
            is_filled |= kind != Kind::Skipped && !cell.is_empty();
            if ends_line && !is_filled {
                return Err(Declined::Layout);
            }
            (column, is_filled) = if ends_line { (0, false) } else { (column + 1, is_filled) };
        }
        for (column, cells) in texts.iter().enumerate().filter(|(_, cells)| !cells.is_empty()) {
            values[column] = self.encode(column, cells);
        }
        Ok(values)
    }

    /// Take away the texts that each column's indices stand for.
    pub fn take_labels(&self) -> Vec<Vec<String>> {
        let in_order = |codes: &Mutex<FxHashMap<Box<str>, i64>>| {
            let mut pairs: Vec<_> = std::mem::take(&mut *lock(codes)).into_iter().collect();
            pairs.sort_unstable_by_key(|pair| pair.1);
            pairs.into_iter().map(|pair| pair.0.into()).collect()
        };
        self.codes.iter().map(in_order).collect()
    }

    fn encode(&self, column: usize, cells: &[&str]) -> Vec<i64> {
        let mut codes = lock(&self.codes[column]);
        let code_of = |&cell: &&str| match codes.get(cell) {
            Some(&code) => code,
            None if cell.is_empty() => -1,
            None => {
                let code = codes.len() as i64;
                codes.insert(cell.into(), code);
                code
            }
        };
        cells.iter().map(code_of).collect()
    }
}

fn unquoted(cell: &str) -> Option<&str> {
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    (!inner.contains('"')).then_some(inner)
}

#[inline]
fn value(cell: &str, kind: Kind) -> Option<i64> {
    let letters = cell.as_bytes();
    let found = match kind {
        Kind::Whole => whole(cell),
        Kind::Number => number(cell).map(|number| number.to_bits() as i64),
        Kind::Clock if letters.len() == 8 => clock(letters),
        Kind::Instant if letters.len() == 10 => day(letters),
        Kind::Instant => instant(letters),
        Kind::Utc => ["Z", "+00:00", "+00", "+0000"]
            .iter()
            .find_map(|zone| instant(letters.strip_suffix(zone.as_bytes())?)),
        _ => None,
    };
    found.or_else(|| {
        let null = if kind == Kind::Number { f64::NAN.to_bits() as i64 } else { NULL };
        matches!(cell, "" | "NA" | "N/A" | "NaN" | "nan" | "NULL" | "null").then_some(null)
    })
}

fn whole(cell: &str) -> Option<i64> {
    match cell.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
            cell.parse().ok().filter(|&whole| whole != NULL)
        }
        _ => None,
    }
}

fn number(cell: &str) -> Option<f64> {
    let size = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    let may_be_code = matches!(size, [b'0', b'0'..=b'9', ..]) || size.len() > 15;
    if !size.first()?.is_ascii_digit() || (may_be_code && !size.contains(&b'.')) {
        return None;
    }
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

fn instant(letters: &[u8]) -> Option<i64> {
    let (date, [b' ' | b'T', time @ ..]) = letters.split_at_checked(10)? else { return None };
    let (time, fraction) = time.split_at_checked(8)?;
    let microseconds = match fraction {
        [] => 0,
        [b'.', decimals @ ..] if (1..=6).contains(&decimals.len()) => {
            digits(decimals)? * 10_i64.pow(6 - decimals.len() as u32)
        }
        _ => return None,
    };
    Some(day(date)? + clock(time)? + microseconds)
}

fn day(letters: &[u8]) -> Option<i64> {
    let [year @ .., b'-', m1, m2, b'-', d1, d2] = letters else { return None };
    let (year, month, day) = (digits(year)?, digits(&[*m1, *m2])?, digits(&[*d1, *d2])?);
    let length = match month {
        2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    // In a year that starts in March, the leap day comes last.
    let (years, months) = (year - i64::from(month < 3), (month + 9) % 12);
    let leap_days = years / 4 - years / 100 + years / 400;
    let days = 365 * years + leap_days + (153 * months + 2) / 5 + day - 719_469;
    (year >= 1000 && (1..=length).contains(&day)).then_some(days * 86_400 * SECOND)
}

fn clock(letters: &[u8]) -> Option<i64> {
    let &[h1, h2, b':', m1, m2, b':', s1, s2] = letters else { return None };
    let (hour, minute, second) = (digits(&[h1, h2])?, digits(&[m1, m2])?, digits(&[s1, s2])?);
    let seconds = (hour * 60 + minute) * 60 + second;
    (hour < 24 && minute < 60 && second < 60).then_some(seconds * SECOND)
}

fn digits(letters: &[u8]) -> Option<i64> {
    let append = |sum: i64, c: &u8| c.is_ascii_digit().then(|| sum * 10 + i64::from(c - b'0'));
    letters.iter().try_fold(0, append)
}
