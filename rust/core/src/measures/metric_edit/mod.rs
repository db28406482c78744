//! The metric-based edit distance of Ding, Gao and Skiena: each place of one string is deleted and
//! each of the other inserted, at the change that this makes to the length of the path.

mod any_order;
mod filling;
mod insert_first;
mod triangulation;

use super::Measure;
use crate::Error;
use crate::bounds::{FeatureBox, Features};
use crate::curves::Curve;
use crate::geometry::{Geometry, Space, Table, in_space};
use crate::measures::parts::grid::Swept;
use crate::simd::Real;
pub use any_order::LONGEST_IN_ANY_ORDER;

/// The order in which edits may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Any, in O(nm(n + m)) time.
    Any,
    /// All insertions before any deletion, in O(nm) time.
    InsertFirst,
}

/// The metric-based edit distance, in the unit of the positions.
pub fn metric_edit(geometry: Geometry, order: Order) -> Result<Box<dyn Measure>, Error> {
    in_space!(geometry, space => in_order(space, order))
}

/// The metric-based edit distance on curves of [`Geometry::Table`].
pub fn metric_edit_on_table(table: Table, order: Order) -> Box<dyn Measure> {
    in_order(table, order)
}

fn in_order<G: Space>(space: G, order: Order) -> Box<dyn Measure> {
    match order {
        Order::Any => Box::new(any_order::AnyOrder(insert_first::InsertFirst(space))),
        Order::InsertFirst => Swept::boxed(insert_first::InsertFirst(space)),
    }
}

/// The distance from each place's predecessor to it, and 0 for the first.
fn steps<G: Space>(space: &G, curve: Curve) -> impl Iterator<Item = f64> {
    let points = curve.points.chunks_exact(G::DIMS);
    [0.0]
        .into_iter()
        .chain(points.clone().zip(points.skip(1)).map(|(from, to)| space.distance(from, to)))
}

fn features<G: Space>(space: &G, curve: Curve) -> Features {
    let features = Features::of(curve).with_size(steps(space, curve).sum());
    if G::DIMS > 1 { features.with_ends(curve) } else { features }
}

/// An edit costs the change in length, and moves one end at most, by no more than it costs.
fn lower_bound(query: &Features, region: &FeatureBox) -> f64 {
    let (starts, ends) = region.end_gaps(query);
    region.rounded_down(query, region.size_gap(query).greater(starts + ends))
}
