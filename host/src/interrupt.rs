//! Ctrl-C and SIGTERM: the first asks for a clean end, and the third gets a prompt one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

static SIGNALS: AtomicU32 = AtomicU32::new(0);

pub fn listen() {
    // Without a handler a signal still ends the process, and its children with it.
    let _ = ctrlc::set_handler(|| {
        if SIGNALS.fetch_add(1, Relaxed) >= 2 {
            std::process::exit(1);
        }
    });
}

pub fn requested() -> bool {
    SIGNALS.load(Relaxed) > 0
}
