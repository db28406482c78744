//! From the filled table of the any-order recurrence to the edits in order.
//!
//! The path through the table is a ladder of *rungs*: places of the two strings that at some
//! moment stand side by side. A run of rungs with the same string in front is a *chain*. A chain
//! opens with an insertion, moves by one edit per rung, and closes with a deletion. Chains with the
//! first string in front run from right to left, the others from left to right. Places of the
//! first string that are on no rung go before anything else, and those of the second come last.

use crate::curves::Curve;
use crate::geometry::Space;
use crate::measures::parts::script::Place;

pub(super) struct Triangulation<'a, G> {
    pub space: &'a G,
    pub curves: [Curve<'a>; 2],
    /// F⁺ and G⁺, row by row.
    pub table: &'a [[f64; 2]],
}

#[derive(Clone, Copy)]
struct Rung {
    /// The place of each string.
    ends: [usize; 2],
    /// The string whose place stands in front.
    front: usize,
}

impl<G: Space> Triangulation<'_, G> {
    /// The least value in the table, how the places of both strings stand, and the order of edits.
    pub fn trace(&self) -> (f64, Vec<Place>, Vec<Place>) {
        let columns = self.curves[1].len;
        let all = (0..2 * self.table.len())
            .map(|at| Rung { ends: [at / 2 / columns, at / 2 % columns], front: at % 2 });
        let last = all.min_by(|a, b| self.value(*a).total_cmp(&self.value(*b)));
        let mut ladder: Vec<Rung> =
            std::iter::successors(last, |&rung| self.previous(rung)).collect();
        ladder.reverse();
        let chains: Vec<&[Rung]> = ladder.chunk_by(|a, b| a.front == b.front).collect();
        (last.map_or(0.0, |rung| self.value(rung)), self.merge(&chains), self.order(&chains))
    }

    fn value(&self, rung: Rung) -> f64 {
        self.table[rung.ends[0] * self.curves[1].len + rung.ends[1]][rung.front]
    }

    fn distance(&self, from: Place, to: Place) -> f64 {
        let [from, to] = [from, to].map(|place| self.curves[place.side].point::<G>(place.index));
        self.space.distance(from, to)
    }

    /// The rung from which the recurrence reached this one. Its terms are compared as X⁻.
    fn previous(&self, rung: Rung) -> Option<Rung> {
        let (front, back) = (rung.front, 1 - rung.front);
        let end = |rung: Rung, side: usize| Place { side, index: rung.ends[side] };
        let length = |rung: Rung| self.distance(end(rung, 0), end(rung, 1));
        let moved = |side: usize, index: usize, front: usize| {
            let mut ends = rung.ends;
            ends[side] = index;
            Rung { ends, front }
        };
        let along_front = rung.ends[front]
            .checked_sub(1)
            .map(|index| moved(front, index, front))
            .map(|from| (from, length(from)));
        let along_back =
            rung.ends[back].checked_sub(1).map(|index| (moved(back, index, front), length(rung)));
        let swaps = (0..rung.ends[back]).map(|index| moved(back, index, back));
        let swaps = swaps.map(|from| (from, self.distance(end(from, back), end(rung, back))));
        let terms = along_front.into_iter().chain(along_back).chain(swaps);
        let terms = terms.map(|(from, saved)| (self.value(from) - 2.0 * saved, from));
        terms.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|term| term.0 < 0.0).map(|(_, from)| from)
    }

    fn merge(&self, chains: &[&[Rung]]) -> Vec<Place> {
        let everything = Rung { ends: self.curves.map(|curve| curve.len - 1), front: 0 };
        let (mut merged, mut next) = (Vec::new(), [0, 0]);
        for last in chains.iter().map(|chain| chain[chain.len() - 1]).chain([everything]) {
            for side in [last.front, 1 - last.front] {
                merged.extend((next[side]..=last.ends[side]).map(|index| Place { side, index }));
                next[side] = last.ends[side] + 1;
            }
        }
        merged
    }

    fn order(&self, chains: &[&[Rung]]) -> Vec<Place> {
        let (mut openings, mut moves, mut closings) = (Vec::new(), Vec::new(), Vec::new());
        for chain in chains {
            let mut in_time = chain.to_vec();
            if chain[0].front == 0 {
                in_time.reverse();
            }
            openings.push(Place { side: 1, index: in_time[0].ends[1] });
            moves.extend(in_time.windows(2).map(|rungs| {
                match rungs[0].ends[0] == rungs[1].ends[0] {
                    true => Place { side: 1, index: rungs[1].ends[1] },
                    false => Place { side: 0, index: rungs[0].ends[0] },
                }
            }));
            closings.push(Place { side: 0, index: in_time[in_time.len() - 1].ends[0] });
        }
        // Neighbouring chains share their opening or their closing.
        openings.dedup_by_key(|place| place.index);
        closings.dedup_by_key(|place| place.index);

        let on_no_rung = |side: usize| {
            let mut unused = vec![true; self.curves[side].len];
            chains.iter().copied().flatten().for_each(|rung| unused[rung.ends[side]] = false);
            (0..unused.len())
                .filter(move |&index| unused[index])
                .map(move |index| Place { side, index })
        };
        on_no_rung(0).chain(openings).chain(moves).chain(closings).chain(on_no_rung(1)).collect()
    }
}
