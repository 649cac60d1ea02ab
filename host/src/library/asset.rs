//! An imported file, as the host holds it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;
use troupe_protocol::import::{Content, Received, Summary};
use troupe_protocol::os::Sealed;
use troupe_protocol::pack::{Body, Clip, HumanBone, Mesh, Rig, Sound, Textures};
use troupe_render::Prepared;

use super::own_clips::OwnClips;

#[derive(Clone)]
pub struct Asset {
    pub summary: Arc<Summary>,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Model(Arc<ModelAsset>),
    Motion(Arc<MotionAsset>),
    Crowd(Arc<super::CrowdAsset>),
    Picture(Arc<Textures>),
    Music,
    Sound(Sound),
}

pub struct ModelAsset {
    pub rig: Rig,
    pub sealed_rig: Sealed,
    /// `None` in a show that is not drawn.
    pub prepared: Option<Arc<Prepared>>,
    /// For picking, so `None` likewise.
    pub mesh: Option<Mesh>,
    /// Of the mesh at rest.
    pub bounds: Option<[Vec3; 2]>,
    pub own_clips: OwnClips,
    /// It has nodes, and a mesh that bends between them.
    is_skinned: bool,
}

pub struct MotionAsset {
    /// Names the clip to workers.
    pub id: u64,
    pub clip: Clip,
    pub sealed_clip: Sealed,
    pub length: f64,
}

impl ModelAsset {
    /// Stages and props have no hair, humanoid or glTF skin. Their machinery may have IK, but no limbs.
    pub fn is_character(&self) -> bool {
        let has_limbs = || HumanBone::all().any(|part| self.rig.human_bone(part).is_some());
        (!self.rig.iks.is_empty() && has_limbs())
            || !self.rig.human_bones.is_empty()
            || self.is_skinned
            || self
                .rig
                .bodies
                .iter()
                .any(|body| body.mode != Body::KINEMATIC)
    }
}

impl MotionAsset {
    pub(super) fn new(clip: Clip, sealed_clip: Sealed) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            length: clip.length(),
            clip,
            sealed_clip,
        }
    }

    pub fn has_view_keys(&self) -> bool {
        self.clip.camera_keys.len() + self.clip.light_keys.len() + self.clip.shadow_keys.len() > 0
    }
}

impl Asset {
    /// Does all the work that would be too slow for the director or the frame thread.
    pub(super) fn new(
        Received {
            imported,
            for_workers,
        }: Received,
        drawn: bool,
    ) -> Self {
        let kind = match (imported.content, for_workers) {
            (Content::Model(model), Some(sealed_rig)) => {
                let positions = model
                    .mesh
                    .vertices
                    .iter()
                    .map(|vertex| [Vec3::from(vertex.position); 2]);
                Kind::Model(Arc::new(ModelAsset {
                    prepared: drawn.then(|| Arc::new(Prepared::new(&model.mesh, &model.textures))),
                    bounds: positions.reduce(union),
                    own_clips: OwnClips::new(model.clips),
                    is_skinned: !model.rig.nodes.is_empty()
                        && model.mesh.vertices.iter().any(|v| v.weights[1] > 0.0),
                    mesh: drawn.then(|| model.mesh.clone()),
                    rig: model.rig,
                    sealed_rig,
                }))
            }
            (Content::Motion(clip), Some(sealed_clip)) => {
                Kind::Motion(Arc::new(MotionAsset::new(*clip, sealed_clip)))
            }
            (Content::Picture(picture), _) => Kind::Picture(Arc::new(picture)),
            (Content::Sound(sound), _) => Kind::Sound(sound),
            _ => Kind::Music,
        };
        Self {
            summary: Arc::new(imported.summary),
            kind,
        }
    }
}

pub fn union(a: [Vec3; 2], b: [Vec3; 2]) -> [Vec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
