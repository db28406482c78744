//! A kernel that meets a different few curves each time.

use super::frontier::Rank;
use crate::curves::Curve;
use crate::measures::Kernel;

/// How a kernel is asked: one of its methods that takes cutoffs.
pub(super) type Method<'a> = fn(&mut (dyn Kernel<'a> + 'a), &mut [f64]);

pub(super) struct Batch<'a> {
    kernel: Box<dyn Kernel<'a> + 'a>,
    /// A row that the kernel has yet to lay out. Many queries never need it.
    row: Option<Curve<'a>>,
    curves: Vec<Curve<'a>>,
    cutoffs: Vec<f64>,
    cells: Vec<f64>,
}

impl<'a> Batch<'a> {
    pub fn new(kernel: Box<dyn Kernel<'a> + 'a>) -> Self {
        let (row, curves, cutoffs, cells) = Default::default();
        Self { kernel, row, curves, cutoffs, cells }
    }

    pub fn set_row(&mut self, row: Curve<'a>) {
        self.row = Some(row);
    }

    /// Compares the row with the curve that `column` gives for each of `indices`, under the cutoff
    /// that it also gives. Yields those within it.
    pub fn run<'b>(
        &'b mut self,
        indices: &'b mut [usize],
        column: impl Fn(usize) -> (Curve<'a>, f64),
        method: Method<'a>,
    ) -> impl Iterator<Item = Rank> + 'b {
        indices.sort_unstable_by_key(|&index| column(index).0.len);
        let mut columns = (std::mem::take(&mut self.curves), std::mem::take(&mut self.cutoffs));
        columns.0.clear();
        columns.1.clear();
        columns.extend(indices.iter().map(|&index| column(index)));
        (self.curves, self.cutoffs) = columns;
        self.cells.clone_from(&self.cutoffs);
        if !indices.is_empty() {
            self.row.take().into_iter().for_each(|row| self.kernel.set_row(row));
            self.kernel.set_columns(&self.curves);
            method(&mut *self.kernel, &mut self.cells);
        }
        let results = indices.iter().zip(&self.cells).zip(&self.cutoffs);
        results
            .filter(|((_, cell), cutoff)| cell <= cutoff)
            .map(|((&index, &cell), _)| Rank::new(cell, index))
    }
}
