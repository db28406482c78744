//! Tokens that two curves share once for each visit that both pay to a place.

use rustc_hash::FxHashMap;

use crate::threads::Stop;

/// Appends a token for each visit: the k-th to a place is one of its own.
pub(crate) fn number_visits(places: impl Iterator<Item = u32>, tokens: &mut Vec<u64>, stop: &Stop) {
    let mut visits = FxHashMap::<u32, u32>::default();
    visits.reserve(places.size_hint().0.min(1024));
    tokens.extend(places.take_while(|_| !stop.raised()).map(|place| {
        let visit = visits.entry(place).or_default();
        *visit += 1;
        u64::from(*visit) << 32 | u64::from(place)
    }));
}
