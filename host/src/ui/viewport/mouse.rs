//! What a click, a drag and the wheel do in the picture.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use super::gizmo::Handle;
use super::grab::Grab;
use super::overlay;
use super::picking::Picking;
use super::projection::Projection;
use super::settings::ViewSettings;
use crate::frame::InstanceId;
use crate::ui::action::Pick;
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selection};

/// In points: how far a click may slip, and how near a joint it must be.
const SLIP: f32 = 3.0;
const JOINT_REACH: f32 = 8.0;
const POINTS_IN_A_NOTCH: f32 = 40.0;

struct Joint {
    instance: InstanceId,
    bone: usize,
    is_goal: bool,
}

struct Drag {
    effect: Effect,
    from: Pos2,
    last: Pos2,
    /// It is no longer a click.
    has_moved: bool,
}

enum Effect {
    Turn,
    Pan,
    Pull(Box<Grab>, Handle),
}

/// The picture as the mouse finds it.
pub struct Surface<'a> {
    pub projection: Projection,
    /// Whether nothing covers the picture at a point.
    pub is_free: &'a dyn Fn(Pos2) -> bool,
    pub pointer: Option<Pos2>,
    /// Without panels the mouse only moves the view.
    pub has_panels: bool,
}

#[derive(Default)]
pub struct Mouse {
    drag: Option<Drag>,
    picking: Picking,
}

impl Mouse {
    /// `None` while nothing is dragged, and `Some(None)` while the view is.
    pub fn held_handle(&self) -> Option<Option<Handle>> {
        self.drag.as_ref().map(|drag| match drag.effect {
            Effect::Pull(_, handle) => Some(handle),
            _ => None,
        })
    }

    pub fn follow(
        &mut self,
        event: &Event,
        surface: &Surface,
        view: &mut ViewSettings,
        cx: &mut Context,
    ) {
        let projection = surface.projection;
        match *event {
            Event::MouseWheel { unit, delta, .. }
                if surface.pointer.is_some_and(surface.is_free) =>
            {
                view.orbit.zoom(match unit {
                    MouseWheelUnit::Point => delta.y / POINTS_IN_A_NOTCH,
                    _ => delta.y,
                });
            }
            Event::PointerButton {
                pos,
                button,
                pressed: true,
                modifiers,
            } if (surface.is_free)(pos) => {
                let effect = match button == PointerButton::Primary && !modifiers.shift {
                    true if surface.has_panels => {
                        pull_at(pos, projection, view.pick, cx).unwrap_or(Effect::Turn)
                    }
                    true => Effect::Turn,
                    false => Effect::Pan,
                };
                self.drag = Some(Drag {
                    effect,
                    from: pos,
                    last: pos,
                    has_moved: false,
                });
            }
            Event::PointerButton {
                pressed: false,
                button,
                ..
            } => {
                let selects = button == PointerButton::Primary && surface.has_panels;
                if let Some(click) = self.drag.take().filter(|drag| selects && !drag.has_moved) {
                    // An IK target has no mesh, so joints come first.
                    match joint_at(click.from, projection, view.pick, cx) {
                        Some(joint) => select(joint.instance, Element::Bone(joint.bone), cx),
                        None => self.picking.start(cx.world, projection.ray(click.from)),
                    }
                }
            }
            Event::PointerMoved(to) => {
                if let Some(drag) = &mut self.drag {
                    drag.go_to(to, projection, view, cx);
                }
            }
            _ => {}
        }
    }

    /// Selects what the last click hit, once that is known.
    pub fn take_hit(&mut self, pick: Pick, cx: &mut Context) {
        match self.picking.outcome() {
            None => {}
            Some(None) => *cx.selection = Selection::Nothing,
            Some(Some((instance, hit))) => {
                let element = match pick {
                    Pick::Models => Element::Whole,
                    Pick::Materials => Element::Material(hit.material),
                    Pick::Bones => Element::Bone(hit.bone),
                };
                select(instance, element, cx);
            }
        }
    }
}

impl Drag {
    fn go_to(
        &mut self,
        to: Pos2,
        projection: Projection,
        view: &mut ViewSettings,
        cx: &mut Context,
    ) {
        self.has_moved |= to.distance(self.from) > SLIP;
        if !self.has_moved {
            return;
        }
        let moved = to - std::mem::replace(&mut self.last, to);
        match &self.effect {
            Effect::Turn => {
                (view.orbit).turn(glam::Vec2::new(moved.x, moved.y) / projection.rect.height())
            }
            Effect::Pan => view
                .orbit
                .pan(-projection.slide(projection.camera.target, moved)),
            Effect::Pull(grab, handle) => {
                if let Some(motion) = grab.gizmo.drag(*handle, to - self.from) {
                    grab.pull(motion, cx);
                }
            }
        }
    }
}

/// A handle, or else an IK target, which need not be selected first.
fn pull_at(at: Pos2, projection: Projection, pick: Pick, cx: &mut Context) -> Option<Effect> {
    if let Some(grab) = Grab::of_selection(cx, pick, projection)
        && let Some(handle) = grab.gizmo.handle_at(at)
    {
        return Some(Effect::Pull(grab.into(), handle));
    }
    let goal = joint_at(at, projection, pick, cx).filter(|joint| joint.is_goal)?;
    select(goal.instance, Element::Bone(goal.bone), cx);
    Some(Effect::Pull(
        Grab::of_selection(cx, pick, projection)?.into(),
        Handle::Centre,
    ))
}

fn joint_at(at: Pos2, projection: Projection, pick: Pick, cx: &Context) -> Option<Joint> {
    let mut near = Vec::new();
    for (posed, placement) in
        overlay::subjects(cx.selected(), cx.world).filter(|_| pick == Pick::Bones)
    {
        for (bone, joint) in overlay::joints(&projection, posed, placement)
            .into_iter()
            .enumerate()
        {
            if let Some(distance) = joint
                .map(|it| it.distance(at))
                .filter(|it| *it < JOINT_REACH)
            {
                let (instance, is_goal) = (posed.id, overlay::is_goal(&posed.model.rig, bone));
                near.push((
                    distance - 3.0 * f32::from(is_goal),
                    Joint {
                        instance,
                        bone,
                        is_goal,
                    },
                ));
            }
        }
    }
    Some(near.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

fn select(instance: InstanceId, element: Element, cx: &mut Context) {
    let mut members = cx.show.members.iter();
    if let Some((&id, _)) = members.find(|(_, member)| member.instance == instance) {
        *cx.selection = Selection::Model(id, element);
    }
}
