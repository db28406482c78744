//! Connected components under links whose ends are known when they are made.
//!
//! This is a union-find whose pointers expire. Of the links on a cycle, the first to expire is never
//! needed, so a forest is enough and nothing is searched when a link goes. Pointers lead to higher
//! ranks, which are as good as random, so paths have a logarithmic length.

use std::hash::BuildHasher;
use std::mem::{replace, swap};

use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
struct Pointer {
    parent: usize,
    until: f64,
}

pub(super) struct Forest(Vec<Pointer>);

impl Forest {
    pub fn new(nodes: usize) -> Self {
        Self((0..nodes).map(|parent| Pointer { parent, until: f64::NEG_INFINITY }).collect())
    }

    /// The node that stands for all that are still connected to `node` just after `time`.
    pub fn root_after(&self, mut node: usize, time: f64) -> usize {
        while self.0[node].until > time {
            node = self.0[node].parent;
        }
        node
    }

    /// Connects two nodes up to the time `until`.
    pub fn link(&mut self, mut a: usize, mut b: usize, mut until: f64) {
        let rank = |node: usize| (FxBuildHasher.hash_one(node), node);
        while until > f64::NEG_INFINITY {
            (a, b) = (self.root_after(a, until), self.root_after(b, until));
            if a == b {
                return;
            }
            if rank(a) > rank(b) {
                swap(&mut a, &mut b);
            }
            // The pointer that this displaces expires no later, so `b` can take it over.
            Pointer { parent: a, until } = replace(&mut self.0[a], Pointer { parent: b, until });
        }
    }
}
