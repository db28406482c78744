//! An endless secret sequence of random discs, of which each position gets the first that covers it.
//!
//! This is Matheron's dead leaves model. The centres fall as a Poisson process in space and time, so
//! the first to fall near a position is uniform on the disc about it. Each tile of a grid draws its
//! own part of the process from the key and its index, so a position needs only the tiles near it.
//!
//! On the globe the centres fall into a shell about the unit sphere, which cubes can tile, and are
//! projected onto it. That favours no place.

use std::hash::Hasher;

use siphasher::sip128::{Hasher128, SipHasher24};

use super::check_side;
use crate::Error;
use crate::geometry::positions::{to_degrees, to_space};
use crate::geometry::sphere::RADIUS;
use crate::threads::Run;

const CELLS_PER_POSITION: f64 = 3000.0;

/// For each point, the centre of the first disc of `radius` in the sequence of `key` that covers it.
pub fn first_discs(
    points: &[[f64; 2]],
    radius: f64,
    lonlat: bool,
    key: &[u8; 16],
    run: &mut Run,
) -> Result<Vec<[f64; 2]>, Error> {
    check_side(radius, points.as_flattened(), lonlat)?;
    let secret = SipHasher24::new_with_key(key);
    let mut centres = points.to_vec();
    run.fill(&mut centres, 4096, CELLS_PER_POSITION * points.len() as f64, |_, points, _| {
        for point in points {
            *point = (if lonlat { on_globe } else { on_plane })(*point, radius, &secret);
        }
    })?;
    Ok(centres)
}

fn on_plane(point: [f64; 2], radius: f64, secret: &SipHasher24) -> [f64; 2] {
    first_to_fall(point, radius, secret, |centre| {
        length([0, 1].map(|axis| (centre[axis] - point[axis]) / radius)) <= 1.0
    })
}

fn on_globe([lon, lat]: [f64; 2], radius: f64, secret: &SipHasher24) -> [f64; 2] {
    let point = to_space([lon, lat, 0.0]).map(|coordinate| coordinate / RADIUS);
    let chord = 2.0 * (radius / (2.0 * RADIUS)).min(std::f64::consts::FRAC_PI_2).sin();
    let depth = chord / 2.0;
    let reach = (depth * depth + (1.0 + depth) * chord * chord).sqrt();
    let [lon, lat, _] = to_degrees(first_to_fall(point, reach, secret, |centre| {
        let height = length(centre);
        let apart = length([0, 1, 2].map(|axis| centre[axis] / height - point[axis]));
        (height - 1.0).abs() <= depth && apart <= chord
    }));
    [lon, lat]
}

/// The earliest centre that `covers` the point. None beyond `reach` of it may.
fn first_to_fall<const DIMS: usize>(
    point: [f64; DIMS],
    reach: f64,
    secret: &SipHasher24,
    covers: impl Fn([f64; DIMS]) -> bool,
) -> [f64; DIMS] {
    let lowest = point.map(|coordinate| (coordinate / (2.0 * reach) - 0.5).floor() as i64);
    let mut tiles = Vec::from_iter((0..1 << DIMS).map(|corner: i64| {
        Tile::<DIMS>::new(std::array::from_fn(|axis| lowest[axis] + (corner >> axis & 1)), secret)
    }));
    loop {
        let tile = tiles.iter_mut().min_by(|a, b| a.time.total_cmp(&b.time)).expect("it has tiles");
        let centre = tile.centre.map(|coordinate| coordinate * 2.0 * reach);
        if covers(centre) {
            return centre;
        }
        tile.advance();
    }
}

/// The latest centre to fall in a tile, in units of its side, and when it fell.
struct Tile<const DIMS: usize> {
    index: [i64; DIMS],
    /// Keyed, since people who know their own positions see some of what is drawn.
    history: SipHasher24,
    time: f64,
    centre: [f64; DIMS],
}

impl<const DIMS: usize> Tile<DIMS> {
    fn new(index: [i64; DIMS], secret: &SipHasher24) -> Self {
        let mut tile = Self { index, history: *secret, time: 0.0, centre: [0.0; DIMS] };
        index.iter().for_each(|along| tile.history.write(&along.to_le_bytes()));
        tile.advance();
        tile
    }

    fn advance(&mut self) {
        self.history.write(&[0]);
        let bits = self.history.finish128().as_u128();
        let uniform = |part: usize| (f64::from((bits >> (32 * part)) as u32) + 0.5) / 2f64.powi(32);
        self.time -= uniform(DIMS).ln();
        self.centre = std::array::from_fn(|axis| self.index[axis] as f64 + uniform(axis));
    }
}

fn length<const DIMS: usize>(vector: [f64; DIMS]) -> f64 {
    vector.iter().map(|coordinate| coordinate * coordinate).sum::<f64>().sqrt()
}
