//! Deciding whether a Fréchet distance is within a radius, from the fixes alone.
//!
//! A coupling of the fixes within the radius shows that a pair is near, and a greedy walk usually
//! finds one. Otherwise the free space is swept in blocks of 32 by 32 fixes. Most are wholly free or
//! wholly blocked, as the balls around their fixes show, and the rest take a bit per cell. The same
//! sweep shows that a pair is far, once each fix is widened to cover half of its segments. The
//! filters follow Bringmann, Künnemann and Nusser, *Walking the Dog Fast in Practice* (2019).

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::features::{bounding_box, largest_sag, squared};
use super::frame::Frame;
use super::lead_and_follow;
use crate::curves::Curve;
use crate::geometry::{Flat, MARGIN, Space};
use crate::simd::Level;

const SIDE: usize = 32;
/// A sweep of more blocks could keep Ctrl-C waiting.
const MOST_BLOCKS: usize = 1 << 20;

/// Consecutive fixes. The last block repeats the last fix, which changes no distance.
struct Block {
    points: [[f32; SIDE]; 3],
    /// Half of each fix's longer segment, or 0 if segments do not count.
    widths: [f32; SIDE],
    widest: f32,
    centre: [f32; 3],
    radius: f32,
}

/// One curve, laid out for the sweep.
pub struct Blocks {
    frame: Frame,
    blocks: Vec<Block>,
    fixes: usize,
}

impl Blocks {
    /// For the discrete distance.
    pub(crate) fn of_fixes<G: Space>(curve: Curve) -> Self {
        if G::DIMS == 2 { Self::cut::<2>(curve, 0.0) } else { Self::cut::<3>(curve, 0.0) }
    }

    /// For the continuous one.
    pub(crate) fn of_segments<G: Space>(curve: Curve) -> Self {
        let mut blocks =
            if G::DIMS == 2 { Self::cut::<2>(curve, 0.5) } else { Self::cut::<3>(curve, 0.5) };
        blocks.frame.slack += largest_sag::<G>(curve.points);
        blocks
    }

    /// Each fix covers this `share` of its segments.
    fn cut<const DIMS: usize>(curve: Curve, share: f32) -> Self {
        let points = curve.points.as_chunks::<DIMS>().0;
        let frame = Frame::around(points);
        let block = |start: usize| {
            // With the fix before and the one after.
            let mut local = [[0.0; SIDE + 2]; 3];
            for slot in 0..SIDE + 2 {
                let point = &points[(start + slot).saturating_sub(1).min(curve.len - 1)];
                for axis in 0..DIMS {
                    local[axis][slot] = (point[axis] - frame.origin[axis]) as f32;
                }
            }
            let (low, high) = bounding_box(&points[start..curve.len.min(start + SIDE)]);
            let (mut centre, mut own) = ([0.0; 3], [[0.0; SIDE]; 3]);
            let (mut steps, mut from_centre) = ([0.0; SIDE + 1], [0.0; SIDE]);
            for axis in 0..DIMS {
                centre[axis] = (low[axis].midpoint(high[axis]) - frame.origin[axis]) as f32;
                own[axis].copy_from_slice(&local[axis][1..=SIDE]);
                for slot in 0..SIDE + 1 {
                    steps[slot] += (local[axis][slot + 1] - local[axis][slot]).powi(2);
                }
                for slot in 0..SIDE {
                    from_centre[slot] += (own[axis][slot] - centre[axis]).powi(2);
                }
            }
            let mut widths = [0.0; SIDE];
            for slot in 0..SIDE {
                widths[slot] = share * steps[slot].max(steps[slot + 1]).sqrt();
            }
            let greatest = |values: [f32; SIDE]| values.into_iter().fold(0.0, f32::max);
            let (widest, radius) = (greatest(widths), greatest(from_centre).sqrt());
            Block { points: own, widths, widest, centre, radius }
        };
        Self { blocks: (0..curve.len).step_by(SIDE).map(block).collect(), frame, fixes: curve.len }
    }
}

/// The free space of two curves at one radius.
pub(crate) struct FreeSpace<'a> {
    pub curves: [Curve<'a>; 2],
    pub blocks: [&'a Blocks; 2],
    /// The straight line that spans the radius, or up to [`MARGIN`] more.
    pub chord: f64,
    pub level: Level,
}

impl FreeSpace<'_> {
    /// Whether the pair is within the radius, if that can be told without the kernel.
    /// `edge` is room to work in.
    pub fn is_near(&self, edge: &mut Vec<u32>) -> Option<bool> {
        let ([a, b], [ours, theirs]) = (self.curves, self.blocks);
        let leash = self.chord * (1.0 - 2.0 * MARGIN) - ours.frame.slack - theirs.frame.slack;
        let is_walked = leash > 1e-100
            && match a.columns().dims {
                2 => is_walked::<Flat<2>>(a.points, b.points, leash * leash),
                _ => is_walked::<Flat<3>>(a.points, b.points, leash * leash),
            };
        if is_walked || self.has_path::<false>(edge) == Some(true) {
            Some(true)
        } else {
            self.is_far(edge).then_some(false)
        }
    }

    /// Whether the pair is surely not within the radius.
    pub fn is_far(&self, edge: &mut Vec<u32>) -> bool {
        self.has_path::<true>(edge) == Some(false)
    }

    /// Whether some coupling stays in cells that may be free, if `WIDENED`, or else in cells that
    /// surely are. None if the sweep cannot tell.
    fn has_path<const WIDENED: bool>(&self, edge: &mut Vec<u32>) -> Option<bool> {
        let [a, b] = self.blocks;
        let (offset, error) = a.frame.seen_from(&b.frame)?;
        let error = error + 1e-6 * self.chord;
        let leash = (if WIDENED { self.chord + error } else { self.chord - error }) as f32;
        ((0.0..1e18).contains(&leash) && a.blocks.len() * b.blocks.len() <= MOST_BLOCKS).then(|| {
            match self.curves[0].columns().dims {
                2 => dispatch!(self.level, simd => sweep::<_, 2, WIDENED>(simd, [a, b], offset, leash, edge)),
                _ => dispatch!(self.level, simd => sweep::<_, 3, WIDENED>(simd, [a, b], offset, leash, edge)),
            }
        })
    }
}

/// Whether a greedy coupling stays within the squared `leash`.
fn is_walked<G: Space>(a: &[f64], b: &[f64], leash: f64) -> bool {
    let is_near = |waiting: &[f64], _: &[f64], to: &[f64]| squared::<G>(waiting, to) <= leash;
    is_near(a, a, b) && lead_and_follow::<G>(a, b, true, is_near)
}

/// The cells just outside a block that a path has reached, a bit each.
#[derive(Clone, Copy)]
struct Entries {
    above: u32,
    left: u32,
    corner: bool,
}

/// Whether the last cell is reached. Rows are a's fixes, and `offset` moves them to b's frame.
#[inline(always)]
fn sweep<S: Simd, const DIMS: usize, const WIDENED: bool>(
    simd: S,
    [a, b]: [&Blocks; 2],
    offset: [f32; 3],
    leash: f32,
    edge: &mut Vec<u32>,
) -> bool {
    // The reached cells of the latest row, which lie in the blocks from `first` to `last`.
    edge.clear();
    edge.resize(b.blocks.len(), 0);
    let (mut first, mut last) = (0, 0);
    for (band, rows) in a.blocks.iter().enumerate() {
        let (mut left, mut corner, mut reached) = (0, band == 0, None);
        for (at, (columns, below)) in b.blocks.iter().zip(edge.iter_mut()).enumerate().skip(first) {
            let entries = Entries { above: *below, left, corner };
            corner = entries.above >> (SIDE - 1) == 1;
            if entries.above | entries.left == 0 && !entries.corner {
                if at > last {
                    break;
                }
                continue;
            }
            let along = |axis: usize| rows.centre[axis] + offset[axis] - columns.centre[axis];
            let apart = (along(0).powi(2) + along(1).powi(2) + along(2).powi(2)).sqrt();
            let radii = rows.radius + columns.radius;
            let widths = if WIDENED { rows.widest + columns.widest } else { 0.0 };
            (*below, left) = if apart + radii <= leash {
                cross_free(entries)
            } else if apart - radii - widths > leash {
                (0, 0)
            } else {
                let height = SIDE.min(a.fixes - band * SIDE);
                cross::<S, DIMS, WIDENED>(simd, [rows, columns], height, offset, leash, entries)
            };
            if *below != 0 {
                reached = Some((reached.map_or(at, |(first, _)| first), at));
            }
        }
        let Some(blocks) = reached else { return false };
        (first, last) = blocks;
    }
    edge[b.blocks.len() - 1] >> (SIDE - 1) == 1
}

/// The reached cells of a wholly free block's last row and last column.
#[inline(always)]
fn cross_free(Entries { above, left, corner }: Entries) -> (u32, u32) {
    let onwards = |cells: u32| cells | cells.wrapping_neg();
    (
        onwards(above | u32::from(corner || left != 0)),
        onwards(left | u32::from(corner || above != 0)),
    )
}

/// The same for any block, of which the first `height` rows count.
#[inline(always)]
fn cross<S: Simd, const DIMS: usize, const WIDENED: bool>(
    simd: S,
    [rows, columns]: [&Block; 2],
    height: usize,
    offset: [f32; 3],
    leash: f32,
    Entries { above, left, corner }: Entries,
) -> (u32, u32) {
    // Bit 0 of a row is the cell to the left of the block.
    let (mut reached, mut right) = (u64::from(above) << 1 | u64::from(corner), 0);
    for row in 0..height {
        if reached == 0 && left >> row == 0 {
            break;
        }
        let mut free = 0;
        for lane in (0..SIDE).step_by(8) {
            let mut squared = f32x8::splat(simd, 0.0);
            for (axis, offset) in offset[..DIMS].iter().enumerate() {
                let theirs = f32x8::from_slice(simd, &columns.points[axis][lane..lane + 8]);
                let along = theirs - (rows.points[axis][row] + offset);
                squared = along.mul_add(along, squared);
            }
            let limit = match WIDENED {
                true => {
                    f32x8::from_slice(simd, &columns.widths[lane..lane + 8])
                        + (leash + rows.widths[row])
                }
                false => f32x8::splat(simd, leash),
            };
            free |= squared.simd_le(limit * limit).to_bitmask() << (lane + 1);
        }
        let beside = u64::from(left >> row & 1);
        let entered = (reached | (reached | beside) << 1) & free;
        // A carry runs from each entered cell to the end of its stretch of free ones.
        reached = ((free + entered) ^ free) & free | entered | beside;
        right |= ((reached >> SIDE) as u32) << row;
    }
    ((reached >> 1) as u32, right)
}
