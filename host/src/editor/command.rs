//! What the window and `troupe ctl` ask of the editor, and what it tells the rest of the show.

use std::path::PathBuf;

use troupe_document::{Edit, Gesture, Journal, ModelId, Part, Step};

use crate::contents::Incoming;
use crate::request::Reply;
use crate::task::Task;

pub enum EditCommand {
    /// It is made once the files that it names have loaded, or not at all.
    Apply(Edit, Option<Gesture>),
    /// Each file goes where its kind belongs. A scene replaces the show.
    Open(Vec<Incoming>, Recipient),
    /// The new place of a missing file, or a folder to search.
    Locate(PathBuf),
    /// Puts a model on the surface under it.
    Stand(ModelId),
    /// An edit that takes a while to work out, with its name.
    Derive(String, Task<anyhow::Result<Edit>>),
    New,
    /// To the scene's own file, unless one is given. A copy leaves the scene tied to its own.
    Save {
        file: Option<PathBuf>,
        copy: bool,
    },
    /// Every scene of the playlist that has unsaved edits.
    SaveAll,
    /// The unsaved show of an earlier run replaces this one.
    Recover(Journal),
    Undo,
    Redo,
}

/// Who gets the motions and effects among files that are opened, if no dancer comes with them.
#[derive(Clone, PartialEq)]
pub enum Recipient {
    Dancers,
    Model(ModelId),
    Named(String),
    /// This model, unless it is scenery that the motion was not made for.
    Selected(ModelId),
    /// As `Selected`, but an effect is for this one of its materials.
    Material(ModelId, String),
    /// Only a motion for the camera or the light was asked for.
    Nobody,
}

/// What has happened to the document on show, in order.
pub enum Event {
    Edited {
        step: Step,
        changed: Vec<Part>,
    },
    /// Another document is on show, and these parts of the old one are gone.
    Switched {
        gone: Vec<Part>,
        /// It has come from a journal, which has its steps.
        recovered: bool,
    },
    /// Some scene has been saved, by the show or by a text editor.
    Saved,
    Finished(Finished),
}

/// A command that is to be answered once the show has followed it.
pub struct Finished {
    pub reply: Reply,
    pub outcome: anyhow::Result<Option<String>>,
    /// The models that have new files.
    pub loaded: Vec<ModelId>,
    /// The model that was all that the command added.
    pub added: Option<ModelId>,
    /// Files were opened, so a show that had no motion is to start from its beginning.
    pub opened: bool,
}

impl Finished {
    pub fn new(reply: Reply, outcome: anyhow::Result<Option<String>>) -> Self {
        Self {
            reply,
            outcome,
            loaded: Vec::new(),
            added: None,
            opened: false,
        }
    }
}
