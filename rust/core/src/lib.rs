//! The kernels of waykin: exact distances between trajectories, in bulk.
//!
//! Data flows one way. [`Curves`] hold the fixes, a [`Measure`](measures::Measure) lends each thread
//! a kernel, and [`pairs`] or [`search`] decide which pairs it meets and what is kept.

mod arrange;
mod bisect;
pub mod bounds;
mod curves;
pub mod geometry;
pub mod measures;
mod pages;
pub mod pairs;
mod poisson_binomial;
mod polyline;
pub mod privacy;
pub mod search;
mod simd;
pub mod steps;
mod sweep;
mod threads;
pub mod together;
mod track;
mod window;

pub use curves::{Columns, Curve, Curves, Size};
pub use geometry::sphere::on_sphere;
pub use geometry::{Geometry, Table};
pub use poisson_binomial::{Distribution, poisson_binomial};
pub use simd::{Level, levels};
pub use threads::{BRIEF, Run, Stop};
pub use window::{Ends, TimeWindow, Window};

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments break the rule given.
    #[error("{0}")]
    Invalid(&'static str),
    /// A radius search found more pairs than this.
    #[error("more than {0} pairs")]
    TooManyPairs(usize),
    /// The caller asked to stop.
    #[error("stopped")]
    Stopped,
    /// The operating system refused a thread.
    #[error("could not start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
