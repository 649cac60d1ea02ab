//! The show as the window reads it: a copy that follows the same edits.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use troupe_document::{Document, Edit, ModelId, Source};
use troupe_effects::Setup;
use troupe_protocol::import::Summary;
use troupe_protocol::pack::Sound;

use crate::editor::EditorState;
use crate::frame::InstanceId;
use crate::library::{ModelAsset, MotionAsset};
use crate::status::{ModelStatus, Status};
use crate::transport::Playback;

/// Only `Document` and `Figures` are copies that grow with the number of models, and no edit sends either.
pub enum Update {
    Document(Box<Document>),
    Edit(Edit),
    Member(ModelId, Option<Member>),
    Effects(Option<Arc<Setup>>),
    State(EditorState, Playback),
    Figures(Box<Figures>),
}

/// A model that is drawn.
pub struct Member {
    pub instance: InstanceId,
    pub model: Arc<ModelAsset>,
    pub summary: Option<Arc<Summary>>,
    /// Those that are files.
    pub motions: Vec<(Source, Arc<MotionAsset>)>,
}

/// What is brought up to date a few times a second.
#[derive(Default)]
pub struct Figures {
    pub status: Status,
    /// The index of each model in `status`.
    pub indices: HashMap<ModelId, usize>,
    /// The files that are being read or wait their turn, and then the models that are yet to be drawn.
    pub loading: Vec<PathBuf>,
    pub missing: Vec<PathBuf>,
    pub music: Option<Sound>,
}

#[derive(Default)]
pub struct Replica {
    pub document: Document,
    pub members: HashMap<ModelId, Member>,
    pub effects: Option<Arc<Setup>>,
    pub editor: EditorState,
    pub playback: Playback,
    pub figures: Figures,
}

impl Replica {
    /// Returns what the update has replaced, which may take a while to drop.
    pub fn follow(&mut self, update: Update) -> Option<Box<dyn std::any::Any + Send>> {
        match update {
            Update::Document(new) => Some(Box::new(std::mem::replace(&mut self.document, *new))),
            Update::Figures(new) => Some(Box::new(std::mem::replace(&mut self.figures, *new))),
            Update::Member(id, Some(member)) => Some(Box::new(self.members.insert(id, member)?)),
            Update::Member(id, None) => Some(Box::new(self.members.remove(&id)?)),
            Update::Effects(new) => Some(Box::new(std::mem::replace(&mut self.effects, new))),
            Update::Edit(edit) => {
                let applied = self.document.apply(&edit);
                debug_assert!(applied.is_ok(), "the original accepted it");
                None
            }
            Update::State(editor, playback) => {
                (self.editor, self.playback) = (editor, playback);
                None
            }
        }
    }

    /// `None` for a model that has only just been added.
    pub fn status_of(&self, id: ModelId) -> Option<&ModelStatus> {
        self.figures
            .status
            .models
            .get(*self.figures.indices.get(&id)?)
    }
}
