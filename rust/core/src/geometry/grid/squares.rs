//! Cells that nest, and the fixed family of squares that is built from them.
//!
//! A square is 2^level cells a side, with its corner at a multiple of a quarter of that, or of one
//! cell. So any set whose extent is under three quarters of a side fits one, wherever it lies.
//!
//! On the globe, rows are of equal height and count from the south pole. Each is cut into a power of
//! two of cells, from the antimeridian: as many as leaves them wide enough at the poleward edge. A
//! square counts its width in the widest cells of any of its rows, so it never cuts a cell.

use std::f64::consts::{PI, TAU};

use super::check_side;
use crate::Error;
use crate::geometry::sphere::RADIUS;

/// A column and a row. Columns are the equator's, so a wider cell has that of its western edge.
pub type Cell = [i64; 2];

/// Whole numbers along a line or, with a period, round a circle.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub period: Option<i64>,
}

impl Axis {
    /// `value`, moved by a period if that brings it nearer to `origin`.
    #[inline]
    pub fn near(self, origin: i64, value: i64) -> i64 {
        match self.period {
            Some(period) if 2 * (value - origin) >= period => value - period,
            Some(period) if 2 * (value - origin) < -period => value + period,
            _ => value,
        }
    }
}

/// The 2^`level` whole numbers from `start` up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: i64,
    pub level: u32,
}

impl Span {
    /// The shortest span of the family that holds `low..=high`.
    pub fn around(low: i64, high: i64) -> Self {
        (level_for(high - low)..)
            .find_map(|level| Self::at_level(low, high, level))
            .expect("a span of twice the length fits")
    }

    /// Of the spans of this level that hold `low..=high`, the most coarsely aligned.
    #[inline]
    fn at_level(low: i64, high: i64, level: u32) -> Option<Self> {
        let too_low = high - (1 << level);
        // The roundest number in (too_low, low] has only zeros after the first bit where they differ.
        let start = (too_low < low).then(|| low & (-1 << ((too_low ^ low) as u64).ilog2()))?;
        (start.trailing_zeros() + 2 >= level).then_some(Self { start, level })
    }

    pub fn end(self) -> i64 {
        self.start + (1 << self.level)
    }

    pub fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }
}

/// The least level whose spans are longer than `extent`.
#[inline]
fn level_for(extent: i64) -> u32 {
    i64::BITS - extent.leading_zeros()
}

/// A member of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square {
    /// Its south-western cell.
    pub corner: Cell,
    /// It is two to this power cells a side.
    pub level: u32,
}

/// Cells that are at least `side` each way.
pub struct Grid {
    side: f64,
    globe: Option<Globe>,
}

struct Globe {
    rows: i64,
    /// The equator has two to this power cells.
    bits: u32,
    /// Falling numbers of rows from a pole, within each of which cells are twice as wide again.
    bands: Vec<i64>,
}

impl Grid {
    /// The grid of the plane or, with `side` in metres, of the globe.
    pub fn new(side: f64, lonlat: bool) -> Result<Self, Error> {
        check_side(side, &[], lonlat)?;
        let globe = lonlat.then(|| {
            let (rows, around) = ((PI * RADIUS / side).floor().max(1.0), TAU * RADIUS / side);
            let bits = (around as u64).max(1).ilog2();
            let band = |bits: u32| (((1u64 << bits) as f64 / around).asin() / PI * rows).ceil();
            let bands = (1..=bits).rev().map(|bits| band(bits) as i64).collect();
            Globe { rows: rows as i64, bits, bands }
        });
        Ok(Self { side, globe })
    }

    /// The cell of each point. It holds its western and southern edges, exactly as they are given by
    /// [`bounds`](Self::bounds).
    pub fn cells(&self, points: &[[f64; 2]]) -> Result<Vec<Cell>, Error> {
        check_side(self.side, points.as_flattened(), self.globe.is_some())?;
        let cell = |&[x, y]: &[f64; 2]| match &self.globe {
            None => [self.index(0, x), self.index(1, y)],
            Some(globe) => {
                let column = self.index(0, if x >= 180.0 { x - 360.0 } else { x });
                let row = self.index(1, y).min(globe.rows - 1);
                [column & (-1 << self.widening_at(row)), row]
            }
        };
        Ok(points.iter().map(cell).collect())
    }

    /// West, south, east and north. Across the antimeridian, east is over 180.
    pub fn bounds(&self, square: Square) -> [f64; 4] {
        let [columns, rows] = self.spans(square);
        let top = self.globe.as_ref().map_or(rows.end(), |globe| rows.end().min(globe.rows));
        [(0, columns.start), (1, rows.start), (0, columns.end()), (1, top)]
            .map(|(axis, index)| self.edge(axis, index))
    }

    /// The point that is halfway between a square's bounds.
    pub fn middle(&self, square: Square) -> [f64; 2] {
        let [west, south, east, north] = self.bounds(square);
        let (x, y) = (west.midpoint(east), south.midpoint(north));
        [if self.globe.is_some() && x > 180.0 { x - 360.0 } else { x }, y]
    }

    /// The distance from the middle of a square to its farthest point.
    pub fn radius(&self, square: Square) -> f64 {
        // So that rounding leaves no corner outside.
        const MARGIN: f64 = 1.0 + 1e-10;
        let [west, south, east, north] = self.bounds(square);
        let (x, y) = (west.midpoint(east), south.midpoint(north));
        if self.globe.is_none() {
            return MARGIN * (east - x).hypot(north - y);
        }
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let across = y.to_radians().cos() * haversine(east - x);
        // The farthest point is a corner, unless the square goes all the way round.
        let farthest = [south, north, (-y).clamp(south, north)]
            .map(|lat| haversine(lat - y) + lat.to_radians().cos() * across)
            .into_iter()
            .fold(0.0, f64::max);
        2.0 * RADIUS * (MARGIN * farthest.sqrt()).min(1.0).asin()
    }

    /// The smallest square that holds the cells from `low` to `high`, and among those the most
    /// coarsely aligned. Their columns may have been moved by [`Axis::near`].
    #[inline]
    pub(crate) fn around(&self, low: Cell, high: Cell) -> Square {
        let at_level = |level| {
            let rows = Span::at_level(low[1], high[1], level)?;
            let widening = self.widening(rows);
            let column = match self.columns().period {
                Some(period) if period >> widening <= 1 << level => 0,
                period => {
                    let columns = Span::at_level(low[0] >> widening, high[0] >> widening, level)?;
                    (columns.start << widening) & period.map_or(-1, |period| period - 1)
                }
            };
            Some(Square { corner: [column, rows.start], level })
        };
        (level_for(high[1] - low[1])..).find_map(at_level).expect("some square is large enough")
    }

    /// The square of this level that holds `cell` and has its corner at a multiple of its side.
    /// Two such squares are apart, or one holds the other.
    pub(crate) fn nested(&self, [column, row]: Cell, level: u32) -> Square {
        let rows = Span { start: row & (-1 << level), level };
        let width = self.spans(Square { corner: [0, rows.start], level })[0].level;
        Square { corner: [column & (-1 << width), rows.start], level }
    }

    /// Whether `outer` holds all of `inner`.
    pub(crate) fn holds(&self, outer: Square, inner: Square) -> bool {
        let ([columns, rows], [mut across, up]) = (self.spans(outer), self.spans(inner));
        let period = self.columns().period;
        if across.start < columns.start {
            across.start += period.unwrap_or(0);
        }
        rows.holds(up) && (columns.holds(across) || period == Some(1 << columns.level))
    }

    pub(crate) fn columns(&self) -> Axis {
        Axis { period: self.globe.as_ref().map(|globe| 1 << globe.bits) }
    }

    /// The cells of this row are two to this power columns wide.
    pub(crate) fn widening_at(&self, row: i64) -> u32 {
        self.widening(Span { start: row, level: 0 })
    }

    #[inline]
    fn widening(&self, rows: Span) -> u32 {
        self.globe.as_ref().map_or(0, |globe| {
            let from_pole = rows.start.min(globe.rows - rows.end());
            globe.bands.iter().take_while(|&&band| from_pole < band).count() as u32
        })
    }

    fn spans(&self, Square { corner: [column, row], level }: Square) -> [Span; 2] {
        let rows = Span { start: row, level };
        let widest = self.globe.as_ref().map_or(level, |globe| globe.bits);
        [Span { start: column, level: widest.min(level + self.widening(rows)) }, rows]
    }

    /// Where an axis starts, its length, and its number of steps.
    fn scale(&self, axis: usize) -> (f64, f64, f64) {
        match &self.globe {
            None => (0.0, self.side, 1.0),
            Some(globe) if axis == 0 => (-180.0, 360.0, (1u64 << globe.bits) as f64),
            Some(globe) => (-90.0, 180.0, globe.rows as f64),
        }
    }

    fn edge(&self, axis: usize, index: i64) -> f64 {
        let (origin, length, steps) = self.scale(axis);
        origin + index as f64 / steps * length
    }

    fn index(&self, axis: usize, value: f64) -> i64 {
        let (origin, length, steps) = self.scale(axis);
        let guess = ((value - origin) / length * steps).floor() as i64;
        // Rounding can put the guess on the wrong side of an edge.
        guess + i64::from(self.edge(axis, guess + 1) <= value)
            - i64::from(self.edge(axis, guess) > value)
    }
}
