//! The row and the columns of a kernel on segments.

use crate::curves::Curve;
use crate::sweep::{Recurrence, Track, Tracks};

/// Tracks together with their curves, from which a pair can be cut again more finely.
#[derive(Default)]
pub(crate) struct Loaded<'a> {
    /// The row, then the columns.
    curves: (Curve<'a>, Vec<Curve<'a>>),
    pub row: Track,
    pub columns: Tracks,
}

impl<'a> Loaded<'a> {
    pub fn set_row(&mut self, lines: &impl Recurrence, row: Curve<'a>) {
        self.curves.0 = row;
        self.row.load(lines, row);
    }

    pub fn set_columns(&mut self, lines: &impl Recurrence, columns: &[Curve<'a>]) {
        columns.clone_into(&mut self.curves.1);
        self.columns.load(lines, columns);
    }

    pub fn curves(&self, column: usize) -> [Curve<'a>; 2] {
        [self.curves.0, self.curves.1[column]]
    }
}
