//! A model with its clips baked, for crowds.

use std::sync::Arc;

use glam::Vec3;
use troupe_protocol::import::Model;
use troupe_render::{CrowdClips, PreparedModel};

use crate::bounds::union;

pub struct CrowdAsset {
    /// `None` in a show that is not drawn.
    pub crowd_clips: Option<Arc<CrowdClips>>,
    pub to_stage: Vec3,
    /// The greater of its width and its depth at rest, on the stage.
    pub size: f32,
    /// Of its longest clip.
    pub length: f64,
}

impl CrowdAsset {
    pub(super) fn new(model: &Model, drawn: bool) -> Self {
        let to_stage = Vec3::from(model.rig.to_stage());
        let positions = (model.mesh.vertices.iter()).map(|it| [Vec3::from(it.position); 2]);
        let [low, high] = positions.reduce(union).unwrap_or_default();
        let size = ((high - low) * to_stage).abs();
        let crowd_clips = drawn.then(|| {
            let prepared = PreparedModel::new(&model.mesh, &model.textures);
            Arc::new(CrowdClips::new(prepared.into(), &model.rig, &model.clips))
        });
        let lengths = model.clips.iter().map(|clip| clip.length());
        Self {
            crowd_clips,
            to_stage,
            size: size.x.max(size.z),
            length: lengths.fold(0.0, f64::max),
        }
    }
}
