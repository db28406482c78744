//! Who met, who travelled together, and who took this road.
//!
//! Each track is cut into short [`stretch`]es, whose boxes in space and time go into one [`tree`].
//! Two stretches whose boxes are near are then compared step by step in [`approach`]. The
//! intervals so found are the [`encounters`], and a sweep over those gives the [`convoys`].

mod approach;
mod convoys;
mod encounters;
mod forest;
mod passes;
mod search;
mod stretch;
mod tree;

pub use convoys::{Convoy, Wanted, convoys};
pub use encounters::{Encounter, Movers, Rules, closest_approaches, encounters};
pub use passes::{Likeness, Pass, passes};
