//! Messages for standard error, written by a thread of their own so that a full pipe stalls nothing.

use std::fmt::Display;
use std::io::Write;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use troupe_protocol::printable;

/// Lines past this many waiting are dropped.
const BACKLOG: usize = 1024;

enum Entry {
    Line(String),
    Flush(Sender<()>),
}

static QUEUE: LazyLock<Option<SyncSender<Entry>>> = LazyLock::new(|| {
    let (queue, entries) = mpsc::sync_channel(BACKLOG);
    let write = move || {
        for entry in entries {
            match entry {
                Entry::Line(line) => write_line(&line),
                Entry::Flush(done) => drop(done),
            }
        }
    };
    crate::threads::spawn("log", write).ok().map(|_| queue)
});

static LISTENER: OnceLock<SyncSender<String>> = OnceLock::new();

fn write_line(line: &str) {
    let _ = std::io::stderr().write_all(line.as_bytes());
}

pub fn note(message: impl Display) {
    let lines: Vec<String> = format!("{message:#}").lines().map(printable).collect();
    let line = format!("troupe: {}\n", lines.join("\n  "));
    match &*QUEUE {
        Some(queue) => drop(queue.try_send(Entry::Line(line))),
        None => write_line(&line),
    }
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message:#}"));
    if let Some(listener) = LISTENER.get() {
        let _ = listener.try_send(format!("{message:#}"));
    }
}

/// Every warning from now on, for the window to show. There is one listener.
pub fn warnings() -> Receiver<String> {
    let (listener, warnings) = mpsc::sync_channel(BACKLOG);
    let _ = LISTENER.set(listener);
    warnings
}

/// Waits, though not for ever, until all that was logged has been written.
pub fn flush() {
    let (done, wait) = mpsc::channel();
    if QUEUE
        .as_ref()
        .is_some_and(|queue| queue.try_send(Entry::Flush(done)).is_ok())
    {
        let _ = wait.recv_timeout(Duration::from_secs(2));
    }
}
