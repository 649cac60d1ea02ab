//! Keeps the window's replica of the show up to date.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use troupe_document::{Document, ModelId};
use troupe_protocol::import::Wanted;

use super::replica::{Figures, Member, Update};
use crate::editor::EditorState;
use crate::library::{Key, Library};
use crate::status::{State, Status};
use crate::transport::Playback;
use crate::workers::Playing;

/// How often the figures are sent.
const INTERVAL: Duration = Duration::from_millis(200);

/// Until somebody watches, it does nothing.
#[derive(Default)]
pub(super) struct Replicator {
    updates: Option<Sender<Update>>,
    state: Option<(EditorState, Playback)>,
    figures_sent: Option<Instant>,
}

impl Replicator {
    pub fn new(updates: Sender<Update>) -> Self {
        Self {
            updates: Some(updates),
            ..Self::default()
        }
    }

    pub fn send(&self, update: impl FnOnce() -> Update) {
        if let Some(updates) = &self.updates {
            let _ = updates.send(update());
        }
    }

    pub fn send_member(
        &self,
        (id, playing): &(ModelId, Playing),
        document: &Document,
        library: &Library,
    ) {
        self.send(|| {
            let key = document
                .models()
                .get(*id)
                .map(|it| Key::new(&it.file, Wanted::Model));
            let summary = key.and_then(|key| Some(library.get(&key).ok()?.summary.clone()));
            let files = document
                .models()
                .get(*id)
                .into_iter()
                .flat_map(|it| it.motions());
            let files = files.filter(|it| it.edited.is_none());
            let member = |(instance, model)| Member {
                instance,
                model,
                summary,
                motions: files
                    .filter_map(|it| Some((it.clone(), library.motion(it).ok()?)))
                    .collect(),
            };
            Update::Member(*id, playing.shown.clone().map(member))
        });
    }

    pub fn send_state(&mut self, state: impl FnOnce() -> (EditorState, Playback)) {
        if let Some(state) = self.updates.as_ref().map(|_| state())
            && self.state.as_ref() != Some(&state)
        {
            self.state = Some(state.clone());
            self.send(|| Update::State(state.0, state.1));
        }
    }

    /// Returns true a few times a second.
    pub fn wants_figures(&mut self) -> bool {
        let is_due = self
            .figures_sent
            .is_none_or(|sent| sent.elapsed() > INTERVAL);
        if is_due {
            self.figures_sent = Some(Instant::now());
        }
        is_due && self.updates.is_some()
    }

    pub fn send_figures(
        &self,
        (status, ids): (Status, Vec<ModelId>),
        document: &Document,
        library: &Library,
    ) {
        let starting = ids
            .iter()
            .zip(&status.models)
            .filter(|(_, it)| it.state == State::Loading);
        let starting = starting.filter_map(|(id, _)| document.models().get(*id));
        let starting = starting.filter(|model| library.model(&model.file).is_ok());
        let loading = library
            .loading()
            .chain(starting.map(|model| &model.file.path));
        let figures = Figures {
            loading: loading.cloned().collect(),
            indices: ids.into_iter().zip(0..).collect(),
            missing: library.missing(),
            music: (document.globals().audio.as_ref())
                .and_then(|it| library.music(&it.file, Wanted::Sound).ok()?.1),
            status,
        };
        self.send(|| Update::Figures(figures.into()));
    }
}
