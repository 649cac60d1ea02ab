//! Makes a scene of files named on the command line.

use anyhow::{Result, ensure};
use glam::Vec3;

use crate::scene::{Audio, Effect, Model, Scene, Source, Vector};

/// Between neighbours in the row, in MMD units: outstretched arms just clear.
pub const SPACING: f32 = 14.0;

/// So many places to the right of the middle.
pub fn place_in_row(places: f32) -> Vec3 {
    Vec3::new(SPACING * places, 0.0, 0.0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    /// It joins the row of dancers.
    Character,
    /// A stage or a prop: it stays at the origin.
    Scenery,
    Motion,
    CameraMotion,
    /// It has light or shadow keys, but none for a camera or a model.
    LightMotion,
    Picture,
    Music,
    Panorama,
    Lut,
    Video,
    /// It is for the materials of a model.
    Effect,
    /// It is applied to a scene that is there already.
    EffectMap,
    /// It is a whole scene.
    Project,
}

/// A run of motions goes to the run of models before it. Motions that come first go to every
/// model that gets no other. An effect goes to the last character before it, or else to all.
pub fn arrange(files: Vec<(Source, FileKind)>) -> Result<Scene> {
    let mut scene = Scene::default();
    let mut kinds = Vec::new();
    if let Some((first, _)) = files.first() {
        let has_model = files
            .iter()
            .any(|(_, kind)| matches!(kind, FileKind::Character | FileKind::Scenery));
        let first = first.path.display();
        ensure!(
            has_model,
            "{first}: this is not a model, and no model was named. Name a PMX, PMD, glTF or VRM file as well"
        );
    }
    let (mut leading, mut run_start, mut run_has_motion) = (Vec::new(), 0, false);
    let mut first_effect = None;
    for (file, kind) in files {
        let shown = file.path.display().to_string();
        let single = |taken: bool, what: &str| {
            ensure!(!taken, "{shown}: this is a second {what}; name only one");
            Ok(())
        };
        match kind {
            FileKind::Character | FileKind::Scenery => {
                if std::mem::take(&mut run_has_motion) {
                    run_start = scene.models.len();
                }
                scene.models.push(Model::of(file));
                kinds.push(kind);
            }
            FileKind::Motion if scene.models.is_empty() => leading.push(file),
            FileKind::Motion => {
                run_has_motion = true;
                give(
                    &mut scene.models[run_start..],
                    &kinds[run_start..],
                    |model| model.motion.0.push(file.clone()),
                );
            }
            FileKind::Effect => match kinds.iter().rposition(|&it| it == FileKind::Character) {
                Some(last) => scene.models[last].effect = Some(Effect::File(file)),
                None => first_effect = Some(Effect::File(file)),
            },
            FileKind::EffectMap | FileKind::Project => {}
            FileKind::CameraMotion => {
                single(scene.camera.motion.replace(file).is_some(), "camera motion")?
            }
            FileKind::LightMotion => {
                single(scene.light.motion.replace(file).is_some(), "light motion")?
            }
            FileKind::Picture => {
                single(scene.background.picture.replace(file).is_some(), "picture")?
            }
            FileKind::Panorama => single(scene.background.sky.replace(file).is_some(), "panorama")?,
            FileKind::Lut => single(scene.look.grade.lut.replace(file).is_some(), "colour table")?,
            FileKind::Video => single(scene.video.file.replace(file).is_some(), "video")?,
            FileKind::Music => {
                single(
                    scene.audio.replace(Audio::of(file)).is_some(),
                    "piece of music",
                )?;
            }
        }
    }
    give(&mut scene.models, &kinds, |model| {
        model.effect = model.effect.take().or(first_effect.clone());
        if model.motion.0.is_empty() {
            model.motion.0.clone_from(&leading);
        }
    });
    let row = kinds
        .iter()
        .filter(|&&kind| kind == FileKind::Character)
        .count();
    let characters = scene
        .models
        .iter_mut()
        .zip(kinds)
        .filter(|(_, kind)| *kind == FileKind::Character);
    for (place, (model, _)) in characters.enumerate() {
        model.position = Vector(place_in_row(place as f32 - (row - 1) as f32 / 2.0));
    }
    Ok(scene)
}

/// A dance is not for the stage, unless there is nobody else to dance it.
fn give(models: &mut [Model], kinds: &[FileKind], mut motion: impl FnMut(&mut Model)) {
    let has_character = kinds.contains(&FileKind::Character);
    for (model, &kind) in models.iter_mut().zip(kinds) {
        if kind == FileKind::Character || !has_character {
            motion(model);
        }
    }
}
