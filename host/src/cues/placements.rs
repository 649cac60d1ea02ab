//! Where each model is drawn, and what it rides on.

use std::collections::HashMap;

use troupe_document::{Attach, Document, Keyed, Model, ModelId, attach};
use troupe_motion::{Keyframe, Value};

use super::attachment::{bone_axes, bone_hint, find_bone, to_stage};
use crate::frame::{Anchor, Carriers, Cue, KeyedPlacement, Placement};
use crate::workers::Playing;

#[derive(Default)]
pub(super) struct Placements {
    playing: HashMap<ModelId, Playing>,
    /// Why a model cannot ride on the bone that it names.
    errors: HashMap<ModelId, String>,
}

impl Placements {
    pub fn playing(&self, id: ModelId) -> Option<&Playing> {
        self.playing.get(&id)
    }

    pub fn error(&self, id: ModelId) -> Option<&String> {
        self.errors.get(&id)
    }

    /// Returns whether another instance now plays the model, or none does.
    pub fn set(&mut self, id: ModelId, playing: Playing) -> bool {
        let identity = |playing: &Playing| {
            let latest = (playing.latest.as_ref()).map(|(model, _)| std::sync::Arc::as_ptr(model));
            (playing.shown.as_ref().map(|shown| shown.0), latest)
        };
        let before = self.playing.remove(&id).unwrap_or_default();
        let differs = identity(&before) != identity(&playing);
        if playing.latest.is_some() || playing.shown.is_some() {
            self.playing.insert(id, playing);
        }
        differs
    }

    pub fn order(&self, document: &Document) -> Cue {
        let shown = |id| Some(self.playing.get(id)?.shown.as_ref()?.0);
        Cue::Order(document.models().ids().iter().filter_map(shown).collect())
    }

    /// Returns the cue for a model that is drawn, and its error if that is new.
    pub fn place(&mut self, id: ModelId, document: &Document) -> (Option<Cue>, Option<String>) {
        let before = self.errors.remove(&id);
        let Some(model) = document.models().get(id) else {
            return (None, None);
        };
        let error = self.missing_bone(model, document);
        self.errors.extend(error.clone().map(|error| (id, error)));
        let shown = self.playing.get(&id).and_then(|it| it.shown.as_ref());
        let cue = shown.map(|(instance, asset)| {
            let to_stage = to_stage(&asset.rig);
            let carriers = self.carriers(model.attach.as_ref(), model.keys.get("attach"), document);
            let placement = Placement::of((id, model), to_stage, carriers.at(0.0));
            let keyed = (!model.keys.is_empty()).then(|| KeyedPlacement {
                id,
                model: model.clone(),
                to_stage,
                carriers,
            });
            Cue::Place(*instance, placement, keyed.map(Box::new))
        });
        (cue, error.filter(|error| Some(error) != before.as_ref()))
    }

    /// What something rides on: by its keys if it has any, and otherwise by its fixed value.
    pub fn carriers(
        &self,
        fixed: Option<&Attach>,
        keyed: Option<&Keyed>,
        document: &Document,
    ) -> Carriers {
        let anchor = |attach: &Attach| {
            let (instance, asset) = self
                .playing(document.named(&attach.model)?)?
                .shown
                .as_ref()?;
            let bone = find_bone(&asset.rig, &attach.bone)?;
            Some(Anchor {
                instance: *instance,
                bone,
                axes: bone_axes(&asset.rig, bone),
            })
        };
        let of_key = |key: &Keyframe| match &key.value {
            Value::Link(Some(link)) => (key.frame, anchor(&attach(link))),
            _ => (key.frame, None),
        };
        Carriers(match keyed {
            Some(Keyed(track)) => track.iter().map(of_key).collect(),
            None => Vec::from_iter(fixed.map(|it| (0, anchor(it)))),
        })
    }

    fn missing_bone(&self, model: &Model, document: &Document) -> Option<String> {
        let attach = model.attach.as_ref()?;
        let rig = &self
            .playing(document.named(&attach.model)?)?
            .latest
            .as_ref()?
            .0
            .rig;
        find_bone(rig, &attach.bone).is_none().then(|| {
            let hint = bone_hint(rig, &attach.bone);
            format!(
                "{} is attached to the bone \"{}\", but {} has no such bone{hint}",
                *model.name, *attach.bone, *attach.model
            )
        })
    }
}
