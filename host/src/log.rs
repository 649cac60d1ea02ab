//! Messages for standard error, written by a thread of their own so that a full pipe stalls nothing.
//!
//! They are events of `tracing`, as are the records of libraries that use `log`. `RUST_LOG` chooses
//! among them; without it, only Troupe's own are written.

use std::fmt::{Debug, Display, Write as _};
use std::io::{IsTerminal, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{LazyLock, Once, OnceLock};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_log::NormalizeEvent;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;
use troupe_protocol::printable;

/// The targets of the host's messages and of what workers print.
const HOST: &str = "troupe";
const WORKERS: &str = "troupe::workers";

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
    /// One that `RUST_LOG` has asked for. It has no ration.
    Detail(String),
    Flush(Sender<()>),
}

static QUEUE: LazyLock<Option<SyncSender<Entry>>> = LazyLock::new(|| {
    let (queue, entries) = mpsc::sync_channel(BACKLOG);
    crate::threads::spawn("log", move || write_all(&entries))
        .ok()
        .map(|_| queue)
});

/// How many details wait. They may fill half of the backlog, which leaves room for warnings.
static DETAILS: AtomicUsize = AtomicUsize::new(0);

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
            Entry::Detail(line) => {
                write_line(&line);
                DETAILS.fetch_sub(1, Relaxed);
            }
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

/// Takes apart what another run has written. What comes before its first message counts as one.
pub fn messages_in(log: &str) -> Vec<String> {
    let log = format!("\n{}", log.replace("\n  ", "\n"));
    let messages = log.split("\ntroupe: ").map(str::trim);
    messages
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

fn post(voice: Voice, message: impl Display) {
    match &*QUEUE {
        Some(queue) => drop(queue.try_send(Entry::Line(voice, line_of(message)))),
        None => write_line(&line_of(message)),
    }
}

fn post_detail(message: impl Display) {
    let Some(queue) = &*QUEUE else {
        return write_line(&line_of(message));
    };
    let has_room = DETAILS.fetch_add(1, Relaxed) < BACKLOG / 2;
    if !has_room || queue.try_send(Entry::Detail(line_of(message))).is_err() {
        DETAILS.fetch_sub(1, Relaxed);
    }
}

/// Turns events into lines for the queue.
struct ToQueue;

impl<S: Subscriber> Layer<S> for ToQueue {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(text, "{value:?}"),
                name if name.starts_with("log.") => Ok(()),
                name => write!(text, " {name}={value:?}"),
            };
        });
        let of_log = event.normalized_metadata();
        let metadata = of_log.as_ref().unwrap_or(event.metadata());
        match (metadata.target(), *metadata.level()) {
            (WORKERS, _) => post(Voice::Workers, text),
            (HOST, Level::WARN) => post(Voice::Host, format_args!("warning: {text}")),
            (HOST, Level::INFO) => post(Voice::Host, text),
            (target, level) => post_detail(format_args!("{level} {target}: {text}")),
        }
    }
}

/// Starts to take in the logs of libraries. Troupe's own messages need no call of this.
pub fn init() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let wish = std::env::var("RUST_LOG").unwrap_or_default();
        let filter = filter(&wish).unwrap_or_else(|error| {
            let advice = "Write it as in RUST_LOG=wgpu=info";
            post(
                Voice::Host,
                format_args!("warning: RUST_LOG is ignored: {error}. {advice}"),
            );
            Targets::new().with_target(HOST, Level::INFO)
        });
        let _ = tracing_subscriber::registry()
            .with(filter)
            .with(ToQueue)
            .try_init();
    });
}

/// Troupe's own messages stay unless `wish` gives them a level, by name or as everything's.
fn filter(wish: &str) -> Result<Targets, tracing_subscriber::filter::ParseError> {
    let parts = wish
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty());
    let targets = match Vec::from_iter(parts).join(",").as_str() {
        "" => Targets::new(),
        wish => wish.parse()?,
    };
    let has_level = targets.default_level().is_some() || targets.iter().any(|(it, _)| it == HOST);
    Ok(match has_level {
        true => targets,
        false => targets.with_target(HOST, Level::INFO),
    })
}

pub fn note(message: impl Display) {
    init();
    tracing::info!(target: HOST, "{message:#}");
}

/// What a worker has printed.
pub fn quote(name: &str, line: &str) {
    init();
    tracing::info!(target: WORKERS, "{name} says: {line}");
}

/// Why the program ends. It is never left out.
pub fn last_word(message: impl Display) {
    flush();
    write_line(&line_of(message));
}

/// The window shows it too, whatever `RUST_LOG` says.
pub fn warn(message: impl Display) {
    init();
    tracing::warn!(target: HOST, "{message:#}");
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
