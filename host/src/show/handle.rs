//! A show as other threads know it: how it is started and ended.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use troupe_protocol::os;

use super::client::{Client, Message};
use super::content::Content;
use super::options::Options;
use super::runner::Runner;
use super::startup::Loaded;
use crate::clock::Clock;
use crate::frame::World;
use crate::status::Status;
use crate::threads;

/// A running show thread. Dropping it ends the workers.
pub struct Show {
    client: Client,
    loaded: Receiver<Loaded>,
    thread: Option<JoinHandle<Result<Status>>>,
}

impl Show {
    pub fn start(content: Content, options: Options) -> Result<(Self, World)> {
        os::raise_limits();
        let (messages, inbox) = mpsc::channel();
        let (cue_sender, cues) = mpsc::channel();
        let (report, reports) = mpsc::channel();
        let (announce, loaded) = mpsc::channel();
        let clock = Arc::new(Clock::new(options.first_tick));
        let world = World::new(
            cues,
            report,
            clock.clone(),
            options.backend,
            options.trace.is_some(),
        );
        let runner = Runner::new(content, options, clock, cue_sender, announce)?;
        // Children die with the thread that started them, so this one starts them all.
        let thread = threads::spawn("show", move || runner.run(&inbox, &reports))?;
        let show = Self {
            client: Client(messages),
            loaded,
            thread: Some(thread),
        };
        Ok((show, world))
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Waits until the files have loaded. `None` if there is no show; `finish` says why.
    pub fn loaded(&self) -> Option<Loaded> {
        self.loaded.recv().ok()
    }

    /// The status just before the workers were ended, or why the show broke off.
    pub fn finish(mut self) -> Result<Status> {
        self.end(false)
    }

    /// As `finish`, for a show whose user had no chance to save.
    pub fn break_off(mut self) -> Result<Status> {
        self.end(true)
    }

    fn end(&mut self, keep_journal: bool) -> Result<Status> {
        let _ = self.client.0.send(Message::Finish { keep_journal });
        self.thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err(anyhow!("the show thread failed")))
    }
}

impl Drop for Show {
    fn drop(&mut self) {
        let _ = self.end(true);
    }
}
