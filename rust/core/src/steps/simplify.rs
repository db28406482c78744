//! Douglas-Peucker simplification.
//!
//! A *span* runs between two kept fixes. Each fix inside it is paired with a point on the shortcut
//! between them, in order. If some pair is further apart than the tolerance, the worst fix is kept
//! and the two halves are examined in turn.

use super::mark_fixes;
use crate::Error;
use crate::curves::{Curve, Curves};
use crate::geometry::{Geometry, Space, Way, in_space};
use crate::threads::{Run, Stop};

/// A zigzag sheds one fix a level, which takes quadratic time. Deeper spans are also halved.
const FREE_LEVELS: usize = 20;

/// The fixes needed to stay within `tolerance` of every fix: at its time, if there are times.
pub fn simplify(
    curves: &Curves,
    geometry: Geometry,
    tolerance: f64,
    run: &mut Run,
) -> Result<Vec<bool>, Error> {
    in_space!(geometry, space => {
        let mut simplifier = Simplifier { space, tolerance, spans: Vec::new() };
        mark_fixes(curves, geometry, run, move |curve, keep, stop| {
            simplifier.mark(curve, keep, stop);
        })?
    })
}

#[derive(Clone)]
struct Simplifier<G> {
    space: G,
    tolerance: f64,
    /// The first fix, last fix and level of those yet to examine.
    spans: Vec<(usize, usize, usize)>,
}

impl<G: Space> Simplifier<G> {
    /// The first of the fixes that are furthest from the shortcut, if that is too far.
    fn worst(&self, curve: Curve, first: usize, last: usize) -> Option<usize> {
        let shortcut = Way::<G>::between(curve.point::<G>(first), curve.point::<G>(last));
        let since_first =
            |fix: usize| curve.times.get(fix).map_or(0.0, |time| time - curve.times[first]);
        let (duration, mut fraction, mut worst) = (since_first(last), 0.0, (0.0, first));
        for fix in first + 1..last {
            let point = curve.point::<G>(fix);
            // Pairing never goes backwards, so that a U-turn counts as an error.
            fraction = if duration > 0.0 {
                since_first(fix) / duration
            } else {
                shortcut.nearest(point).max(fraction)
            };
            let proxy = self.space.proxy(point, &shortcut.at(fraction));
            if proxy > worst.0 {
                worst = (proxy, fix);
            }
        }
        (worst.1 > first && self.space.distance_of(worst.0) > self.tolerance).then_some(worst.1)
    }

    fn mark(&mut self, curve: Curve, keep: &mut [bool], stop: &Stop) {
        self.spans.push((0, curve.len - 1, 0));
        while let Some((first, last, level)) = self.spans.pop() {
            (keep[first], keep[last]) = (true, true);
            if last - first > 1
                && !stop.raised()
                && let Some(worst) = self.worst(curve, first, last)
            {
                let middle = if level < FREE_LEVELS { worst } else { first.midpoint(last) };
                let cuts = [first, worst.min(middle), worst.max(middle), last];
                self.spans.extend(cuts.windows(2).map(|ends| (ends[0], ends[1], level + 1)));
            }
        }
    }
}
