//! Sharing numbered jobs among threads, while the caller watches for a reason to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::Error;
use crate::simd::Level;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Work of fewer cells than this takes no longer than starting threads.
pub const BRIEF: f64 = 4e5;
/// Work of fewer cells than this is over before the caller would need to be asked about stopping.
pub(crate) const UNWATCHED: f64 = 4e6;

/// Tells kernels to give up. They then return anything at all, and [`Run::share`] discards it.
#[derive(Default)]
pub struct Stop(AtomicBool);

impl Stop {
    /// Whether to give up.
    #[inline(always)]
    pub fn raised(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A panic on another thread ends the whole call, so a poisoned lock needs no care of its own.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How one call is to be run.
pub struct Run<'a> {
    /// The instruction set.
    pub level: Level,
    /// The most threads to use.
    pub threads: usize,
    /// Called now and then on the calling thread with the work done. Returns whether to go on.
    pub poll: &'a mut dyn FnMut(u64) -> bool,
}

/// The jobs of one call, which its threads take in order.
#[derive(Default)]
pub(crate) struct Queue {
    jobs: usize,
    taken: AtomicUsize,
    done: AtomicU64,
    pub stop: Stop,
    failure: OnceLock<Error>,
}

impl Queue {
    pub fn next(&self) -> Option<usize> {
        let job = self.taken.fetch_add(1, Relaxed);
        (job < self.jobs && !self.stop.raised()).then_some(job)
    }

    /// Stops all threads, and makes the call return `error`.
    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
        self.stop.0.store(true, Relaxed);
    }

    /// Adds to the work done, in the unit that the progress bar counts.
    pub fn advance(&self, work: usize) {
        self.done.fetch_add(work as u64, Relaxed);
    }
}

impl Run<'_> {
    /// Runs `worker` on each thread until `jobs` jobs, of about `cells` cells in all, are done.
    ///
    /// Little work runs on the calling thread instead, where nothing polls. So `cells` must not
    /// understate the time by much, at about a nanosecond each.
    ///
    /// The pool lives for this call alone. That costs tens of microseconds, and leaves nothing
    /// for a forked child to inherit or for another caller to wait behind.
    pub(crate) fn share(
        &mut self,
        jobs: usize,
        cells: f64,
        worker: impl Fn(&Queue) + Sync,
    ) -> Result<(), Error> {
        let queue = Queue { jobs, ..Queue::default() };
        let threads = self.threads.min(jobs).max(1);
        if cells < if threads > 1 { BRIEF } else { UNWATCHED } {
            worker(&queue);
        } else {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            pool.in_place_scope(|scope| {
                let (alive, watcher) = channel::<()>();
                for alive in vec![alive; threads] {
                    scope.spawn(|_| {
                        worker(&queue);
                        drop(alive);
                    });
                }
                while watcher.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if !queue.stop.raised() && !(self.poll)(queue.done.load(Relaxed)) {
                        queue.fail(Error::Stopped);
                    }
                }
            });
        }
        queue.failure.into_inner().map_or(Ok(()), Err)
    }

    /// Runs one job of about `cells` cells.
    pub fn single<T: Send + Sync>(
        &mut self,
        cells: f64,
        job: impl Fn(&Stop) -> T + Sync,
    ) -> Result<T, Error> {
        let result = OnceLock::new();
        self.share(1, cells, |queue| {
            result.get_or_init(|| job(&queue.stop));
        })?;
        result.into_inner().ok_or(Error::Stopped)
    }

    /// Calls `fill(start, chunk, stop)` on consecutive chunks of `values`, each `chunk_len` long.
    pub(crate) fn fill<T: Send>(
        &mut self,
        values: &mut [T],
        chunk_len: usize,
        cells: f64,
        fill: impl Fn(usize, &mut [T], &Stop) + Sync,
    ) -> Result<(), Error> {
        let jobs = values.len().div_ceil(chunk_len);
        let chunks = Mutex::new(values.chunks_mut(chunk_len).enumerate());
        self.share(jobs, cells, |queue| {
            while let Some((job, chunk)) = queue.next().and_then(|_| lock(&chunks).next()) {
                fill(job * chunk_len, chunk, &queue.stop);
            }
        })
    }
}
