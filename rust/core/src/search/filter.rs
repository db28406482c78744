//! What a pair's sketches show, before the kernel meets it.

use super::Search;
use crate::bounds::{FeatureBounds, FreeSpace, Gaps, Grain, Sketch};
use crate::curves::Curve;
use crate::simd::Level;

/// With fewer cells, the kernel rules out a far pair as quickly as a sweep of its blocks does.
const WORTH_A_SWEEP: usize = 100 * 100;

pub(super) enum Verdict {
    /// The pair is within the cutoff.
    Near,
    /// Its distance is at least this.
    AtLeast(f64),
    Unknown,
}

/// One thread's filter, for one query at a time.
pub(super) struct Filter<'a> {
    search: Search<'a>,
    bounds: &'a dyn FeatureBounds,
    level: Level,
    query: Curve<'a>,
    /// The query's number, if it is an indexed curve. Otherwise its sketch, once that is needed.
    indexed_query: Option<usize>,
    sketch: Option<Sketch>,
    /// The latest cutoff, and the straight line that spans it.
    chord: (f64, f64),
    // Room to work in.
    gaps: Vec<[f32; 8]>,
    edge: Vec<u32>,
}

impl<'a> Filter<'a> {
    pub fn new(search: Search<'a>, bounds: &'a dyn FeatureBounds, level: Level) -> Self {
        let (query, indexed_query, sketch, chord, gaps, edge) = Default::default();
        Self { search, bounds, level, query, indexed_query, sketch, chord, gaps, edge }
    }

    pub fn set_query(&mut self, number: usize) {
        (self.query, self.sketch) = (self.search.queries().get(number), None);
        self.indexed_query = self.search.queries.is_none().then_some(number);
    }

    /// Looks at the query and curve number `index`. Only one that `decides` is told of near pairs.
    pub fn test(&mut self, index: usize, grain: Grain, cutoff: f64, decides: bool) -> Verdict {
        let Self { search, bounds, level, .. } = *self;
        let sketch_of = |index: usize| {
            let sketch = || bounds.sketch(search.curves.get(index)).map(Box::new);
            search.index.sketches[index].get_or_init(sketch).as_deref()
        };
        if self.indexed_query.is_none() && self.sketch.is_none() {
            self.sketch = bounds.sketch(self.query);
        }
        match (self.indexed_query.map_or(self.sketch.as_ref(), sketch_of), sketch_of(index)) {
            (Some(Sketch::Runs(ours)), Some(Sketch::Runs(theirs))) => {
                let gaps = Gaps::between([ours, theirs], grain, level, &mut self.gaps);
                gaps.map_or(Verdict::Unknown, |gaps| {
                    Verdict::AtLeast(bounds.bound_from_gaps(&gaps))
                })
            }
            (Some(Sketch::Blocks(ours)), Some(Sketch::Blocks(theirs))) if cutoff < f64::MAX => {
                if self.chord.0 != cutoff {
                    self.chord = (cutoff, bounds.chord(cutoff));
                }
                let (curves, chord) = ([self.query, search.curves.get(index)], self.chord.1);
                let space = FreeSpace { curves, blocks: [ours, theirs], chord, level };
                let is_long = curves[0].len * curves[1].len >= WORTH_A_SWEEP;
                let is_near = match decides {
                    _ if chord == f64::INFINITY => None,
                    true => space.is_near(&mut self.edge),
                    false => (is_long && space.is_far(&mut self.edge)).then_some(false),
                };
                match is_near {
                    Some(true) => Verdict::Near,
                    Some(false) => Verdict::AtLeast(f64::INFINITY),
                    None => Verdict::Unknown,
                }
            }
            _ => Verdict::Unknown,
        }
    }
}
