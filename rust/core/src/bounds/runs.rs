//! A curve as a few boxes, each around a run of fixes, in single precision about a local origin.

use super::features::{bounding_box, largest_sag};
use super::frame::Frame;
use crate::curves::Curve;
use crate::geometry::Space;
use crate::simd::Real;

/// Curves in a [`Bundle`].
pub(crate) const BUNDLE: usize = 8;
const MOST_RUNS: usize = 64;
/// Runs per square root of the fixes. Gaps then cost a small share of a sweep at every length.
const DENSITY: f64 = 3.0;
const COARSE_RUNS: usize = 8;

/// A number for each curve of a bundle, placed so that it never straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Lanes(pub [f32; BUNDLE]);

/// One run, with a number or a lane of numbers for each field.
#[derive(Clone, Copy, Default)]
pub(super) struct Run<T> {
    pub low: [T; 3],
    pub high: [T; 3],
    /// Of the curve's fixes, at least this share is in the run.
    pub share: T,
}

/// Which of a curve's two covers to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    /// As many runs for every curve, so that the covers of like curves can be joined run by run.
    Coarse,
    /// More, which follow the curve more closely.
    Fine,
}

/// Boxes that cover one curve in order, or each of several curves.
#[derive(Default)]
pub struct Runs {
    pub(super) frame: Frame,
    pub(super) runs: Vec<Run<f32>>,
    /// The fewest and the most fixes of those curves.
    pub(super) fixes: [f64; 2],
    pub(super) dims: usize,
}

impl Runs {
    /// Boxes around the fixes.
    pub(crate) fn of_fixes<G: Space>(curve: Curve, grain: Grain) -> Self {
        Self::overlapping::<G>(curve, grain, 0)
    }

    /// Boxes around the fixes and the segments that leave them.
    pub(crate) fn of_segments<G: Space>(curve: Curve, grain: Grain) -> Self {
        let mut runs = Self::overlapping::<G>(curve, grain, 1);
        runs.frame.slack += largest_sag::<G>(curve.points);
        runs
    }

    /// Each box also takes in the `overlap` fixes after its run.
    fn overlapping<G: Space>(curve: Curve, grain: Grain, overlap: usize) -> Self {
        let cover = if G::DIMS == 2 { Self::cover::<2> } else { Self::cover::<3> };
        cover(curve, grain, overlap)
    }

    fn cover<const DIMS: usize>(curve: Curve, grain: Grain, overlap: usize) -> Self {
        let (points, len) = (curve.points.as_chunks::<DIMS>().0, curve.len as f64);
        let step = |fix: usize| -> f64 {
            let next = points.get(fix + 1).unwrap_or(&points[fix]);
            next.iter().zip(&points[fix]).map(|(to, from)| (to - from).abs()).sum()
        };
        let most = match grain {
            Grain::Coarse => COARSE_RUNS,
            Grain::Fine => ((DENSITY * len.sqrt()) as usize).clamp(1, MOST_RUNS),
        };
        // Runs take equal shares of the path and the fixes together: a stay needs few boxes, but
        // its many fixes weigh much.
        let per_fix = ((0..curve.len).map(step).sum::<f64>() / len).greater(1e-300);
        let per_run = 2.0 * per_fix * len / most as f64;

        let (frame, mut runs) = (Frame::around(points), Vec::with_capacity(most));
        let (mut start, mut covered) = (0, 0.0);
        for fix in 0..curve.len {
            covered += per_fix + step(fix);
            let is_full = covered >= per_run * (runs.len() + 1) as f64 && runs.len() + 1 < most;
            if is_full || fix + 1 == curve.len {
                let (low, high) = bounding_box(&points[start..curve.len.min(fix + 1 + overlap)]);
                let share = ((fix + 1 - start) as f64 / len) as f32;
                runs.push(Run { low: frame.local(low), high: frame.local(high), share });
                start = fix + 1;
            }
        }
        Self { frame, runs, fixes: [len; 2], dims: DIMS }
    }
}

/// The [`Runs`] of up to [`BUNDLE`] curves or groups, one per lane. Spare lanes repeat the last, and
/// spare runs too, with no fixes.
#[derive(Default)]
pub struct Bundle {
    pub(super) frame: Frame,
    pub(super) runs: Vec<Run<Lanes>>,
    pub(super) fixes: [[f64; BUNDLE]; 2],
    dims: usize,
}

impl Bundle {
    /// Takes one or more in place of those it holds.
    pub(crate) fn hold(&mut self, members: &[&Runs]) {
        (self.frame, self.dims) = (members[0].frame, members[0].dims);
        let longest = members.iter().map(|member| member.runs.len()).max();
        self.runs.resize(longest.unwrap_or(0), Run::default());
        for lane in 0..BUNDLE {
            let member = members[lane.min(members.len() - 1)];
            let offset = self.frame.take_in(&member.frame);
            let spare = Run { share: 0.0, ..member.runs[member.runs.len() - 1] };
            for (at, lanes) in self.runs.iter_mut().enumerate() {
                let run = member.runs.get(at).unwrap_or(&spare);
                for (axis, offset) in offset.into_iter().enumerate().take(self.dims) {
                    lanes.low[axis].0[lane] = run.low[axis] + offset;
                    lanes.high[axis].0[lane] = run.high[axis] + offset;
                }
                lanes.share.0[lane] = run.share;
            }
            (self.fixes[0][lane], self.fixes[1][lane]) = member.fixes.into();
        }
    }

    /// Boxes that cover all its curves.
    pub(crate) fn union(&self) -> Runs {
        let least = |lanes: Lanes| lanes.0.into_iter().fold(f32::INFINITY, f32::min);
        let greatest = |lanes: Lanes| lanes.0.into_iter().fold(f32::NEG_INFINITY, f32::max);
        let joined = |run: &Run<Lanes>| Run {
            low: run.low.map(least),
            high: run.high.map(greatest),
            share: least(run.share),
        };
        let [fewest, most] = self.fixes.map(IntoIterator::into_iter);
        let fixes = [fewest.fold(f64::INFINITY, f64::lesser), most.fold(0.0, f64::greater)];
        Runs {
            frame: self.frame,
            runs: self.runs.iter().map(joined).collect(),
            fixes,
            dims: self.dims,
        }
    }
}
