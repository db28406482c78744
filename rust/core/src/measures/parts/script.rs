//! Edits in the order in which they are made.

use std::collections::BTreeSet;

use crate::threads::Stop;

/// One insertion or deletion.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    /// Whether it inserts a place of the second string, or deletes one of the first.
    pub inserts: bool,
    /// Which place of that string.
    pub index: usize,
    /// Where in the string as it stands just then.
    pub position: usize,
    /// What it adds to the distance.
    pub cost: f64,
}

/// Place number `index` of the first string (`side` 0) or of the second (1).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub side: usize,
    pub index: usize,
}

/// The edits that touch the places in `order`, when all stand as in `merged`. Each costs the
/// change in the length of the path.
pub(crate) fn replay(
    merged: &[Place],
    order: &[Place],
    distance: impl Fn(Place, Place) -> f64,
    stop: &Stop,
) -> Vec<Edit> {
    let mut ranks = [Vec::new(), Vec::new()];
    for (rank, place) in merged.iter().enumerate() {
        ranks[place.side].push(rank);
    }
    let mut present: BTreeSet<usize> = ranks[0].iter().copied().collect();
    let mut counts = PrefixCounts(vec![0; merged.len() + 1]);
    present.iter().for_each(|&rank| counts.add(rank, 1));

    let edits = order.iter().take_while(|_| !stop.raised()).map(|&place| {
        let (rank, inserts) = (ranks[place.side][place.index], place.side == 1);
        let before = present.range(..rank).next_back().map(|&rank| merged[rank]);
        let after = present.range(rank + 1..).next().map(|&rank| merged[rank]);
        let detour: f64 =
            before.into_iter().chain(after).map(|neighbour| distance(neighbour, place)).sum();
        let direct = before.zip(after).map_or(0.0, |(before, after)| distance(before, after));
        if inserts {
            present.insert(rank);
        } else {
            present.remove(&rank);
        }
        counts.add(rank, if inserts { 1 } else { -1 });
        Edit {
            inserts,
            index: place.index,
            position: counts.before(rank),
            cost: (detour - direct).max(0.0),
        }
    });
    edits.collect()
}

/// A Fenwick tree.
struct PrefixCounts(Vec<usize>);

impl PrefixCounts {
    fn add(&mut self, rank: usize, change: isize) {
        let mut node = rank + 1;
        while let Some(count) = self.0.get_mut(node) {
            *count = count.wrapping_add_signed(change);
            node += 1 << node.trailing_zeros();
        }
    }

    fn before(&self, rank: usize) -> usize {
        std::iter::successors(Some(rank), |&node| (node > 0).then(|| node & (node - 1)))
            .map(|node| self.0[node])
            .sum()
    }
}
