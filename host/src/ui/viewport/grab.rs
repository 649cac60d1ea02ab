//! What a drag of the gizmo does to the model or the bone that it stands on.

use glam::{Mat4, Quat, Vec3};
use troupe_document::{BoneOffset, Edit, ModelKey, degrees_of, rotation_of};

use super::gizmo::{Gizmo, Motion};
use super::projection::Projection;
use crate::cues::transform;
use crate::frame::PosedModel;
use crate::ui::action::Pick;
use crate::ui::context::Context;
use crate::ui::link::vector;
use crate::ui::posing::Held;
use crate::ui::selection::{Element, Selection};

/// The selection as it stood when a drag began.
pub struct Grab {
    pub gizmo: Gizmo,
    selection: Selection,
    /// The model's place, or the bone's offset.
    start: BoneOffset,
    /// From the stage to the axes in which `start` is given.
    to_own: Mat4,
}

/// The axes of a bone's offset, in model space.
pub fn parent_of(posed: &PosedModel, bone: usize) -> Mat4 {
    let bones = &posed.model.rig.bones;
    let parent = Some(bones[bone].parent as usize).filter(|&parent| parent < bones.len());
    parent.map_or(Mat4::IDENTITY, |parent| posed.bone(parent))
}

impl Grab {
    /// `None` if what is selected has no handles.
    pub fn of_selection(cx: &Context, pick: Pick, projection: Projection) -> Option<Self> {
        let selected = cx.selected()?;
        let (model, instance) = (&*selected.at(cx.frame()), selected.member?.instance);
        let (posed, placement) = cx.world.drawn().find(|(found, _)| found.id == instance)?;
        let rig = &posed.model.rig;
        let (start, axes, own) = match selected.element {
            Element::Material(_) => return None,
            // A model's handles would lie over the IK targets of its feet.
            Element::Whole if pick == Pick::Bones => return None,
            Element::Whole => {
                let (position, rotation) = (model.position, model.rotation);
                let axes = placement * transform(model, rig).inverse();
                (BoneOffset { position, rotation }, axes, Mat4::IDENTITY)
            }
            Element::Bone(bone) => {
                let start = cx.posing.bone(selected, rig.name(rig.bones[bone].name));
                (start, placement * parent_of(posed, bone), posed.bone(bone))
            }
        };
        let gizmo = Gizmo {
            projection,
            origin: (placement * own).w_axis.truncate(),
            upright: selected.element == Element::Whole,
        };
        Some(Self {
            gizmo,
            selection: *cx.selection,
            start,
            to_own: Some(axes.inverse()).filter(Mat4::is_finite)?,
        })
    }

    pub fn pull(&self, motion: Motion, cx: &mut Context) {
        let (mut now, to_own) = (self.start, self.to_own);
        let key = match motion {
            Motion::Move(shift) => {
                now.position.0 += to_own.transform_vector3(shift);
                ModelKey::Position(vector(now.position.0))
            }
            Motion::Turn(axis, angle) => {
                // A mirror turns things the other way.
                let axis = to_own.transform_vector3(axis) * to_own.determinant().signum();
                let turn = Quat::from_axis_angle(axis.normalize_or(Vec3::Y), angle);
                now.rotation.0 = degrees_of(turn * rotation_of(now.rotation.0));
                ModelKey::Rotation(vector(now.rotation.0))
            }
        };
        match self.selection.model(cx.show).map(|it| (it, it.element)) {
            Some((selected, Element::Bone(bone))) => cx.hold(Held::bone(selected, bone, now)),
            Some((selected, _)) if self.gizmo.upright => {
                _ = cx.link.adjust(Edit::Model(selected.id, key))
            }
            _ => {}
        }
    }
}
