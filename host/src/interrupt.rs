//! Ctrl-C, SIGTERM and SIGHUP: the first asks for a clean end, and the third gets a prompt one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use troupe_protocol::os;

static SIGNALS: AtomicU32 = AtomicU32::new(0);

pub fn listen() {
    let count = || {
        if SIGNALS.fetch_add(1, Relaxed) >= 2 {
            std::process::exit(1);
        }
    };
    // Without a handler a signal still ends the process, and its children with it.
    os::heeding_nohup(|| drop(ctrlc::set_handler(count)));
}

/// As the first signal does.
pub fn request() {
    SIGNALS.fetch_max(1, Relaxed);
}

pub fn requested() -> bool {
    SIGNALS.load(Relaxed) > 0
}

/// Waits for `time`, or until a signal comes. Returns false in that case.
pub fn rest(time: Duration) -> bool {
    let began = Instant::now();
    while !requested() && began.elapsed() < time {
        std::thread::sleep(
            time.saturating_sub(began.elapsed())
                .min(Duration::from_millis(20)),
        );
    }
    !requested()
}
