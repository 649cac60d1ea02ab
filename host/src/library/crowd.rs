//! A model with its clips baked, for crowds.

use std::ffi::OsString;
use std::sync::Arc;

use glam::Vec3;
use troupe_protocol::import::{Content, Received, Recipe, Wanted};
use troupe_render::{Prepared, Repertoire};

use super::{Asset, Key, Kind, Library, Unavailable, union, wrong_kind};
use crate::scene;

pub struct CrowdAsset {
    /// `None` in a show that is not drawn.
    pub repertoire: Option<Arc<Repertoire>>,
    pub to_stage: Vec3,
    /// The greater of its width and its depth at rest, on the stage.
    pub size: f32,
    /// Of its longest clip.
    pub length: f64,
}

impl Asset {
    pub(super) fn for_crowds(received: Received, drawn: bool) -> Self {
        let Content::Model(model) = &received.imported.content else {
            return Self::new(received, drawn);
        };
        let to_stage = Vec3::from(model.rig.to_stage());
        let positions = (model.mesh.vertices.iter()).map(|it| [Vec3::from(it.position); 2]);
        let [low, high] = positions.reduce(union).unwrap_or_default();
        let size = ((high - low) * to_stage).abs();
        let repertoire = drawn.then(|| {
            let prepared = Prepared::new(&model.mesh, &model.textures);
            Arc::new(Repertoire::new(prepared.into(), &model.rig, &model.clips))
        });
        let lengths = model.clips.iter().map(|clip| clip.length());
        Self {
            kind: Kind::Crowd(Arc::new(CrowdAsset {
                repertoire,
                to_stage,
                size: size.x.max(size.z),
                length: lengths.fold(0.0, f64::max),
            })),
            summary: Arc::new(received.imported.summary),
        }
    }
}

impl Library {
    pub fn crowd(
        &mut self,
        crowd: &scene::Crowd,
        physics: &scene::Physics,
    ) -> Result<Arc<CrowdAsset>, Unavailable> {
        let key = Key {
            source: crowd.file.clone(),
            wanted: Wanted::Model,
            recipe: Some(crowd.recipe(physics)),
        };
        match self.fetch(key)?.kind {
            Kind::Crowd(asset) => Ok(asset),
            _ => Err(wrong_kind(&crowd.file, "a model")),
        }
    }
}

/// For the importer's command line. Each value is joined to its option, so none can pass for another.
pub(super) fn arguments(recipe: &Recipe) -> Vec<OsString> {
    let settings = serde_json::to_string(&recipe.settings).expect("settings are plain data");
    let mut arguments = vec![OsString::from(format!("--crowd={settings}"))];
    arguments.extend((recipe.clips.iter()).map(|title| format!("--clip={title}").into()));
    for (number, (path, built_in)) in recipe.motions.iter().enumerate() {
        let mut option = OsString::from("--motion=");
        option.push(path);
        arguments.push(option);
        arguments.extend(built_in.then(|| format!("--built-in-motion={number}").into()));
    }
    arguments
}
