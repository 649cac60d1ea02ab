//! A show as other threads know it: how it is started, asked and ended.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use troupe_protocol::os;

use super::{Billing, Director, Programme, Snapshot};
use crate::backend::Backend;
use crate::clock::Clock;
use crate::request::{Answer, Reply, Request};
use crate::stage::Stage;
use crate::status::Status;
use crate::supervisor::Program;
use crate::threads;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The clock runs, and nothing is waited for.
    Live,
    /// The frame thread sets the clock, and waits for each pose.
    Film,
}

pub struct Options {
    pub mode: Mode,
    pub backend: Backend,
    pub drawn: bool,
    pub in_process: bool,
    /// The watchdog is off.
    pub debugged: bool,
    /// As if it had been playing until then.
    pub first_tick: u64,
    pub gamepad: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    /// For the models among loose files.
    pub clip: Option<String>,
    /// Workers for the models of these names, in place of the built-in one.
    pub programs: HashMap<String, Program>,
}

impl Options {
    pub fn new(mode: Mode, backend: Backend) -> Self {
        Self {
            mode,
            backend,
            drawn: true,
            in_process: false,
            debugged: false,
            first_tick: 0,
            gamepad: None,
            trace: None,
            clip: None,
            programs: HashMap::new(),
        }
    }
}

pub(super) enum Event {
    Request(Request, Reply),
    Watch(mpsc::SyncSender<Snapshot>),
    Finish,
}

/// A way for other threads to ask something of the director.
#[derive(Clone)]
pub struct Intercom(Sender<Event>);

impl Intercom {
    pub fn ask(&self, request: Request) -> Result<Answer, String> {
        self.post(request)
            .recv()
            .unwrap_or_else(|_| Err("the show has ended".into()))
    }

    /// Does not wait for the answer.
    pub fn post(&self, request: Request) -> Receiver<Result<Answer, String>> {
        let (reply, answer) = mpsc::channel();
        let _ = self.0.send(Event::Request(request, reply));
        answer
    }

    /// Snapshots of the show, after each change and a few times a second. There is one watcher.
    pub fn watch(&self) -> Receiver<Snapshot> {
        let (watcher, snapshots) = mpsc::sync_channel(16);
        let _ = self.0.send(Event::Watch(watcher));
        snapshots
    }
}

/// A running director. Dropping it ends the workers.
pub struct Show {
    events: Sender<Event>,
    billing: Receiver<Billing>,
    thread: Option<JoinHandle<Result<Status>>>,
}

impl Show {
    pub fn start(programme: Programme, options: Options) -> Result<(Self, Stage)> {
        os::raise_limits();
        let (events, inbox) = mpsc::channel();
        let (cues, cue_sheet) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let (bill, billing) = mpsc::channel();
        let clock = Arc::new(Clock::new(options.first_tick));
        let stage = Stage::new(
            cue_sheet,
            report,
            clock.clone(),
            options.backend,
            options.trace.is_some(),
        );
        let director = Director::new(programme, options, clock, cues, bill)?;
        // Children die with the thread that started them, so this one starts them all.
        let thread = threads::spawn("director", move || director.run(&inbox, &reports))?;
        Ok((
            Self {
                events,
                billing,
                thread: Some(thread),
            },
            stage,
        ))
    }

    pub fn intercom(&self) -> Intercom {
        Intercom(self.events.clone())
    }

    /// Waits until the files have loaded. `None` if there is no show; `finish` says why.
    pub fn billing(&self) -> Option<Billing> {
        self.billing.recv().ok()
    }

    /// The status just before the workers were ended, or why the show broke off.
    pub fn finish(mut self) -> Result<Status> {
        self.end()
    }

    fn end(&mut self) -> Result<Status> {
        let _ = self.events.send(Event::Finish);
        self.thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err(anyhow!("the director failed")))
    }
}

impl Drop for Show {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
