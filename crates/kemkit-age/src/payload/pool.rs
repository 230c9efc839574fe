//! Threads that work on items in any order, and give the results back in order.

use std::collections::VecDeque;
use std::thread::{self, Scope, ScopedJoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use crate::memory;

/// More threads than this would only wait for the one that reads and writes.
const MAX_THREADS: usize = 16;
/// With this many items under way for each thread, one slow item does not stop the others.
const ITEMS_PER_THREAD: usize = 8;
const STACK_LEN: usize = 256 << 10;
/// An upper bound on a thread's stack and its items.
const MEMORY_PER_THREAD: usize = 1 << 20;

/// An item, and where its result goes.
type Job<T, R> = (T, Sender<R>);

/// The caller's thread works too, so a pool needs no worker, and starts with none.
pub(super) struct Pool<'scope, 'env, T, R> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env (dyn Fn(T) -> R + Sync),
    /// Dropping it ends the workers.
    queue: Option<Sender<Job<T, R>>>,
    jobs: Receiver<Job<T, R>>,
    /// One for each item that is under way, with the oldest first.
    results: VecDeque<Receiver<R>>,
    workers: Vec<ScopedJoinHandle<'scope, ()>>,
    /// The most threads to use, with the caller's. The system is asked when it first matters.
    max_threads: Option<usize>,
    stack_len: usize,
}

impl<'scope, 'env, T: Send, R: Send> Pool<'scope, 'env, T, R> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, work: &'env (dyn Fn(T) -> R + Sync)) -> Self {
        let (queue, jobs) = unbounded();
        Self {
            scope,
            work,
            queue: Some(queue),
            jobs,
            results: VecDeque::new(),
            workers: Vec::new(),
            max_threads: None,
            stack_len: STACK_LEN,
        }
    }

    pub fn push(&mut self, item: T) {
        let (sender, result) = bounded(1);
        self.results.push_back(result);
        if let Some(queue) = &self.queue {
            // This cannot fail, because the pool itself holds a receiver.
            let _ = queue.send((item, sender));
        }
    }

    /// Whether a result should be taken before another item is pushed.
    pub fn is_full(&self) -> bool {
        match self.workers.len() {
            0 => !self.results.is_empty(),
            workers => self.results.len() >= (workers + 1) * ITEMS_PER_THREAD,
        }
    }

    /// The oldest item's result, if it is finished.
    pub fn pop_finished(&mut self) -> Option<R> {
        let result = self.results.front()?.try_recv().ok()?;
        self.results.pop_front();
        Some(result)
    }

    /// The oldest item's result. Until that is finished, the caller's thread takes jobs too.
    pub fn pop(&mut self) -> Option<R> {
        let oldest = self.results.pop_front()?;
        while oldest.is_empty()
            && let Ok(job) = self.jobs.try_recv()
        {
            run(self.work, job);
        }
        Some(oldest.recv().expect("the work does not panic"))
    }

    /// Starts one more worker, if there is a core for it. After a failure it tries no more.
    pub fn grow(&mut self) {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let max_threads = *self.max_threads.get_or_insert_with(|| cores().min(MAX_THREADS));
        let threads = self.workers.len() + 1;
        if threads < max_threads {
            match self.start_worker() {
                Some(worker) => self.workers.push(worker),
                None => self.max_threads = Some(threads),
            }
        }
    }

    fn start_worker(&self) -> Option<ScopedJoinHandle<'scope, ()>> {
        // A thread that has its stack, and then runs out of memory, aborts the process.
        if !memory::is_available((self.workers.len() + 2) * MEMORY_PER_THREAD) {
            return None;
        }
        let (work, jobs) = (self.work, self.jobs.clone());
        let worker = move || jobs.into_iter().for_each(|job| run(work, job));
        thread::Builder::new().stack_size(self.stack_len).spawn_scoped(self.scope, worker).ok()
    }
}

fn run<T, R>(work: &dyn Fn(T) -> R, (item, result): Job<T, R>) {
    // After an error, nobody waits for the later results.
    let _ = result.send(work(item));
}

impl<T, R> Drop for Pool<'_, '_, T, R> {
    fn drop(&mut self) {
        self.queue = None;
        self.jobs.try_iter().for_each(drop);
        // The scope waits only for each closure to return. Joining also waits for the thread to
        // end, so that none is left to take a signal that the caller then blocks.
        for worker in self.workers.drain(..) {
            let _ = worker.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;
    use std::sync::Barrier;
    use std::time::Duration;

    use super::*;

    /// Runs a thousand items through `pool`, which grows whenever it is full. It returns the most
    /// that were under way at once.
    fn double_in_order(pool: &mut Pool<usize, usize>) -> usize {
        let (mut results, mut most) = (Vec::new(), 0);
        for item in 0..1000 {
            pool.push(item);
            most = most.max(item + 1 - results.len());
            if pool.is_full() {
                pool.grow();
            }
            if pool.is_full() {
                results.extend(pool.pop());
            }
        }
        results.extend(from_fn(|| pool.pop()));
        assert_eq!(results, Vec::from_iter((0..2000).step_by(2)));
        most
    }

    #[test]
    fn results_come_in_order_and_in_bounded_memory_on_any_number_of_threads() {
        let work = |item: usize| {
            thread::sleep(Duration::from_micros(if item.is_multiple_of(37) { 1000 } else { 0 }));
            2 * item
        };
        for (threads, most) in [(1, 1), (2, 16), (3, 24), (MAX_THREADS, 128)] {
            thread::scope(|scope| {
                let mut pool = Pool::new(scope, &work);
                pool.max_threads = Some(threads);
                assert_eq!((double_in_order(&mut pool), pool.workers.len()), (most, threads - 1));
            });
        }
    }

    #[test]
    fn the_workers_and_the_caller_all_work_at_once() {
        let all = Barrier::new(4);
        let work = |()| all.wait().is_leader();
        thread::scope(|scope| {
            let mut pool = Pool::new(scope, &work);
            pool.max_threads = Some(4);
            for _ in 0..4 {
                pool.push(());
                pool.grow();
            }
            assert_eq!(from_fn(|| pool.pop()).filter(|&is_leader| is_leader).count(), 1);
        });
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn the_caller_does_the_work_if_no_thread_starts() {
        thread::scope(|scope| {
            let mut pool = Pool::new(scope, &|item| 2 * item);
            (pool.max_threads, pool.stack_len) = (Some(4), 1 << 60);
            assert_eq!((double_in_order(&mut pool), pool.max_threads), (1, Some(1)));
        });
    }
}
