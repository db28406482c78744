//! A quick estimate of how large a group's boxes will be, from a few visits of each trip.

use super::{Extent, Snapped, Visit};

const WAYPOINTS: usize = 4;
const LAST: usize = WAYPOINTS - 1;

// What a doubling costs, beside that of a box at either end.
/// Of the members' spread at an end. It leads the search towards the next smaller box.
const SPREAD: f64 = 0.5;
/// Of their spread at a waypoint between the ends.
const DETOUR: f64 = 0.25;
/// Of the time between their starts, or their ends, beyond the window.
const DELAY: f64 = 2.0;

/// Visits that are evenly spaced along a trip.
pub type Sketch = [Visit; WAYPOINTS];

/// The extent of a group at each waypoint.
#[derive(Clone, Copy)]
pub struct Outline([Extent; WAYPOINTS]);

impl Outline {
    pub fn of(sketch: &Sketch) -> Self {
        Self(sketch.map(Extent::of))
    }
}

pub struct Pricing<'a> {
    snapped: &'a Snapped<'a>,
    window: Option<i64>,
}

impl<'a> Pricing<'a> {
    pub fn new(snapped: &'a Snapped, window: Option<i64>) -> Self {
        Self { snapped, window }
    }

    pub fn sketch(&self, trip: &[Visit]) -> Sketch {
        let chosen = self.snapped.evenly_along(trip, WAYPOINTS);
        std::array::from_fn(|waypoint| trip[chosen[waypoint]])
    }

    /// What these members of a group pay in all.
    pub fn cost(&self, sketches: &[Sketch], members: &[usize]) -> f64 {
        let mut outline = Outline::of(&sketches[members[0]]);
        members[1..].iter().for_each(|&trip| self.add(&mut outline, &sketches[trip]));
        members.len() as f64 * self.price(&outline)
    }

    #[inline]
    pub fn with(&self, mut outline: Outline, sketch: &Sketch) -> Outline {
        self.add(&mut outline, sketch);
        outline
    }

    #[inline(always)]
    fn add(&self, outline: &mut Outline, sketch: &Sketch) {
        let shift = self.snapped.slots.near(outline.0[0].low[2], sketch[0][2]) - sketch[0][2];
        for (extent, &[column, row, slot]) in outline.0.iter_mut().zip(sketch) {
            extent.add([column, row, slot + shift], self.snapped.columns);
        }
    }

    /// What each member pays, in doublings of a box's side.
    #[inline]
    pub fn price(&self, Outline(extents): &Outline) -> f64 {
        let grid = self.snapped.grid;
        let spread = |Extent { low, high }: &Extent| {
            doublings(((high[0] - low[0]) >> grid.widening_at(low[1])).max(high[1] - low[1]))
        };
        let at_end = |extent: &Extent| {
            let late =
                |window| (doublings(extent.high[2] - extent.low[2]) - doublings(window)).max(0.0);
            f64::from(extent.square(grid).level)
                + SPREAD * spread(extent)
                + DELAY * self.window.map_or(0.0, late)
        };
        let on_the_way: f64 = extents[1..LAST].iter().map(spread).sum();
        at_end(&extents[0]) + at_end(&extents[LAST]) + DETOUR * on_the_way
    }

    /// A way to order trips. `draw` gives a number below its argument.
    pub fn random_view(&self, mut draw: impl FnMut(usize) -> usize) -> View {
        let [first, last] = [draw(3), draw(3)].map(|bits| f64::from(1 << bits));
        let cells_per_window = f64::from(4 << draw(6));
        let time = self.window.map_or(0.0, |window| cells_per_window / window.max(1) as f64);
        let shifts = [(); 5].map(|()| draw(1 << KEY_BITS) as f64);
        View { stretches: [first, first, last, last, time], shifts }
    }
}

/// Within 0.09 of `log2(1 + extent)`, read from the bits of a float.
#[inline]
fn doublings(extent: i64) -> f64 {
    (((1 + extent) as f64).to_bits() - 1f64.to_bits()) as i64 as f64 / (1u64 << 52) as f64
}

/// The low bits of each coordinate that go into a key. Trips that differ only above them are rare,
/// and cost no more than a wasted try.
const KEY_BITS: u32 = 25;

/// A shifted and stretched grid over the two ends of a trip and, with a window, its start time.
pub struct View {
    stretches: [f64; 5],
    shifts: [f64; 5],
}

impl View {
    /// The place of a trip in Z-order.
    pub fn key(&self, sketch: &Sketch) -> u128 {
        let ([x0, y0, start], [x1, y1, _]) = (sketch[0], sketch[LAST]);
        let axes = [x0, y0, x1, y1, start];
        let shifted: [i64; 5] =
            std::array::from_fn(|i| (axes[i] as f64 * self.stretches[i] + self.shifts[i]) as i64);
        (0..KEY_BITS).rev().fold(0, |key, bit| {
            key << 5 | shifted.iter().fold(0, |digit, axis| digit << 1 | (axis >> bit & 1)) as u128
        })
    }
}
