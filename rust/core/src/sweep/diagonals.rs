//! Copies of parts of a grid, for finding the way back through it.

use std::ops::Range;

use super::State;
use crate::simd::Float;

/// Copies of some rows of consecutive antidiagonals.
#[derive(Default)]
pub(super) struct Diagonals {
    /// The rows of each, and where its states lie in `states`.
    spans: Vec<(Range<usize>, Range<usize>)>,
    states: Vec<f64>,
}

impl Diagonals {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.states.clear();
    }

    /// Appends a copy, from its values for each state.
    pub fn push<'a, E: Float>(
        &mut self,
        rows: Range<usize>,
        states: impl Iterator<Item = &'a [E]>,
    ) {
        let start = self.states.len();
        states.for_each(|values| self.states.extend(values.iter().map(|&value| value.into())));
        self.spans.push((rows, start..self.states.len()));
    }

    pub fn rows(&self, copy: usize) -> &Range<usize> {
        &self.spans[copy].0
    }

    /// One row of copy number `copy`.
    pub fn state(&self, copy: usize, row: usize) -> State<f64> {
        let (rows, states) = &self.spans[copy];
        if !rows.contains(&row) {
            return [f64::INFINITY; 2];
        }
        [states.start, states.end - rows.len()].map(|start| self.states[start + row - rows.start])
    }
}
