//! Cuts all pairs into tiles, and hands each row of each tile to a reduction.
//!
//! Columns are taken in *blocks* of consecutive curves, so that a row's results lie close together
//! in the output. Within a block they are ordered by shape, so that the lanes of a vector hold like
//! curves. A kernel lays out a block once, and then meets many rows.

use std::ops::Range;

use crate::Error;
use crate::arrange::arrange;
use crate::curves::{Curve, Curves};
use crate::measures::{Kernel, Measure};
use crate::simd::Real;
use crate::threads::{Run, Stop};
use crate::window::Span;

/// The most curves in a block, and the fixes after which it takes no more.
const BLOCK: (usize, usize) = (256, 1 << 15);
/// The same for strings of places, whose kernels index a block and cost little per pair.
const BLOCK_OF_PLACES: (usize, usize) = (4096, 1 << 16);
/// So few rows do not repay an index of the columns.
const FEW_ROWS: usize = 8;
/// About the cells in a tile: a few milliseconds' work.
const TILE_CELLS: f64 = 4e6;

/// What becomes of the distances.
pub(crate) trait Reduction: Sync {
    /// Appends, for one row and some columns, the distance above which each pair is of no use.
    fn cutoffs(&self, _row: usize, columns: &[usize], cutoffs: &mut Vec<f64>) {
        cutoffs.resize(columns.len(), f64::INFINITY);
    }

    /// Turns those cutoffs into the distances, or into what will do for them.
    fn ask(&self, kernel: &mut dyn Kernel, cells: &mut [f64]) {
        kernel.compare(cells);
    }

    /// Takes their distances.
    fn take(&self, row: usize, columns: &[usize], distances: &[f64]) -> Result<(), Error>;
}

struct Block {
    columns: Range<usize>,
    /// How many rows meet it, and how many of them make a tile.
    rows: usize,
    rows_per_tile: usize,
    first_tile: usize,
}

/// Compares every one of `rows` with every one of `columns`. Without `rows`, compares the columns
/// among themselves, each pair once and in either order.
pub(crate) fn for_all_pairs(
    measure: &dyn Measure,
    rows: Option<&Curves>,
    columns: &Curves,
    reduction: &impl Reduction,
    run: &mut Run,
) -> Result<(), Error> {
    let (triangle, rows) = (rows.is_none(), rows.unwrap_or(columns));
    let cells = super::matrix_cells(measure, rows, columns)?;
    let (blocks, tiles) = plan(rows, columns, triangle, run.threads);
    let level = run.level;
    run.share(tiles, cells, |queue| {
        let mut kernel = measure.kernel(level, &queue.stop);
        let (mut loaded, mut order, mut curves, mut distances) =
            (None, Vec::new(), Vec::new(), Vec::new());
        while let Some(tile) = queue.next() {
            let block = &blocks[blocks.partition_point(|block| block.first_tile <= tile) - 1];
            if loaded.replace(block.first_tile) != Some(block.first_tile) {
                order_by_shape(columns, block.columns.clone(), &mut order);
                curves.clear();
                curves.extend(order.iter().map(|&column| columns.get(column)));
                kernel.set_columns(&curves);
                if block.rows > FEW_ROWS {
                    kernel.index_columns();
                }
            }
            // The last rows are the dearest, so they go first.
            let end = block.rows - (tile - block.first_tile) * block.rows_per_tile;
            for row in
                (end.saturating_sub(block.rows_per_tile)..end).take_while(|_| !queue.stop.raised())
            {
                // A block's own curves meet those that come before them in its order.
                let rank = row.checked_sub(block.columns.start).filter(|_| triangle);
                let (row, width) = rank.map_or((row, order.len()), |rank| (order[rank], rank));
                distances.clear();
                reduction.cutoffs(row, &order[..width], &mut distances);
                kernel.set_row(rows.get(row));
                reduction.ask(&mut *kernel, &mut distances);
                if let Err(error) = reduction.take(row, &order[..width], &distances) {
                    queue.fail(error);
                }
                queue.advance(width);
            }
        }
    })
}

fn plan(rows: &Curves, columns: &Curves, triangle: bool, threads: usize) -> (Vec<Block>, usize) {
    let mean_row = rows.fixes() as f64 / rows.len().max(1) as f64;
    let (most_curves, most_fixes) = if columns.columns().places { BLOCK_OF_PLACES } else { BLOCK };
    // With fewer rows than threads, only blocks can keep the threads busy.
    let most_fixes =
        most_fixes.min(columns.fixes() / if rows.len() < threads { threads } else { 1 });
    let (mut blocks, mut tiles, mut start) = (Vec::new(), 0, 0);
    while start < columns.len() {
        let (mut end, mut fixes) = (start, 0);
        while end < columns.len().min(start + most_curves) && fixes <= most_fixes {
            fixes += columns.get(end).len;
            end += 1;
        }
        let meeting = if triangle { end } else { rows.len() };
        let rows_per_tile = ((TILE_CELLS / (mean_row * fixes as f64)) as usize)
            .min(meeting / threads.saturating_mul(8))
            .max(1);
        blocks.push(Block { columns: start..end, rows: meeting, rows_per_tile, first_tile: tiles });
        tiles += meeting.div_ceil(rows_per_tile);
        start = end;
    }
    (blocks, tiles)
}

/// Orders by length and, if there are times, by start and pace, counted in fixes.
fn order_by_shape(curves: &Curves, members: Range<usize>, order: &mut Vec<usize>) {
    order.clear();
    order.extend(members);
    if curves.columns().places {
        // No lanes to fill. Last first, so that in a triangle a row's results are consecutive.
        return order.reverse();
    } else if !curves.columns().times {
        return order.sort_by_key(|&index| curves.get(index).len);
    }
    let total =
        |size: fn(Curve) -> f64| order.iter().map(|&index| size(curves.get(index))).sum::<f64>();
    let rate = total(|curve| curve.len as f64)
        / total(|curve| Span::of(curve).last - Span::of(curve).first).greater(1e-9);
    arrange(
        order,
        4,
        &|index| {
            let curve = curves.get(index);
            let (first, middle) = (curve.times[0], curve.times[curve.len / 2]);
            [curve.len as f64, first * rate, (2.0 * middle - first) * rate]
        },
        &Stop::default(),
    );
}
