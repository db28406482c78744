//! What a pair's blocks show of its Fréchet distance, before the kernel meets it.

use super::Search;
use crate::bounds::{Blocks, FeatureBounds, FreeSpace};
use crate::simd::Level;

/// With fewer cells, the kernel rules out a far pair as quickly as a sweep of its blocks does.
const WORTH_A_SWEEP: usize = 100 * 100;

/// One thread's filter, for one query at a time.
pub(super) struct BlockFilter<'a> {
    search: Search<'a>,
    bounds: &'a dyn FeatureBounds,
    level: Level,
    query: usize,
    /// The blocks of a query that is not an indexed curve, once they are needed.
    blocks: Option<Blocks>,
    /// The latest cutoff, and the straight line that spans it.
    chord: (f64, f64),
    edge: Vec<u32>,
}

impl<'a> BlockFilter<'a> {
    /// None if the index has no use for blocks.
    pub fn new(search: Search<'a>, bounds: &'a dyn FeatureBounds, level: Level) -> Option<Self> {
        let (query, blocks, chord, edge) = Default::default();
        let filter = Self { search, bounds, level, query, blocks, chord, edge };
        (!search.index.blocks.is_empty()).then_some(filter)
    }

    pub fn set_query(&mut self, number: usize) {
        (self.query, self.blocks) = (number, None);
    }

    /// Whether curve number `index` is within `cutoff`, if that can be told. Only a search that
    /// `decides` is told of near pairs.
    pub fn is_near(&mut self, index: usize, cutoff: f64, decides: bool) -> Option<bool> {
        let Self { search, bounds, level, .. } = *self;
        if self.chord.0 != cutoff {
            self.chord = (cutoff, bounds.chord(cutoff));
        }
        let curves = [search.queries().get(self.query), search.curves.get(index)];
        let (chord, is_long) = (self.chord.1, curves[0].len * curves[1].len >= WORTH_A_SWEEP);
        if cutoff >= f64::MAX || chord == f64::INFINITY || !(decides || is_long) {
            return None;
        }
        let blocks_of = |index: usize| {
            let blocks = || bounds.blocks(search.curves.get(index)).map(Box::new);
            search.index.blocks[index].get_or_init(blocks).as_deref()
        };
        if search.queries.is_some() && self.blocks.is_none() {
            self.blocks = bounds.blocks(curves[0]);
        }
        let blocks = [self.blocks.as_ref().or_else(|| blocks_of(self.query))?, blocks_of(index)?];
        let space = FreeSpace { curves, blocks, chord, level };
        match decides {
            true => space.is_near(&mut self.edge),
            false => space.is_far(&mut self.edge).then_some(false),
        }
    }
}
