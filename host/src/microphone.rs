//! The thread that listens to the microphone, for as long as some model's lips follow it.

use std::collections::HashSet;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use troupe_document::{Document, Lips, ModelId, Part};
use troupe_lips::{Listener, Mouth};
use troupe_protocol::{Input, InputKind, os};

use crate::frame::Cue;
use crate::{log, threads};

/// Between attempts to open a device.
const RETRY: Duration = Duration::from_secs(2);

/// The thread ends once nobody else holds it.
struct Line {
    /// Straight to the frame thread, since a round of the show thread would make the lips late.
    cues: Sender<Vec<Cue>>,
    trouble: Mutex<Option<String>>,
}

pub struct Microphone {
    /// `None` in a film.
    cues: Option<Sender<Vec<Cue>>>,
    followers: HashSet<ModelId>,
    line: Option<Arc<Line>>,
}

impl Microphone {
    pub fn new(cues: Option<Sender<Vec<Cue>>>) -> Self {
        Self {
            cues,
            followers: HashSet::new(),
            line: None,
        }
    }

    pub fn follow(&mut self, document: &Document, changed: &[Part]) {
        for part in changed {
            if let Part::Model(id) = *part {
                match document
                    .models()
                    .get(id)
                    .is_some_and(|it| it.lips == Some(Lips::Microphone))
                {
                    true => self.followers.insert(id),
                    false => self.followers.remove(&id),
                };
            }
        }
        if self.followers.is_empty() {
            self.line = None;
        } else if let (None, Some(cues)) = (&self.line, &self.cues) {
            log::note("listening to the microphone, for a model's lips");
            let line = Arc::downgrade(
                self.line.insert(
                    Line {
                        cues: cues.clone(),
                        trouble: Mutex::default(),
                    }
                    .into(),
                ),
            );
            if let Err(error) = threads::spawn("microphone", move || listen(&line)) {
                log::warn(format_args!("cannot start a thread: {error}"));
            }
        }
    }

    pub fn trouble(&self) -> Option<String> {
        self.line.as_ref()?.trouble.try_lock().ok()?.clone()
    }
}

impl Line {
    fn send(&self, mouth: Mouth) {
        let _ = self.cues.send(vec![Cue::Input(
            None,
            Input::new(InputKind::VOWELS, 0, &mouth),
        )]);
    }
}

fn listen(line: &Weak<Line>) -> Option<()> {
    os::favour_this_thread();
    loop {
        let (heard, mut listener) = (line.clone(), None::<Listener>);
        let error = os::record_sound(move |samples, rate| {
            heard.upgrade().is_some_and(|line| {
                let listener = listener.get_or_insert_with(|| {
                    let _ = line.trouble.lock().map(|mut it| it.take());
                    Listener::new(rate)
                });
                line.send(listener.hear(samples));
                true
            })
        })
        .err()?;
        if error.kind() == std::io::ErrorKind::Interrupted {
            continue;
        }
        let line = line.upgrade()?;
        line.send(Mouth::default());
        let trouble = format!(
            "no microphone answers ({}). Plug one in, or choose one in the system's settings",
            error.kind()
        );
        if line.trouble.lock().ok()?.replace(trouble.clone()).is_none() {
            log::warn(trouble);
        }
        drop(line);
        std::thread::sleep(RETRY);
    }
}
