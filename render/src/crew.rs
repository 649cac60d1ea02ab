//! A few threads that share the copying of a large frame.
//!
//! A thousand poses overflow the caches, and one core cannot fetch them from memory fast enough.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer take less time than it costs to wake the crew and wait for it.
const MANY: usize = 256;
const LEAST_SHARE: usize = 32;
const CORES_TO_A_THREAD: usize = 4;
const MOST_THREADS: usize = 4;

/// `None` on a machine whose cores are too few to have some idle.
static CREW: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().ok()?.get();
    let threads = Some(cores / CORES_TO_A_THREAD).filter(|&threads| threads > 1)?;
    hire(threads.min(MOST_THREADS))
});

fn hire(threads: usize) -> Option<ThreadPool> {
    let crew = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "crew".into())
        .start_handler(|_| troupe_protocol::os::favour_this_thread());
    crew.build().ok()
}

/// Gives `work` each item with its place, and returns the results in order. It must never wait.
pub fn share<'a, T: Send, R: Send>(
    items: &'a mut [T],
    work: impl Fn((usize, &'a mut T)) -> R + Send + Sync,
) -> Vec<R> {
    let crew = (items.len() >= MANY).then(|| CREW.as_ref());
    share_among(crew.flatten(), items, work)
}

fn share_among<'a, T: Send, R: Send>(
    crew: Option<&ThreadPool>,
    items: &'a mut [T],
    work: impl Fn((usize, &'a mut T)) -> R + Send + Sync,
) -> Vec<R> {
    let Some(crew) = crew else {
        return items.iter_mut().enumerate().map(work).collect();
    };
    let items = items.into_par_iter().enumerate().with_min_len(LEAST_SHARE);
    crew.install(|| items.map(work).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crew_does_each_item_once_and_keeps_their_order() {
        let mut items = vec![7; 1000];
        let results = share_among(Some(&hire(3).unwrap()), &mut items, |(place, item)| {
            *item += place;
            *item
        });
        assert_eq!(items, Vec::from_iter(7..1007));
        assert_eq!(results, items);
    }
}
