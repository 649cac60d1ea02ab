//! Saves edited motions beside their scene.
//!
//! They are written first, under names that the old scene does not use. The scene's own file then takes
//! its place in one step, so a save is whole or not at all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use troupe_document::{Document, SceneText};
use troupe_motion::{Channel, Motion};

use crate::partial;

fn files(document: &Document, scene: &Path) -> BTreeMap<PathBuf, Arc<Motion>> {
    document
        .sources()
        .into_iter()
        .filter_map(|it| Some((it.saved_with(scene)?, it.edited?)))
        .collect()
}

/// `old` is the version of the scene that was last read or written.
pub(super) fn save_with_motions(new: &SceneText, old: Option<&SceneText>) -> Result<()> {
    let (wanted, mut made) = (files(new.document(), new.path()), Vec::new());
    let saved = wanted
        .iter()
        .filter(|it| !it.0.is_file())
        .try_for_each(|(path, motion)| {
            let is_for_camera = motion.tracks().keys().all(|it| *it >= Channel::Camera);
            let written = troupe_write::vmd(
                if is_for_camera {
                    troupe_write::CAMERA_NAME
                } else {
                    ""
                },
                motion.tracks(),
            );
            std::fs::create_dir_all(path.with_file_name(""))
                .with_context(|| partial::cannot_write(path))?;
            made.push(path.clone());
            partial::save_whole(path, &written.bytes)
        });
    let saved = saved.and_then(|()| partial::save_whole(new.path(), new.bytes()));
    // A motion that the scene was opened with stays, since undo leads back to it.
    let replaced = old
        .filter(|old| old.path() == new.path())
        .map(|old| files(old.document(), old.path()));
    let spent = match saved {
        Ok(()) => replaced
            .into_iter()
            .flatten()
            .map(|it| it.0)
            .filter(|it| !wanted.contains_key(it))
            .collect(),
        Err(_) => made,
    };
    spent.iter().for_each(|path| _ = std::fs::remove_file(path));
    saved
}
