//! Making chords stand for great circles.
//!
//! Long segments are cut along their great circle, and a pair is measured again on finer pieces if
//! the chords' sag could matter to its distance.

use std::ops::Range;

use super::Polylines;
use crate::curves::{Curve, Size};
use crate::geometry::{MARGIN, Space, Way, sphere};

/// Metres. Pieces this long are fine enough for all but very near or nearly antipodal pairs.
pub(super) const FIRST_PIECE: f64 = 100e3;
/// Metres. The finest pieces of a longer path would take more than a gigabyte.
const LONGEST_PATH: f64 = 2e10;
/// The error allowed on the sphere, as a share and in metres: inside the promised 1e-4 and 1 m.
const TOLERANCE: (f64, f64) = (9e-5, 0.8);
/// Metres. So little is within the tolerance at any distance, even between antipodes.
const HARMLESS_SAG: f64 = 0.05;

/// One segment of a track: piece number `piece` of the `pieces` that follow fix number `fix`.
pub(super) struct Piece {
    pub fix: usize,
    pub piece: usize,
    pub pieces: usize,
}

impl<G: Space, const TIMED: bool> Polylines<G, TIMED> {
    /// Calls `visit` with each segment of the curve and its two ends.
    #[inline(always)]
    pub(super) fn for_each_piece(
        &self,
        curve: Curve,
        mut visit: impl FnMut(Piece, &[f64], &[f64]),
    ) {
        for fix in 0..curve.len {
            let (start, end) =
                (curve.point::<G>(fix), curve.point::<G>((fix + 1).min(curve.len - 1)));
            if !G::CURVED || self.space.proxy(start, end) <= self.longest_piece.powi(2) {
                visit(Piece { fix, piece: 0, pieces: 1 }, start, end);
                continue;
            }
            let arc = Way::<G>::between(start, end);
            let pieces = (arc.length() / self.longest_piece).ceil() as usize;
            let mut from = [start[0], start[1], start[2]];
            for piece in 0..pieces - 1 {
                let to = arc.at((piece + 1) as f64 / pieces as f64);
                visit(Piece { fix, piece, pieces }, &from, &to);
                from = to;
            }
            visit(Piece { fix, piece: pieces - 1, pieces }, &from, end);
        }
    }

    pub fn refusal(&self, size: Size) -> Option<&'static str> {
        (G::CURVED && size.path > LONGEST_PATH).then_some(
            "a trajectory travels more than 20 million km, which is the limit for following great \
             circles: check that its fixes are in order and of one object, or split it",
        )
    }

    /// About how many segments a curve takes at worst. Near antipodes, pieces get short.
    pub fn effort(&self, curve: Curve) -> f64 {
        curve.len as f64 + if G::CURVED { curve.size().path / (FIRST_PIECE / 10.0) } else { 0.0 }
    }

    /// For each segment of the curve's track, its ends as fractional numbers of fixes.
    pub fn positions(&self, curve: Curve) -> Vec<Range<f64>> {
        let mut positions = Vec::from_iter(TIMED.then_some(0.0..0.0));
        self.for_each_piece(curve, |Piece { fix, piece, pieces }, _, _| {
            let at = |piece: usize| {
                (fix as f64 + piece as f64 / pieces as f64).min((curve.len - 1) as f64)
            };
            positions.push(at(piece)..at(piece + 1));
        });
        positions
    }

    /// Finer pieces, if chords with this much `sag` may put a squared distance too far off.
    pub fn finer(&self, squared: f64, sag: f64) -> Option<Self> {
        let too_coarse = |sag: f64| {
            let (shortest, longest) = sphere::true_arcs(squared.sqrt(), sag);
            longest - shortest > TOLERANCE.0 * shortest + TOLERANCE.1
        };
        // Chords that coincide have the same great circles.
        (G::CURVED && squared > 0.0 && sag > HARMLESS_SAG && too_coarse(sag)).then(|| {
            let (mut finer, sag_of) = (self.clone(), |piece: f64| sphere::sag(piece * piece));
            while sag_of(finer.longest_piece) >= sag || too_coarse(sag_of(finer.longest_piece)) {
                finer.longest_piece *= 0.7;
            }
            finer
        })
    }

    /// One up to which that of finer ones is surely within `cutoff`, or else 0.
    pub fn floor(&self, cutoff: f64, sag: f64) -> f64 {
        let within = self.space.proxy_above(cutoff) * (1.0 - 10.0 * MARGIN);
        let floor = within * sphere::shrinkage(sag) - sag * sag;
        if (1e-200..1e300).contains(&floor) { floor } else { 0.0 }
    }

    /// A squared distance between these tracks above which that of finer ones exceeds `cutoff`.
    pub fn ceiling(&self, cutoff: f64, sag: f64) -> f64 {
        if cutoff == f64::INFINITY {
            return cutoff;
        }
        self.space.proxy_above(cutoff) / sphere::shrinkage(sag) + sag * sag
    }
}
