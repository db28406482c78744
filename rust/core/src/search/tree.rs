//! A k-d tree over outlines, whose nodes know the region that their curves span.
//!
//! It is packed once into flat arrays. A general R-tree would hold several times the memory for
//! points of this many dimensions, and could not break ties by index.

use std::ops::Range;

use super::{Candidate, Frontier};
use crate::Error;
use crate::arrange::{arrange, cut};
use crate::bounds::{FeatureBounds, FeatureBox, Features};
use crate::curves::Curves;
use crate::simd::Real;
use crate::threads::Run;

const LEAF: usize = 16;

pub(super) struct Tree {
    /// The curves, leaf by leaf, and their outlines in the same order.
    pub order: Vec<usize>,
    outlines: Vec<Features>,
    /// Children come before their parents, and the root last.
    nodes: Vec<Node>,
}

struct Node {
    low: Features,
    high: Features,
    /// The lowest and highest index of its curves.
    indices: (usize, usize),
    members: Range<usize>,
    children: Option<[usize; 2]>,
}

impl Tree {
    pub fn build(
        measure: &dyn FeatureBounds,
        curves: &Curves,
        run: &mut Run,
    ) -> Result<Self, Error> {
        const CELLS_PER_FIX: f64 = 10.0;
        let cells = CELLS_PER_FIX * curves.fixes() as f64;
        let mut outlines = vec![Features::default(); curves.len()];
        run.fill(&mut outlines, 1024, cells, |start, chunk, _| {
            chunk
                .iter_mut()
                .zip(start..)
                .for_each(|(outline, index)| *outline = measure.features(curves.get(index)));
        })?;
        let order = run.single(cells, |stop| {
            let mut order: Vec<usize> = (0..curves.len()).collect();
            arrange(&mut order, LEAF, &|index| outlines[index].lengths(), stop);
            order
        })?;
        permute(&mut outlines, &order);
        let mut tree =
            Self { order, outlines, nodes: Vec::with_capacity(2 * curves.len().div_ceil(LEAF)) };
        if !curves.is_empty() {
            tree.add_node(0..curves.len());
        }
        Ok(tree)
    }

    fn add_node(&mut self, members: Range<usize>) -> usize {
        let children = (members.len() > LEAF).then(|| {
            let middle = members.start + cut(members.len(), LEAF);
            [self.add_node(members.start..middle), self.add_node(middle..members.end)]
        });
        let first = self.outlines[members.start];
        let mut node = Node {
            low: first,
            high: first,
            indices: (usize::MAX, 0),
            members: members.clone(),
            children,
        };
        match children {
            Some(children) => children
                .iter()
                .map(|&child| &self.nodes[child])
                .for_each(|child| node.widen(&child.low, &child.high, child.indices)),
            None => self
                .members(members)
                .for_each(|(index, outline)| node.widen(outline, outline, (index, index))),
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn members(&self, members: Range<usize>) -> impl Iterator<Item = (usize, &Features)> {
        self.order[members.clone()].iter().copied().zip(&self.outlines[members])
    }

    pub fn root(&self) -> Option<usize> {
        self.nodes.len().checked_sub(1)
    }

    /// Offers the children of a node, or the curves of a leaf.
    pub fn expand(
        &self,
        node: usize,
        measure: &dyn FeatureBounds,
        query: &Features,
        frontier: &mut Frontier,
    ) {
        let Some(children) = self.nodes[node].children else {
            for (index, outline) in self.members(self.nodes[node].members.clone()) {
                if frontier.wanted.includes(index) {
                    frontier.offer(Candidate::curve(
                        measure.lower_bound(query, &FeatureBox { low: outline, high: outline }),
                        index,
                    ));
                }
            }
            return;
        };
        for child in children {
            let Node { low, high, indices, .. } = &self.nodes[child];
            if indices.1 >= frontier.wanted.first {
                frontier.offer(Candidate::group(
                    measure.lower_bound(query, &FeatureBox { low, high }),
                    indices.0,
                    child,
                ));
            }
        }
    }
}

impl Node {
    fn widen(&mut self, low: &Features, high: &Features, indices: (usize, usize)) {
        self.low = self.low.combine(low, f64::lesser);
        self.high = self.high.combine(high, f64::greater);
        self.indices = (self.indices.0.min(indices.0), self.indices.1.max(indices.1));
    }
}

/// Moves the item at `order[k]` to `k`, without a second copy of them all.
fn permute<T: Copy>(items: &mut [T], order: &[usize]) {
    let mut placed = vec![false; order.len()];
    for start in 0..order.len() {
        let (first, mut at) = (items[start], start);
        while !std::mem::replace(&mut placed[at], true) {
            items[at] = if order[at] == start { first } else { items[order[at]] };
            at = order[at];
        }
    }
}
