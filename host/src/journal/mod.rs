//! Keeps a show's unsaved work on disk, and finds what earlier runs have left there.

mod folder;
mod orphan;
mod writer;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use troupe_document::{Journal, Step};

pub use self::folder::{Claim, new_path};
use self::orphan::Orphan;
use self::writer::{Message, News, Writer};
use crate::{log, threads};

#[derive(Clone, Default)]
pub struct JournalOptions {
    /// The file that a keeper has claimed. It is then written even with nothing unsaved, since the
    /// next host starts from it.
    pub kept_at: Option<PathBuf>,
    /// What was left of these scenes is offered first.
    pub scenes: Vec<PathBuf>,
    /// A window makes the offer, and else the log does.
    pub has_window: bool,
}

/// The show thread's end. Nothing here waits, but for closing.
pub struct Journaller {
    messages: Sender<Message>,
    news: Receiver<News>,
    thread: JoinHandle<()>,
    has_window: bool,
    orphan: Option<Orphan>,
    error: Option<String>,
}

impl Journaller {
    pub fn start(options: JournalOptions) -> io::Result<Self> {
        let ((messages, inbox), (tell, news)) = (mpsc::channel(), mpsc::channel());
        let has_window = options.has_window;
        let thread = threads::spawn("journal", move || {
            let found = Orphan::find(&options.scenes);
            let _ = found.map(|orphan| tell.send(News::Found(orphan)));
            Writer::new(options.kept_at, tell).run(&inbox);
        })?;
        Ok(Self {
            messages,
            news,
            thread,
            has_window,
            orphan: None,
            error: None,
        })
    }

    /// For when the scenes, or their files, have changed other than by a step.
    pub fn start_over(&self, journal: Journal) {
        let _ = self.messages.send(Message::StartOver(journal));
    }

    pub fn append(&self, step: Step) {
        let _ = self.messages.send(Message::Append(step));
    }

    pub fn poll(&mut self) {
        for news in self.news.try_iter() {
            match news {
                News::Found(orphan) => {
                    if !self.has_window {
                        log::note(format_args!(
                            "an earlier run left unsaved work: {}. `troupe ctl recover` brings it \
                             back, and with --discard throws it away",
                            orphan.description
                        ));
                    }
                    self.orphan = Some(orphan);
                }
                News::Written(outcome) => {
                    let before = std::mem::replace(&mut self.error, outcome.err());
                    match (before, &self.error) {
                        (None, Some(error)) => log::warn(error),
                        (Some(_), None) => log::note("the journal is being written again"),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Why unsaved work is not safe.
    pub fn error(&self) -> Option<&String> {
        self.error.as_ref()
    }

    /// What an earlier run has left.
    pub fn offer(&self) -> Option<&String> {
        Some(&self.orphan.as_ref()?.description)
    }

    /// Takes up the offer. The old file goes once this show's own has all that it held.
    pub fn recover(&mut self) -> Result<Journal> {
        let Orphan { path, journal, .. } = self.take_orphan()?;
        self.start_over(journal.clone());
        let _ = self.messages.send(Message::Retire(path));
        Ok(journal)
    }

    pub fn discard(&mut self) -> Result<()> {
        let path = self.take_orphan()?.path;
        let _ = self.messages.send(Message::Discard(path));
        Ok(())
    }

    fn take_orphan(&mut self) -> Result<Orphan> {
        (self.orphan.take()).context("no earlier run has left unsaved work")
    }

    /// With `keep`, unsaved work stays for the next run to offer.
    pub fn close(self, keep: bool) {
        let _ = self.messages.send(Message::Close { keep });
        let _ = self.thread.join();
    }
}
