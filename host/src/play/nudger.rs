//! Keeps frames coming while Windows holds the event loop, as it does for as long as a window is dragged.
//!
//! The loop then never says that it is about to wait, but it still hands on the program's own events.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use crate::threads;

const LOOK_INTERVAL: Duration = Duration::from_millis(4);
/// A loop that has not come round for so many looks is being held.
const HELD_AFTER: u32 = 8;

#[derive(Default)]
pub struct Nudger {
    looks: AtomicU32,
    /// Only one is on its way at a time, since they go before the mouse's events.
    is_sent: AtomicBool,
}

impl Nudger {
    /// Its thread ends once the nudger is dropped.
    pub fn start(send: impl Fn() + Send + 'static) -> std::io::Result<Arc<Self>> {
        let nudger = Arc::new(Self::default());
        let watched = Arc::downgrade(&nudger);
        threads::spawn("nudger", move || {
            while let Some(is_due) = watched.upgrade().map(|it| it.look()) {
                is_due.then(&send);
                std::thread::sleep(LOOK_INTERVAL);
            }
        })?;
        Ok(nudger)
    }

    fn look(&self) -> bool {
        self.looks.fetch_add(1, Relaxed) >= HELD_AFTER && !self.is_sent.swap(true, Relaxed)
    }

    pub fn loop_came_round(&self) {
        self.looks.store(0, Relaxed);
    }

    pub fn nudge_came(&self) {
        self.is_sent.store(false, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_loop_gets_one_nudge_at_a_time_and_a_running_one_none() {
        let nudger = Nudger::default();
        let nudges = |looks| (0..looks).filter(|_| nudger.look()).count();
        assert_eq!(nudges(HELD_AFTER), 0);
        nudger.loop_came_round();
        assert_eq!([nudges(HELD_AFTER), nudges(50)], [0, 1]);
        nudger.nudge_came();
        assert_eq!(nudges(1), 1);
    }
}
