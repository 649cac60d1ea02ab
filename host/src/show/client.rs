//! How other threads ask something of the show thread.

use std::sync::mpsc::{self, Receiver, Sender};

use super::replica::Update;
use crate::editor::EditCommand;
use crate::keying::KeyRequest;
use crate::request::{Answer, ENDED, Reply, Request};

pub enum Command {
    Request(Request),
    Edit(EditCommand),
    Key(KeyRequest),
    /// Every file on disk that the show has read.
    ListFiles,
    Position,
}

impl From<Request> for Command {
    fn from(request: Request) -> Self {
        Self::Request(request)
    }
}

impl From<EditCommand> for Command {
    fn from(command: EditCommand) -> Self {
        Self::Edit(command)
    }
}

impl From<KeyRequest> for Command {
    fn from(request: KeyRequest) -> Self {
        Self::Key(request)
    }
}

pub(super) enum Message {
    Command(Command, Reply),
    Watch(Sender<Update>),
    Finish {
        /// Unsaved work stays, for the next run to offer.
        keep_journal: bool,
    },
}

#[derive(Clone)]
pub struct Client(pub(super) Sender<Message>);

impl Client {
    pub fn ask(&self, command: impl Into<Command>) -> Result<Answer, String> {
        let answer = self.post(command).recv();
        answer.unwrap_or_else(|_| Err(ENDED.into()))
    }

    /// Does not wait for the answer.
    pub fn post(&self, command: impl Into<Command>) -> Receiver<Result<Answer, String>> {
        let (reply, answer) = mpsc::channel();
        let _ = self.0.send(Message::Command(command.into(), reply));
        answer
    }

    /// What keeps a replica of the show up to date. There is one watcher.
    pub fn watch(&self) -> Receiver<Update> {
        let (watcher, updates) = mpsc::channel();
        let _ = self.0.send(Message::Watch(watcher));
        updates
    }
}
