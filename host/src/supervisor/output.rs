//! Reads what a worker prints: its greeting, and then its log.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, PipeReader, Read};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

use troupe_protocol::{message, os};

use super::fault::Fault;
use crate::{log, threads};

const MAX_LINE_BYTES: u64 = 500;
/// More than this within a window is a flood.
const FLOOD_BYTES: usize = 256 * 1024;
/// Lines of each window that reach the host's own log.
const SHOWN_LINES: usize = 20;
const WINDOW: Duration = Duration::from_secs(1);
const LAST_WORDS: usize = 3;

enum Heard {
    Fault(Fault),
    /// The output has ended, with these lines.
    End(VecDeque<String>),
}

pub struct Output {
    heard: Receiver<Heard>,
    last_words: Option<String>,
}

impl Output {
    /// Sends the name of the worker's command server to `greeted`.
    pub fn start(name: String, pipe: PipeReader, greeted: Sender<String>) -> std::io::Result<Self> {
        let (tell, heard) = mpsc::sync_channel(1);
        threads::spawn("worker-log", move || listen(&name, pipe, greeted, &tell))?;
        Ok(Self {
            heard,
            last_words: None,
        })
    }

    pub fn poll(&mut self) -> Result<(), Fault> {
        match self.heard.try_recv() {
            Ok(Heard::Fault(fault)) => return Err(fault),
            Ok(Heard::End(lines)) => self.last_words = Some(Vec::from(lines).join(" ")),
            Err(_) => {}
        }
        Ok(())
    }

    /// `None` until the output has ended.
    pub fn last_words(&self) -> Option<&str> {
        self.last_words.as_deref()
    }
}

fn listen(name: &str, pipe: PipeReader, greeted: Sender<String>, tell: &SyncSender<Heard>) {
    os::yield_this_thread();
    let (mut pipe, mut greeted) = (BufReader::new(pipe), Some(greeted));
    let (mut bytes, mut last) = (Vec::new(), VecDeque::new());
    let (mut window, mut window_bytes, mut window_lines) = (Instant::now(), 0, 0);
    let ending = loop {
        bytes.clear();
        if !matches!(
            (&mut pipe)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut bytes),
            Ok(1..)
        ) {
            break Heard::End(last);
        }
        if window.elapsed() > WINDOW {
            (window, window_bytes, window_lines) = (Instant::now(), 0, 0);
        }
        window_bytes += bytes.len();
        if window_bytes > FLOOD_BYTES {
            break Heard::Fault(Fault::LogFlood);
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim();
        match message::parse_greeting(line).filter(|_| greeted.is_some()) {
            Some((message::VERSION, server)) => {
                drop(greeted.take().map(|greeted| greeted.send(server.into())))
            }
            Some((version, _)) => break Heard::Fault(Fault::Version(version)),
            None if line.is_empty() || line.starts_with("note: run with `RUST_BACKTRACE") => {}
            None => {
                window_lines += 1;
                if window_lines <= SHOWN_LINES {
                    log::quote(name, line);
                }
                last.push_back(line.to_owned());
                last.drain(..last.len().saturating_sub(LAST_WORDS));
            }
        }
    };
    // While the pipe is still open, so that the worker does not die of its closing first.
    let _ = tell.send(ending);
}
