//! A k-d tree over features, whose nodes know the region that their curves span.
//!
//! A node has up to [`BUNDLE`] children, three levels of cuts at once. For measures that sketch
//! curves as runs, it also holds a few boxes along each child, which one pass compares in order with
//! the query's. A general R-tree would hold several times the memory for points of this many
//! dimensions, and could not break ties by index.

use std::ops::Range;

use super::run_filter::RunFilter;
use super::{Candidate, Frontier};
use crate::Error;
use crate::arrange::{Rule, cut};
use crate::bounds::{
    BUNDLE, Bundle, FIRST_TIME_AXIS, FeatureBounds, FeatureBox, Features, Grain, Runs,
};
use crate::curves::Curves;
use crate::simd::Real;
use crate::threads::Run;
use crate::window::{Ends, TimeWindow};

const LEAF: usize = BUNDLE;

pub(super) struct Tree {
    /// The curves, leaf by leaf, and their features in the same order.
    pub order: Vec<usize>,
    pub features: Vec<Features>,
    /// Children come before their parents, and the root last.
    nodes: Vec<Node>,
    is_timed: bool,
}

struct Node {
    low: Features,
    high: Features,
    lowest_index: usize,
    members: Range<usize>,
    /// None in a leaf.
    children: Vec<usize>,
    /// The coarse runs of its children, or in a leaf of its curves.
    bundle: Option<Box<Bundle>>,
}

impl Tree {
    pub fn build(
        measure: &dyn FeatureBounds,
        window: Option<TimeWindow>,
        curves: &Curves,
        with_runs: bool,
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
            // Features are compared axis by axis, but runs follow a curve wherever it goes.
            let slanted = if with_runs { FIRST_TIME_AXIS } else { 0 };
            Rule { leaf: LEAF, key, worth, slanted }.arrange(&mut order, stop, &mut Vec::new());
            order
        })?;
        permute(&mut features, &order);
        let mut leaves = Vec::from_iter(order.chunks(LEAF).map(|_| None));
        if with_runs {
            run.fill(&mut leaves, 128, 2.0 * cells, |start, bundles, _| {
                let coarse = |&index: &usize| measure.runs(curves.get(index), Grain::Coarse);
                for (bundle, leaf) in bundles.iter_mut().zip(order[start * LEAF..].chunks(LEAF)) {
                    *bundle = bundle_of(leaf.iter().map(coarse));
                }
            })?;
        }
        let nodes = Vec::with_capacity(leaves.len() * 4 / 3 + 1);
        let mut tree = Self { order, features, nodes, is_timed: window.is_some() };
        if !curves.is_empty() {
            tree.add_node(0..curves.len(), &mut leaves);
        }
        Ok(tree)
    }

    fn add_node(&mut self, members: Range<usize>, leaves: &mut [Option<Box<Bundle>>]) -> usize {
        let children =
            Vec::from_iter(parts(&members).into_iter().map(|part| self.add_node(part, leaves)));
        let bundle = match children.is_empty() {
            true => leaves[members.start / LEAF].take(),
            false => bundle_of(
                children.iter().map(|&child| Some(self.nodes[child].bundle.as_ref()?.union())),
            ),
        };
        let first = self.features[members.start];
        let (low, high, lowest_index) = (first, first, usize::MAX);
        let mut node = Node {
            low,
            high,
            lowest_index,
            members: members.clone(),
            children: Vec::new(),
            bundle,
        };
        for child in children.iter().map(|&child| &self.nodes[child]) {
            node.widen(&child.low, &child.high, child.lowest_index);
        }
        for place in members.filter(|_| children.is_empty()) {
            node.widen(&self.features[place], &self.features[place], self.order[place]);
        }
        node.children = children;
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn root(&self) -> Option<usize> {
        self.nodes.len().checked_sub(1)
    }

    /// What the curves of a node span.
    pub fn region(&self, node: usize) -> FeatureBox<'_> {
        FeatureBox { low: &self.nodes[node].low, high: &self.nodes[node].high }
    }

    /// Offers the children of a node, or the curves of a leaf.
    pub fn expand(
        &self,
        node: usize,
        measure: &dyn FeatureBounds,
        query: &Features,
        filter: Option<&mut RunFilter>,
        frontier: &mut Frontier,
    ) {
        let node = &self.nodes[node];
        let (first, limit) = (frontier.wanted.first, frontier.limit.distance());
        let from_runs =
            filter.zip(node.bundle.as_ref()).and_then(|(it, runs)| it.screen(runs, limit));
        // Beside runs, features repay their cost only by knowing the time.
        let needs_features = from_runs.is_none() || self.is_timed;
        let count = if node.children.is_empty() { node.members.len() } else { node.children.len() };
        for (lane, &bound) in from_runs.unwrap_or_default()[..count].iter().enumerate() {
            if bound > limit {
                continue;
            }
            let raised = |region: FeatureBox| match needs_features {
                true => measure.lower_bound(query, &region).greater(bound),
                false => bound,
            };
            if let Some(&child) = node.children.get(lane) {
                let Node { lowest_index, members, .. } = &self.nodes[child];
                if members.end > first {
                    frontier.offer(Candidate::group(
                        raised(self.region(child)),
                        *lowest_index,
                        child,
                    ));
                }
            } else if let place = node.members.start + lane
                && place >= first
            {
                let region = FeatureBox { low: &self.features[place], high: &self.features[place] };
                frontier.offer(Candidate::curve(raised(region), self.order[place]));
            }
        }
    }
}

/// The members of each child of a node. Spare levels of cuts are left out at the top.
fn parts(members: &Range<usize>) -> Vec<Range<usize>> {
    let depth = members.len().div_ceil(LEAF).next_power_of_two().ilog2();
    let Some(below) = depth.checked_sub(1) else { return Vec::new() };
    let halves = |part: Range<usize>| {
        let middle = part.end.min(part.start + cut(part.len(), LEAF));
        [part.start..middle, middle..part.end].into_iter().filter(|half| !half.is_empty())
    };
    let whole = Vec::from([members.clone()]);
    (0..=below % BUNDLE.ilog2())
        .fold(whole, |parts, _| parts.into_iter().flat_map(halves).collect())
}

fn bundle_of(members: impl Iterator<Item = Option<Runs>>) -> Option<Box<Bundle>> {
    let (members, mut bundle) = (members.collect::<Option<Vec<_>>>()?, Box::<Bundle>::default());
    bundle.hold(&Vec::from_iter(&members));
    Some(bundle)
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
