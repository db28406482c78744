//! A k-d tree over features, whose nodes know the region that their curves span.
//!
//! It is packed once into flat arrays. A general R-tree would hold several times the memory for
//! points of this many dimensions, and could not break ties by index.

use std::ops::Range;

use super::{Candidate, Frontier};
use crate::Error;
use crate::arrange::{arrange_by, cut};
use crate::bounds::{AXES, FIRST_TIME_AXIS, FeatureBounds, FeatureBox, Features};
use crate::curves::Curves;
use crate::simd::Real;
use crate::threads::Run;
use crate::window::{Ends, TimeWindow};

const LEAF: usize = 16;

pub(super) struct Tree {
    /// The curves, leaf by leaf, and their features in the same order.
    pub order: Vec<usize>,
    pub features: Vec<Features>,
    /// Children come before their parents, and the root last.
    nodes: Vec<Node>,
}

struct Node {
    low: Features,
    high: Features,
    lowest_index: usize,
    members: Range<usize>,
    children: Option<[usize; 2]>,
}

impl Tree {
    pub fn build(
        measure: &dyn FeatureBounds,
        window: Option<TimeWindow>,
        curves: &Curves,
        run: &mut Run,
    ) -> Result<Self, Error> {
        const CELLS_PER_FIX: f64 = 10.0;
        let cells = CELLS_PER_FIX * curves.fixes() as f64;
        let mut features = vec![Features::default(); curves.len()];
        run.fill(&mut features, 1024, cells, |start, chunk, _| {
            chunk
                .iter_mut()
                .zip(start..)
                .for_each(|(one, index)| *one = measure.features(curves.get(index)));
        })?;
        let order = run.single(cells, |stop| {
            let mut order: Vec<usize> = (0..curves.len()).collect();
            let (key, worth) = (|index: usize| features[index].axes(), worth(&features, window));
            arrange_by::<AXES>(&mut order, LEAF, &key, &worth, stop, &mut Vec::new());
            order
        })?;
        permute(&mut features, &order);
        let mut tree =
            Self { order, features, nodes: Vec::with_capacity(2 * curves.len().div_ceil(LEAF)) };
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
        let first = self.features[members.start];
        let mut node = Node {
            low: first,
            high: first,
            lowest_index: usize::MAX,
            members: members.clone(),
            children,
        };
        match children {
            Some(children) => children
                .iter()
                .map(|&child| &self.nodes[child])
                .for_each(|child| node.widen(&child.low, &child.high, child.lowest_index)),
            None => self.members(members).for_each(|(index, one)| node.widen(one, one, index)),
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn members(&self, members: Range<usize>) -> impl Iterator<Item = (usize, &Features)> {
        self.order[members.clone()].iter().copied().zip(&self.features[members])
    }

    pub fn root(&self) -> Option<usize> {
        self.nodes.len().checked_sub(1)
    }

    /// What the curves of a node span.
    pub fn region(&self, node: usize) -> FeatureBox<'_> {
        FeatureBox { low: &self.nodes[node].low, high: &self.nodes[node].high }
    }

    /// Offers the children of a node, or the curves of a leaf. `bounds` is room to work in.
    pub fn expand(
        &self,
        node: usize,
        measure: &dyn FeatureBounds,
        query: &Features,
        frontier: &mut Frontier,
        bounds: &mut Vec<f64>,
    ) {
        let Node { members, children, .. } = &self.nodes[node];
        let Some(children) = *children else {
            let members = members.start.max(frontier.wanted.first)..members.end;
            bounds.clear();
            measure.lower_bounds(query, &self.features[members.clone()], bounds);
            for (&index, &bound) in self.order[members].iter().zip(bounds.iter()) {
                frontier.offer(Candidate::curve(bound, index));
            }
            return;
        };
        for child in children {
            let Node { lowest_index, members, .. } = &self.nodes[child];
            if members.end > frontier.wanted.first {
                frontier.offer(Candidate::group(
                    measure.lower_bound(query, &self.region(child)),
                    *lowest_index,
                    child,
                ));
            }
        }
    }
}

impl Node {
    fn widen(&mut self, low: &Features, high: &Features, index: usize) {
        self.low = self.low.combine(low, f64::lesser);
        self.high = self.high.combine(high, f64::greater);
        self.lowest_index = self.lowest_index.min(index);
    }
}

/// What a cut is worth, as a length, from its axis and the spread of the curves along that.
///
/// Curves that are a whole trip apart in time are about a trip's extent apart while they wait for
/// each other, and infinitely far apart if they may not.
fn worth(features: &[Features], window: Option<TimeWindow>) -> impl Fn(usize, f64) -> f64 {
    /// Slices of time thinner than so many trips would make each query visit several.
    const THINNEST: f64 = 4.0;
    let mean =
        |of: fn(&Features) -> f64| features.iter().map(of).sum::<f64>() / features.len() as f64;
    let extent = mean(Features::diagonal);
    let duration = mean(|one| one.span().last - one.span().first);
    move |axis, spread| match window {
        _ if axis < FIRST_TIME_AXIS => spread,
        None => 0.0,
        Some(TimeWindow { width, ends, .. }) => {
            let reach = if ends == Ends::Strict { width } else { width + duration };
            let trips = spread / reach.greater(1e-9);
            if ends != Ends::Wait && trips > THINNEST {
                f64::INFINITY
            } else {
                extent * trips.lesser(1.0)
            }
        }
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
