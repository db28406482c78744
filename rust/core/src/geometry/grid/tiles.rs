//! Nearly square cells, to serve as places. On the globe they do not nest.

use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashMap;

use super::check_side;
use crate::Error;
use crate::geometry::Geometry;
use crate::geometry::sphere::RADIUS;
use crate::threads::Stop;

/// The cells that some positions are in, in order of first appearance.
#[derive(Default)]
pub struct Tiling {
    /// For each position, the number of its cell.
    pub places: Vec<i32>,
    /// Each cell's index along each axis.
    pub indices: Vec<i64>,
    /// Each cell's centre.
    pub centres: Vec<f64>,
}

/// Finds the cell of each of `points`, which are rows of coordinates as users give them.
pub fn tile(points: &[f64], geometry: Geometry, side: f64, stop: &Stop) -> Result<Tiling, Error> {
    let (dims, lonlat) = (geometry.given_dims(), geometry == Geometry::Sphere);
    check_side(side, points, lonlat)?;
    let (mut tiling, mut numbers) = (Tiling::default(), FxHashMap::default());
    for point in points.chunks_exact(dims).take_while(|_| !stop.raised()) {
        let (index, centre) = if lonlat { on_globe(point, side) } else { on_plane(point, side) };
        let (index, next) = (index.map(|along| along as i64), numbers.len() as i32);
        tiling.places.push(*numbers.entry(index).or_insert_with(|| {
            tiling.indices.extend(&index[..dims]);
            tiling.centres.extend(&centre[..dims]);
            next
        }));
    }
    Ok(tiling)
}

fn on_plane(point: &[f64], side: f64) -> ([f64; 3], [f64; 3]) {
    let index = [0, 1, 2].map(|axis| point.get(axis).map_or(0.0, |x| (x / side).floor()));
    (index, index.map(|along| (along + 0.5) * side))
}

/// Bands of latitude, each cut into as many cells as keeps them nearly square.
fn on_globe(point: &[f64], side: f64) -> ([f64; 3], [f64; 3]) {
    let (lon, lat) = (point[0], point[1]);
    let rows = (PI * RADIUS / side).ceil();
    let row = ((lat + 90.0) / 180.0 * rows).floor().min(rows - 1.0);
    let centre_lat = (row + 0.5) / rows * 180.0 - 90.0;
    let columns = (TAU * RADIUS * centre_lat.to_radians().cos() / side).ceil();
    // A pole is one place.
    let east = if lat.abs() == 90.0 { 0.0 } else { (lon + 180.0).rem_euclid(360.0) };
    let column = (east / 360.0 * columns).floor().min(columns - 1.0);
    ([column, row, 0.0], [(column + 0.5) / columns * 360.0 - 180.0, centre_lat, 0.0])
}
