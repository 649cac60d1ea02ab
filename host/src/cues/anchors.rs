//! Finds the bones that the camera, the lamps and the focus are tied to.

use anyhow::{Context, Result};
use troupe_document::{Attach, Document};

use super::attachment::{bone_axes, bone_hint, find_bone};
use super::placements::Placements;
use crate::frame::{Anchor, Anchors};

/// Also returns why some will not be found.
pub(super) fn find(document: &Document, placements: &Placements) -> (Anchors, Vec<String>) {
    let (globals, mut errors) = (document.globals(), Vec::new());
    let mut find = |what: &str, model: &str, bone: Option<&str>| {
        let found = anchor(document, placements, model, bone);
        found
            .map_err(|error| errors.push(format!("{what}: {error}")))
            .ok()?
    };
    let focus = &globals.look.focus;
    let bone = focus.bone.as_ref().map(|bone| bone.as_str());
    let focus = (focus.model.as_ref()).and_then(|model| find("the look's focus", model, bone));
    let lamps = (1..).zip(&globals.light.lamps).map(|(number, lamp)| {
        [&lamp.attach, &lamp.follow].map(|tie| {
            let Attach { model, bone } = tie.as_ref()?;
            find(&format!("lamp {number}"), model, Some(bone))
        })
    });
    let lamps = lamps.collect();
    let ties = [&globals.camera.follow, &globals.camera.attach];
    let [followed, _] = ties.map(|tie| {
        tie.as_ref()
            .and_then(|it| find("the camera", &it.model, Some(&it.bone)))
    });
    let camera = placements.carriers(
        globals.camera.attach.as_ref(),
        globals.keys.get("camera.attach"),
        document,
    );
    (
        Anchors {
            focus,
            lamps,
            camera,
            followed,
        },
        errors,
    )
}

/// With no `bone` it is the head, or else the first. `None` while the model is not drawn.
fn anchor(
    document: &Document,
    placements: &Placements,
    model: &str,
    bone: Option<&str>,
) -> Result<Option<Anchor>> {
    let Some(playing) = placements.playing(document.find(model)?) else {
        return Ok(None);
    };
    if let Some((bone, (latest, _))) = bone.zip(playing.latest.as_ref()) {
        let rig = &latest.rig;
        find_bone(rig, bone).with_context(|| {
            let hint = bone_hint(rig, bone);
            format!("{model} has no bone \"{bone}\"{hint}")
        })?;
    }
    Ok(playing.shown.as_ref().and_then(|(instance, asset)| {
        let bone = match bone {
            Some(name) => find_bone(&asset.rig, name)?,
            None => asset
                .head
                .map(|it| it.bone)
                .or(asset.rig.bones.first().map(|_| 0))?,
        };
        Some(Anchor {
            instance: *instance,
            bone,
            axes: bone_axes(&asset.rig, bone),
        })
    }))
}
