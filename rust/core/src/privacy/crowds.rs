//! Nested squares that each hold enough people at one time.

use super::{LARGEST_INDEX, Visit, check_indices};
use crate::Error;
use crate::geometry::grid::{Grid, Square};
use crate::threads::Stop;

/// For each visit, its square, if it has one.
///
/// In each slot, from small squares to large, one that holds visits of `k` people that have no
/// square yet takes them all. The squares nest, because overlapping ones could be intersected.
pub fn crowded_squares(
    grid: &Grid,
    visits: &[Visit],
    people: &[i64],
    k: usize,
    stop: &Stop,
) -> Result<Vec<Option<Square>>, Error> {
    check_indices(visits.as_flattened())?;
    if people.len() != visits.len() {
        return Err(Error::Invalid("each visit needs a person"));
    }
    let mut squares = vec![None; visits.len()];
    let mut rows = Vec::from_iter(0..visits.len());
    rows.sort_by_key(|&row| visits[row][2]);
    for slot in rows.chunk_by(|&a, &b| visits[a][2] == visits[b][2]) {
        let square_of = |row: usize, level| grid.nested([visits[row][0], visits[row][1]], level);
        let mut waiting = Vec::from_iter(slot.iter().map(|&row| ([0; 2], people[row], row)));
        for level in 0..=LARGEST_INDEX.ilog2() {
            if waiting.len() < k || stop.raised() {
                break;
            }
            waiting.iter_mut().for_each(|entry| entry.0 = square_of(entry.2, level).corner);
            waiting.sort_unstable();
            for inside in waiting.chunk_by(|a, b| a.0 == b.0) {
                if inside.chunk_by(|a, b| a.1 == b.1).count() >= k {
                    for &(corner, _, row) in inside {
                        squares[row] = Some(Square { corner, level });
                    }
                }
            }
            waiting.retain(|entry| squares[entry.2].is_none());
        }
    }
    Ok(squares)
}
