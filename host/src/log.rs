//! Messages for standard error, written by a thread of their own so that a full pipe stalls nothing.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use troupe_protocol::printable;

/// Lines past this many waiting are dropped.
const BACKLOG: usize = 1024;
/// A log may take this many messages at once, and then one in each interval.
const BURST: u32 = 2000;
const INTERVAL: Duration = Duration::from_secs(10);

/// Each has a ration of its own, so that a talkative worker cannot crowd out a warning.
#[derive(Clone, Copy)]
enum Voice {
    Host,
    Workers,
}

enum Entry {
    Line(Voice, String),
    Flush(Sender<()>),
}

static QUEUE: LazyLock<Option<SyncSender<Entry>>> = LazyLock::new(|| {
    let (queue, entries) = mpsc::sync_channel(BACKLOG);
    crate::threads::spawn("log", move || write_all(&entries))
        .ok()
        .map(|_| queue)
});

static LISTENER: OnceLock<SyncSender<String>> = OnceLock::new();

struct Ration {
    /// When it will be whole again.
    whole: Instant,
    left_out: u64,
}

impl Ration {
    fn new(now: Instant) -> Self {
        Self {
            whole: now,
            left_out: 0,
        }
    }

    /// If a message may be written: how many were left out before it.
    fn take(&mut self, now: Instant) -> Option<u64> {
        if self.whole.saturating_duration_since(now) > INTERVAL * (BURST - 1) {
            self.left_out += 1;
            return None;
        }
        self.whole = self.whole.max(now) + INTERVAL;
        Some(std::mem::take(&mut self.left_out))
    }
}

fn write_all(entries: &Receiver<Entry>) {
    // A terminal forgets by itself, and a plugin's author wants every line.
    let rationed = !std::io::stderr().is_terminal();
    let mut rations = [(); 2].map(|()| Ration::new(Instant::now()));
    for entry in entries {
        match entry {
            Entry::Line(voice, line) => match rations[voice as usize].take(Instant::now()) {
                Some(count @ 1..) if rationed => {
                    write_line(&format!("troupe: {count} messages were left out\n{line}"))
                }
                None if rationed => {}
                _ => write_line(&line),
            },
            Entry::Flush(done) => drop(done),
        }
    }
}

fn write_line(line: &str) {
    let _ = std::io::stderr().write_all(line.as_bytes());
}

fn line_of(message: impl Display) -> String {
    let lines: Vec<String> = format!("{message:#}").lines().map(printable).collect();
    format!("troupe: {}\n", lines.join("\n  "))
}

fn post(voice: Voice, message: impl Display) {
    match &*QUEUE {
        Some(queue) => drop(queue.try_send(Entry::Line(voice, line_of(message)))),
        None => write_line(&line_of(message)),
    }
}

pub fn note(message: impl Display) {
    post(Voice::Host, message);
}

/// What a worker has printed.
pub fn quote(name: &str, line: &str) {
    post(Voice::Workers, format_args!("{name} says: {line}"));
}

/// Why the program ends. It is never left out.
pub fn last_word(message: impl Display) {
    flush();
    write_line(&line_of(message));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_of_chatter_stays_within_the_ration_and_every_message_is_counted() {
        let began = Instant::now();
        let (mut ration, sent) = (Ration::new(began), 24 * 3600 * 20);
        let moments = (0..sent).map(|line| began + Duration::from_millis(50 * line));
        let written = Vec::from_iter(moments.filter_map(|now| ration.take(now)));
        assert_eq!(written.len(), 2000 + 24 * 360 - 1);
        let counted = written.len() as u64 + written.iter().sum::<u64>() + ration.left_out;
        assert_eq!(counted, sent);
    }
}
