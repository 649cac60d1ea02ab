//! A few threads that share the copying of a large frame.
//!
//! A thousand poses overflow the caches, and one core cannot fetch them from memory fast enough.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer items take less time than it costs to wake the pool and wait for it.
const MANY: usize = 256;
const LEAST_SHARE: usize = 32;
const LEAST_CORES: usize = 8;
const MOST_THREADS: usize = 8;

/// `None` on a machine whose cores are too few to have some idle.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().ok()?.get();
    let threads = (cores >= LEAST_CORES).then_some(cores / 2)?;
    build_pool(threads.min(MOST_THREADS))
});

fn build_pool(threads: usize) -> Option<ThreadPool> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "poses".into())
        .start_handler(|_| troupe_protocol::os::favour_this_thread());
    pool.build().ok()
}

/// Gives `work` each item with its place, and returns the results in order. It must never wait.
pub fn parallel_map<'a, T: Send, R: Send>(
    items: &'a mut [T],
    work: impl Fn((usize, &'a mut T)) -> R + Send + Sync,
) -> Vec<R> {
    let pool = (items.len() >= MANY).then(|| POOL.as_ref());
    share_among(pool.flatten(), items, work)
}

fn share_among<'a, T: Send, R: Send>(
    pool: Option<&ThreadPool>,
    items: &'a mut [T],
    work: impl Fn((usize, &'a mut T)) -> R + Send + Sync,
) -> Vec<R> {
    let Some(pool) = pool else {
        return items.iter_mut().enumerate().map(work).collect();
    };
    let items = items.into_par_iter().enumerate().with_min_len(LEAST_SHARE);
    pool.install(|| items.map(work).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_does_each_item_once_and_keeps_their_order() {
        let mut items = vec![7; 1000];
        let results = share_among(
            Some(&build_pool(3).unwrap()),
            &mut items,
            |(place, item)| {
                *item += place;
                *item
            },
        );
        assert_eq!(items, Vec::from_iter(7..1007));
        assert_eq!(results, items);
    }
}
