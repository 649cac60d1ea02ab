//! What a show tells the programs that listen to it.

use std::sync::mpsc::{self, Receiver, SyncSender};

use serde::Serialize;

/// A listener that falls so many events behind is dropped.
const BACKLOG: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    GestureEnded,
    SpeechStarted,
    SpeechEnded,
    MotionEnded,
    ModelLoaded,
    ModelFailed,
    WorkerRestarted,
    SceneChanged,
    HotkeyPressed,
}

#[derive(Clone, Debug, Serialize)]
pub struct ShowEvent {
    pub event: EventKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<String>,
}

impl ShowEvent {
    pub fn new(event: EventKind, model: Option<&str>) -> Self {
        Self {
            event,
            model: model.map(Into::into),
            interrupted: false,
            error: None,
            keys: None,
        }
    }
}

#[derive(Default)]
pub struct Listeners(Vec<SyncSender<ShowEvent>>);

impl Listeners {
    pub fn add(&mut self) -> Receiver<ShowEvent> {
        let (listener, events) = mpsc::sync_channel(BACKLOG);
        self.0.push(listener);
        events
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Never waits.
    pub fn tell(&mut self, event: ShowEvent) {
        self.0.retain(|it| it.try_send(event.clone()).is_ok());
    }
}
