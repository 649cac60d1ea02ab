//! An imported file, as the host holds it.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use troupe_document::FileKind;
use troupe_effects::Program;
use troupe_protocol::effect::{Choice, EffectMap};
use troupe_protocol::import::{Content, Project, Received, Summary};
use troupe_protocol::os::Sealed;
use troupe_protocol::pack::{Body, HumanBone, Mesh, Rig, Sound, Textures};
use troupe_render::PreparedModel;

use super::crowd::CrowdAsset;
use super::head::Head;
use super::motion::{MotionAsset, next_id};
use super::own_clips::OwnClips;
use crate::bounds::{Bounds, union};

#[derive(Clone)]
pub struct Asset {
    pub summary: Arc<Summary>,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Model(Arc<ModelAsset>),
    Motion(Arc<MotionAsset>),
    Crowd(Arc<CrowdAsset>),
    Picture(Arc<Textures>),
    Music,
    Sound(Sound),
    Panorama(Arc<Textures>),
    Lut(Arc<Textures>),
    Video,
    Effect(Arc<Program>),
    EffectMap(Arc<EffectMap>),
    Project(Arc<Project>),
}

pub struct ModelAsset {
    /// It names the rig to the workers of its neighbours.
    pub id: u64,
    pub rig: Rig,
    pub sealed_rig: Sealed,
    /// `None` in a show that is not drawn.
    pub prepared: Option<Arc<PreparedModel>>,
    /// For picking, so `None` likewise.
    pub mesh: Option<Mesh>,
    /// Of the mesh at rest.
    pub bounds: Option<Bounds>,
    pub own_clips: OwnClips,
    pub head: Option<Head>,
    /// It has nodes, and a mesh that bends between them.
    is_skinned: bool,
}

impl ModelAsset {
    /// Stages and props have no hair, humanoid or glTF skin. Their machinery may have IK, but no limbs.
    pub fn is_character(&self) -> bool {
        let has_limbs = || HumanBone::all().any(|part| self.rig.human_bone(part).is_some());
        (!self.rig.iks.is_empty() && has_limbs())
            || !self.rig.human_bones.is_empty()
            || self.is_skinned
            || self.has_moving_bodies()
    }

    /// Whether its pose can depend on the ticks before.
    pub fn has_physics(&self) -> bool {
        self.has_moving_bodies() || !self.rig.springs.is_empty()
    }

    fn has_moving_bodies(&self) -> bool {
        self.rig
            .bodies
            .iter()
            .any(|body| body.mode != Body::KINEMATIC)
    }
}

impl Asset {
    /// As `new`, for a model whose clips have been baked for a crowd.
    pub(super) fn for_crowds(received: Received, path: &Path, drawn: bool) -> Self {
        let Content::Model(model) = &received.imported.content else {
            return Self::new(received, path, drawn);
        };
        Self {
            kind: Kind::Crowd(CrowdAsset::new(model, drawn).into()),
            summary: Arc::new(received.imported.summary),
        }
    }

    /// The effects that it brings along without a scene naming them.
    pub fn effects(&self) -> Vec<&Path> {
        let choices = match &self.kind {
            Kind::Model(_) => return self.summary.companion.iter().map(Path::new).collect(),
            Kind::Effect(program) => program.defaults().collect(),
            Kind::EffectMap(map) => map
                .objects
                .iter()
                .flat_map(|it| &it.assignments)
                .map(|it| &it.choice)
                .collect(),
            _ => Vec::new(),
        };
        choices.into_iter().filter_map(Choice::path).collect()
    }

    /// What it turned out to be.
    pub fn file_kind(&self) -> FileKind {
        match &self.kind {
            Kind::Model(model) if model.is_character() => FileKind::Character,
            Kind::Model(_) | Kind::Crowd(_) => FileKind::Scenery,
            Kind::Motion(motion) if !motion.has_view_keys() || motion.has_bone_keys() => {
                FileKind::Motion
            }
            Kind::Motion(motion) if motion.clip.camera_keys.is_empty() => FileKind::LightMotion,
            Kind::Motion(_) => FileKind::CameraMotion,
            Kind::Picture(_) => FileKind::Picture,
            Kind::Music | Kind::Sound(_) => FileKind::Music,
            Kind::Panorama(_) => FileKind::Panorama,
            Kind::Lut(_) => FileKind::Lut,
            Kind::Video => FileKind::Video,
            Kind::Effect(_) => FileKind::Effect,
            Kind::EffectMap(_) => FileKind::EffectMap,
            Kind::Project(_) => FileKind::Project,
        }
    }

    /// Does all the work that would be too slow for the show thread or the frame thread.
    pub(super) fn new(
        Received {
            imported,
            for_workers,
        }: Received,
        path: &Path,
        drawn: bool,
    ) -> Self {
        let kind = match (imported.content, for_workers) {
            (Content::Model(model), Some(sealed_rig)) => {
                let positions = model
                    .mesh
                    .vertices
                    .iter()
                    .map(|vertex| [Vec3::from(vertex.position); 2]);
                let bounds = positions.reduce(union);
                Kind::Model(Arc::new(ModelAsset {
                    id: next_id(),
                    prepared: drawn
                        .then(|| Arc::new(PreparedModel::new(&model.mesh, &model.textures))),
                    bounds,
                    head: bounds.and_then(|[_, top]| Head::of(&model.rig, top.y)),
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
            (Content::Panorama(sky), _) => Kind::Panorama(Arc::new(sky)),
            (Content::Lut(table), _) => Kind::Lut(Arc::new(table)),
            (Content::Video, _) => Kind::Video,
            (Content::Effect(file), _) => {
                Kind::Effect(Arc::new(Program::new(path.display().to_string(), *file)))
            }
            (Content::EffectMap(map), _) => Kind::EffectMap(Arc::new(map)),
            (Content::Project(project), _) => Kind::Project(project.into()),
            _ => Kind::Music,
        };
        Self {
            summary: Arc::new(imported.summary),
            kind,
        }
    }
}
