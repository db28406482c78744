//! The maximal groups of Buchin, Buchin, van Kreveld, Speckmann and Staals, *Trajectory Grouping
//! Structure* (2013), by one sweep over the starts and ends of encounters.
//!
//! The groups under way in a connected component nest: the longer a set has been together, the
//! smaller it is. So the component is kept as a row in which every such group is a stretch, and
//! each member notes since when it has been with the one before it. Components merge by joining
//! their rows. When one falls apart, the groups that end are the stretches that it breaks.

use std::mem::take;

use super::Encounter;
use super::forest::Forest;
use crate::Error;
use crate::threads::{Run, Stop};

/// Which groups to list.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// The fewest members.
    pub min_size: usize,
    /// The shortest time together.
    pub min_duration: f64,
    /// The most members to list, over all groups.
    pub most: usize,
}

/// Some movers, and a time throughout which they are connected.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Convoy {
    /// When they come together.
    pub start: f64,
    /// When they part.
    pub end: f64,
    /// Their rows, rising.
    pub members: Vec<usize>,
}

/// The maximal groups that `encounters` make, in order of start, end and members.
///
/// The result is `None` if they have more members than are wanted.
pub fn convoys(
    encounters: &[Encounter],
    wanted: Wanted,
    run: &mut Run,
) -> Result<Option<Vec<Convoy>>, Error> {
    const CELLS_PER_ENCOUNTER: f64 = 2000.0;
    let cells = CELLS_PER_ENCOUNTER * encounters.len() as f64;
    let Some(mut found) = run.single(cells, |stop| sweep(encounters, wanted, stop))? else {
        return Ok(None);
    };
    let members: usize = found.iter().map(|convoy| convoy.members.len()).sum();
    run.fill(&mut found, 256, 30.0 * members as f64, |_, convoys, _| {
        convoys.iter_mut().for_each(|convoy| convoy.members.sort_unstable());
    })?;
    found.sort_unstable_by(|a, b| {
        a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end)).then(a.members.cmp(&b.members))
    });
    Ok(Some(found))
}

fn sweep(encounters: &[Encounter], wanted: Wanted, stop: &Stop) -> Option<Vec<Convoy>> {
    // On whole ticks, so that rounding does not put an order on what happens at once.
    let in_order = |time: fn(&Encounter) -> f64| {
        let times = encounters.iter().map(|encounter| time(encounter).round() + 0.0);
        let mut events = Vec::from_iter(times.zip(encounters));
        events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        events
    };
    let movers = encounters.iter().map(|pair| pair.i.max(pair.j) + 1).max().unwrap_or(0);
    let (mut forest, mut rows) = (Forest::new(movers), Rows::new(movers));
    let mut listing = Listing { wanted, found: Vec::new(), members: 0 };
    let mut starts = in_order(|pair| pair.start).into_iter().peekable();
    for (now, ended) in in_order(|pair| pair.end) {
        // Intervals are closed, so one that starts as another ends takes over from it.
        while let Some((start, pair)) = starts.next_if(|event| event.0 <= now) {
            forest.link(pair.i, pair.j, pair.end.round());
            rows.merge(pair.i, pair.j, start);
        }
        let part_of = |mover| forest.root_after(mover, now);
        if rows.row_of[ended.i] == rows.row_of[ended.j] && part_of(ended.i) != part_of(ended.j) {
            let row = take(&mut rows.rows[rows.row_of[ended.i]]);
            let parts = Vec::from_iter(row.iter().map(|member| part_of(member.mover)));
            listing.add_broken(&row, &parts, now)?;
            rows.split(&row, &parts);
        }
        if stop.raised() {
            return None;
        }
    }
    Some(listing.found)
}

#[derive(Clone, Copy)]
struct Member {
    mover: usize,
    /// Since when it has been connected to the member before it. For any two members, that time
    /// is the latest of those from the one to the other.
    since: f64,
}

/// The connected components. Each is stored at the index of one of its movers.
struct Rows {
    rows: Vec<Vec<Member>>,
    row_of: Vec<usize>,
    /// While a row is being split: where in it each part's latest member stood.
    latest: Vec<usize>,
}

impl Rows {
    fn new(movers: usize) -> Self {
        let rows = (0..movers).map(|mover| vec![Member { mover, since: 0.0 }]).collect();
        Self { rows, row_of: (0..movers).collect(), latest: vec![0; movers] }
    }

    fn merge(&mut self, a: usize, b: usize, now: f64) {
        let mut pair = [self.row_of[a], self.row_of[b]];
        pair.sort_by_key(|&row| self.rows[row].len());
        let [short, long] = pair;
        if short != long {
            let mut moved = take(&mut self.rows[short]);
            moved[0].since = now;
            moved.iter().for_each(|member| self.row_of[member.mover] = long);
            self.rows[long].append(&mut moved);
        }
    }

    /// Deals out a row that was taken. `parts` names a mover of each member's new component.
    fn split(&mut self, row: &[Member], parts: &[usize]) {
        // The places so far that no later one outdoes in `since`.
        let mut peaks: Vec<usize> = Vec::new();
        for (at, (member, &part)) in row.iter().zip(parts).enumerate() {
            while peaks.pop_if(|peak| row[*peak].since <= member.since).is_some() {}
            peaks.push(at);
            let mut since = member.since;
            if !self.rows[part].is_empty() && self.latest[part] + 1 < at {
                since = row[peaks[peaks.partition_point(|&peak| peak <= self.latest[part])]].since;
            }
            self.rows[part].push(Member { since, ..*member });
            (self.row_of[member.mover], self.latest[part]) = (part, at);
        }
    }
}

struct Listing {
    wanted: Wanted,
    found: Vec<Convoy>,
    members: usize,
}

impl Listing {
    /// Lists the groups of `row` whose members are not all in one of `parts`, unless too many.
    fn add_broken(&mut self, row: &[Member], parts: &[usize], now: f64) -> Option<()> {
        // The groups that reach the current place, outermost first: their start and first place.
        let mut open: Vec<(f64, usize)> = Vec::new();
        let mut latest_break = 0;
        for at in 1..=row.len() {
            let since = row.get(at).map_or(f64::INFINITY, |member| member.since);
            let mut first = at - 1;
            while let Some((start, from)) = open.pop_if(|group| group.0 < since) {
                first = from;
                if from < latest_break {
                    self.add(&row[from..at], start, now)?;
                }
            }
            if open.last().is_none_or(|group| group.0 > since) {
                open.push((since, first));
            }
            if parts.get(at) != Some(&parts[at - 1]) {
                latest_break = at;
            }
        }
        Some(())
    }

    fn add(&mut self, group: &[Member], start: f64, end: f64) -> Option<()> {
        if group.len() >= self.wanted.min_size && end - start >= self.wanted.min_duration {
            self.members += group.len();
            let members = group.iter().map(|member| member.mover).collect();
            self.found.push(Convoy { start, end, members });
        }
        (self.members <= self.wanted.most).then_some(())
    }
}
