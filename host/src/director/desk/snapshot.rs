//! The show as the window's panels read it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use troupe_protocol::import::{Summary, Wanted};

use crate::director::Director;
use crate::library::ModelAsset;
use crate::scene::Scene;
use crate::stage::ActorId;
use crate::status::Status;

/// How often the figures are brought up to date while nothing changes.
const INTERVAL: Duration = Duration::from_millis(250);

pub struct Snapshot {
    /// Its models are those of `scene`, in the same order.
    pub status: Status,
    pub scene: Scene,
    /// For each model of `scene` that is on stage.
    pub members: Vec<Option<Member>>,
    pub file: Option<PathBuf>,
    pub unsaved: bool,
    pub can_undo: bool,
    pub can_redo: bool,
    /// The files that are being read or wait their turn, and then the models that are yet to come on.
    pub loading: Vec<PathBuf>,
}

pub struct Member {
    pub actor: ActorId,
    pub model: Arc<ModelAsset>,
    pub summary: Option<Arc<Summary>>,
}

impl Director {
    /// A watcher that has fallen behind misses it.
    pub(super) fn publish(&mut self, at_once: bool) {
        let due = || (self.desk.published).is_none_or(|last| last.elapsed() > INTERVAL);
        // Until it is reconciled, the scene's models are not those of the roles.
        let in_line = self.roles.len() == self.scene.models.len() && !self.scene_changed;
        if self.desk.watcher.is_none() || !(at_once || due()) {
            return;
        }
        self.desk.published = in_line.then(Instant::now);
        if in_line {
            let snapshot = self.snapshot();
            if let Some(watcher) = &self.desk.watcher {
                let _ = watcher.try_send(snapshot);
            }
        }
    }

    fn snapshot(&mut self) -> Snapshot {
        let members = self.scene.models.iter().zip(&self.roles);
        let members = members.map(|(model, role)| {
            let actor = role.shown()?;
            let asset = self.library.get(&model.file, Wanted::Model);
            Some(Member {
                actor: actor.id,
                model: actor.model.clone(),
                summary: asset.ok().map(|asset| asset.summary),
            })
        });
        let members = members.collect();
        let waiting = (self.scene.models.iter().zip(&self.roles)).filter_map(|(model, role)| {
            (role.actor.is_some() && !role.on_stage).then_some(&model.file.path)
        });
        let file = self.scene_file.as_ref();
        Snapshot {
            status: self.status(),
            scene: self.scene.clone(),
            members,
            file: file.map(|file| file.path.clone()),
            unsaved: self.scene != *file.map_or(&self.desk.pristine, |file| &file.saved),
            can_undo: self.desk.history.can_undo(),
            can_redo: self.desk.history.can_redo(),
            loading: self.library.loading().chain(waiting).cloned().collect(),
        }
    }
}
