//! Where each model is drawn, and what it rides on.

use std::collections::HashMap;

use glam::Mat4;
use troupe_document::{Document, Model, ModelId, hint};
use troupe_effects::Controls;
use troupe_render::Style;

use super::attachment::{bone_axes, find_bone, transform};
use crate::frame::{Cue, InstanceId, Placement};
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
            let (rides, axes) = self.carrier(model, document).unzip();
            let transform = axes.unwrap_or(Mat4::IDENTITY) * transform(model, &asset.rig);
            Cue::Place(
                *instance,
                Placement {
                    transform,
                    rides,
                    style: style(model),
                    has_ground: model.ground.is_some(),
                    controls: controls(id, model),
                },
            )
        });
        (cue, error.filter(|error| Some(error) != before.as_ref()))
    }

    /// The instance and the bone that a model rides on, and the axes that it has there.
    fn carrier(&self, model: &Model, document: &Document) -> Option<((InstanceId, usize), Mat4)> {
        let attach = model.attach.as_ref()?;
        let (instance, asset) = self
            .playing(document.named(&attach.model)?)?
            .shown
            .as_ref()?;
        let bone = find_bone(&asset.rig, &attach.bone)?;
        Some(((*instance, bone), bone_axes(&asset.rig, bone)))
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
            let hint = hint(
                &attach.bone,
                rig.bones.iter().map(|bone| rig.name(bone.name)),
            );
            format!(
                "{} is attached to the bone \"{}\", but {} has no such bone{hint}",
                *model.name, *attach.bone, *attach.model
            )
        })
    }
}

fn style(model: &Model) -> Style {
    let opacity = model.opacity.map_or(1.0, |opacity| opacity.0 as f32);
    Style {
        opacity: if model.hidden == Some(true) {
            0.0
        } else {
            opacity
        },
        additive: model.additive == Some(true),
        casts_shadow: model.shadow != Some(false),
        only_shades: false,
        ground: model.ground.map_or(0.0, |ground| ground.0 as f32),
    }
}

fn controls(id: ModelId, model: &Model) -> Controls {
    Controls {
        object: id.number(),
        position: model.position.0,
        rotation: model.rotation.0.map(f32::to_radians),
        scale: model.scale.map_or(1.0, |scale| scale.0 as f32),
        opacity: model.opacity.map_or(1.0, |opacity| opacity.0 as f32),
        is_hidden: model.hidden == Some(true),
    }
}
