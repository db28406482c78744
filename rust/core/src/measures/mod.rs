//! The measures, and what the verbs ask of each.
//!
//! Every measure is symmetric to the last bit, and gives the same bits whatever the instruction
//! set, the other pairs in its vectors, or the cutoff.

mod discrete_frechet;
mod dtw;
mod edit;
mod edr;
mod erp;
mod frechet;
mod hausdorff;
mod jaccard;
mod lcss;
mod metric_edit;
mod parts;
mod sspd;

use crate::bounds::Bounds;
use crate::curves::{Columns, Curve, Size};
use crate::simd::Level;
use crate::threads::Stop;
use crate::window::TimeWindow;
pub use discrete_frechet::discrete_frechet;
pub use dtw::dtw;
pub use edit::edit;
pub use edr::edr;
pub use erp::erp;
pub use frechet::{Speed, frechet};
pub use hausdorff::hausdorff;
pub use jaccard::jaccard;
pub use lcss::lcss;
pub use metric_edit::{LONGEST_IN_ANY_ORDER, Order, metric_edit, metric_edit_on_table};
pub use parts::script::Edit;
pub use sspd::sspd;
pub(crate) use {discrete_frechet::discrete_frechet_cells, dtw::dtw_cells, edit::edit_cells};

/// A distance between curves.
pub trait Measure: Send + Sync {
    /// The columns that curves must have, and no others.
    fn columns(&self) -> Columns;

    /// A kernel for one thread.
    fn kernel<'a>(&'a self, level: Level, stop: &'a Stop) -> Box<dyn Kernel<'a> + 'a>;

    /// The distance, with what attains it.
    fn align(&self, a: Curve, b: Curve, level: Level, stop: &Stop) -> Alignment;

    /// What a search may use to pass over curves.
    fn bounds(&self) -> Bounds<'_>;

    /// Its window in time, if it has one.
    fn time_window(&self) -> Option<TimeWindow> {
        None
    }

    /// A size, at least the curve's length, whose product for two curves is about the cells that
    /// comparing them takes at worst.
    fn effort(&self, curve: Curve) -> f64 {
        curve.len as f64
    }

    /// Why it cannot take curves this large, if it cannot.
    fn refusal(&self, _size: Size) -> Option<&'static str> {
        None
    }
}

/// Compares one curve with many, and keeps its memory from one call to the next.
pub trait Kernel<'a> {
    /// Sets the one curve.
    fn set_row(&mut self, row: Curve<'a>);

    /// Sets the many. It is quickest if neighbours in the list are of like length and time span.
    fn set_columns(&mut self, columns: &[Curve<'a>]);

    /// Says that many rows will meet these columns, so that an index of them would pay.
    fn index_columns(&mut self) {}

    /// Compares the row with the first `cells.len()` columns.
    ///
    /// Each cell comes in as that pair's cutoff and leaves as its distance. A distance above the
    /// cutoff may be replaced by infinity.
    fn compare(&mut self, cells: &mut [f64]);

    /// As [`Self::compare`], but in single precision where that is quicker.
    ///
    /// The error is at most 1e-5 of the distance plus 1e-6 of the diagonals of the two curves'
    /// boxes. For a sum, the latter counts once per fix. So a distance that near its cutoff may
    /// be replaced too.
    fn estimate(&mut self, cells: &mut [f64]) {
        self.compare(cells);
    }

    /// As [`Self::compare`], but a distance at most the cutoff may be replaced by any number that
    /// is too.
    fn decide(&mut self, cells: &mut [f64]) {
        self.compare(cells);
    }
}

/// A distance and what attains it.
#[derive(Debug)]
pub struct Alignment {
    /// The same float that a [`Kernel`] gives.
    pub distance: f64,
    /// What attains it.
    pub detail: Detail,
}

/// How two curves correspond.
#[derive(Debug)]
pub enum Detail {
    /// Pairs of fixes.
    Fixes(Vec<[usize; 2]>),
    /// Pairs of points, each a fractional number of fixes along its curve.
    Points(Vec<[f64; 2]>),
    /// The edits that turn the first curve into the second, in order.
    Edits(Vec<Edit>),
}
