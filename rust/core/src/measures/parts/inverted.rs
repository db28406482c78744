//! An inverted index over a kernel's columns: for each key, its items in the order given.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) struct Inverted<K, T> {
    numbers: FxHashMap<K, u32>,
    /// The items so far, each with the number of its key.
    pending: Vec<(u32, T)>,
    /// The items, key by key, and where those of each key start.
    items: Vec<T>,
    starts: Vec<usize>,
}

impl<K, T> Default for Inverted<K, T> {
    fn default() -> Self {
        let (numbers, pending, items, starts) = Default::default();
        Self { numbers, pending, items, starts }
    }
}

impl<K: Hash + Eq, T: Copy + Default> Inverted<K, T> {
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.pending.clear();
    }

    /// How many keys there are.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// The key's number. New keys count up from 0.
    #[inline]
    pub fn enrol(&mut self, key: K) -> usize {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(key).or_insert(next) as usize
    }

    #[inline]
    pub fn find(&self, key: &K) -> Option<usize> {
        self.numbers.get(key).map(|&number| number as usize)
    }

    /// Returns how many items came before it. It is listed after the next [`Self::sort`].
    #[inline]
    pub fn push(&mut self, number: usize, item: T) -> usize {
        self.pending.push((number as u32, item));
        self.pending.len() - 1
    }

    /// The item that had `before` items before it.
    #[inline]
    pub fn pushed(&mut self, before: usize) -> &mut T {
        &mut self.pending[before].1
    }

    /// A counting sort.
    pub fn sort(&mut self) {
        self.starts.clear();
        self.starts.resize(self.len() + 1, 0);
        self.pending.iter().for_each(|&(number, _)| self.starts[number as usize] += 1);
        (0..self.len()).for_each(|number| self.starts[number + 1] += self.starts[number]);
        self.items.resize(self.pending.len(), T::default());
        for &(number, item) in self.pending.iter().rev() {
            self.starts[number as usize] -= 1;
            self.items[self.starts[number as usize]] = item;
        }
    }

    #[inline]
    pub fn items(&self, number: usize) -> &[T] {
        &self.items[self.starts[number]..self.starts[number + 1]]
    }
}
