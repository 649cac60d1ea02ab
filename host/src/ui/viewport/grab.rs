//! What a drag of the gizmo does to the model or the bone that it stands on.

use glam::{Mat4, Quat, Vec3};

use super::Pick;
use super::gizmo::{Gizmo, Motion};
use super::lens::Lens;
use crate::request::Edit;
use crate::scene::{Nudge, Vector, degrees_of, turn_of};
use crate::stage::{ActorId, Performer, Stage};
use crate::ui::hand::Grip;
use crate::ui::link::vector;
use crate::ui::{Chosen, Panels, Part};

/// The selection as it stood when a drag began.
#[derive(Clone)]
pub struct Grab {
    pub gizmo: Gizmo,
    model: String,
    actor: ActorId,
    bone: Option<(usize, String)>,
    /// The model's place, or the bone's nudge.
    start: Nudge,
    /// From the stage to the axes in which `start` is given.
    to_own: Mat4,
}

/// The axes of a bone's nudge, in model space.
pub fn parent_of(performer: &Performer, bone: usize) -> Mat4 {
    let bones = &performer.model.rig.bones;
    let parent = Some(bones[bone].parent as usize).filter(|&parent| parent < bones.len());
    parent.map_or(Mat4::IDENTITY, |parent| performer.bone(parent))
}

impl Panels {
    pub(super) fn grab(&self, chosen: Chosen, stage: &Stage, lens: Lens) -> Option<Grab> {
        let (model, actor) = (chosen.model, chosen.member?.actor);
        let (performer, placement) = stage.drawn().find(|(found, _)| found.id == actor)?;
        let rig = &performer.model.rig;
        let (bone, start, axes, own) = match chosen.part {
            Part::Material(_) => return None,
            // A model's handles would lie over the IK targets of its feet.
            Part::Whole if self.viewport.pick == Pick::Bones => return None,
            Part::Whole => {
                let (position, rotation) = (model.position, model.rotation);
                let placed = model.placement() * Mat4::from_scale(rig.to_stage().into());
                let axes = placement * placed.inverse();
                (None, Nudge { position, rotation }, axes, Mat4::IDENTITY)
            }
            Part::Bone(bone) => {
                let name = rig.name(rig.bones[bone].name);
                let axes = placement * parent_of(performer, bone);
                let start = self.nudge(chosen, name);
                (Some((bone, name.into())), start, axes, performer.bone(bone))
            }
        };
        let gizmo = Gizmo {
            lens,
            origin: (placement * own).w_axis.truncate(),
            upright: bone.is_none(),
        };
        Some(Grab {
            gizmo,
            model: model.name.to_string(),
            actor,
            bone,
            start,
            to_own: Some(axes.inverse()).filter(Mat4::is_finite)?,
        })
    }

    /// A bone's nudge, even one that the snapshot does not have yet.
    pub(in crate::ui) fn nudge(&self, chosen: Chosen, name: &str) -> Nudge {
        let mut edits = chosen
            .member
            .into_iter()
            .flat_map(|it| self.hand.edits(it.actor));
        let in_hand = edits.find_map(|edit| match edit {
            Edit::Bone {
                bone,
                position,
                rotation,
                ..
            } if bone == name => Some(Nudge {
                position: Vector((*position)?.into()),
                rotation: Vector((*rotation)?.into()),
            }),
            _ => None,
        });
        (in_hand.or(chosen.model.bones.get(name).copied())).unwrap_or_default()
    }

    pub(super) fn pull(&mut self, grab: &Grab, motion: Motion, stage: &mut Stage) {
        let (mut now, to_own) = (grab.start, grab.to_own);
        let (key, value) = match motion {
            Motion::Move(shift) => {
                now.position.0 += to_own.transform_vector3(shift);
                ("position", now.position)
            }
            Motion::Turn(axis, angle) => {
                // A mirror turns things the other way.
                let axis = to_own.transform_vector3(axis) * to_own.determinant().signum();
                let turn = Quat::from_axis_angle(axis.normalize_or(Vec3::Y), angle);
                now.rotation.0 = degrees_of(turn * turn_of(now.rotation.0));
                ("rotation", now.rotation)
            }
        };
        match &grab.bone {
            None => self.link.change(Some(&grab.model), key, vector(value.0)),
            Some((bone, name)) => {
                let grip = Grip::of_bone(grab.actor, &grab.model, *bone, name, now);
                self.hand.hold(&grab.model, grip, stage, &mut self.link);
            }
        }
    }
}
