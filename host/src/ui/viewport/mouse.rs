//! What a click, a drag and the wheel do in the picture.

use egui::{Event, MouseWheelUnit, Order, PointerButton, Pos2, Ui};

use super::gizmo::Handle;
use super::grab::Grab;
use super::lens::Lens;
use super::{Pick, overlay};
use crate::director::Snapshot;
use crate::stage::{ActorId, Stage};
use crate::ui::{Panels, Part};

/// In points: how far a click may slip, and how near a joint it must be.
const SLIP: f32 = 3.0;
const JOINT_REACH: f32 = 8.0;
const POINTS_IN_A_NOTCH: f32 = 40.0;

struct Joint {
    actor: ActorId,
    bone: usize,
    is_goal: bool,
}

pub struct Drag {
    pub effect: Effect,
    from: Pos2,
    last: Pos2,
    /// It is no longer a click.
    has_moved: bool,
}

pub enum Effect {
    Turn,
    Pan,
    Pull(Box<Grab>, Handle),
}

impl Panels {
    pub(super) fn follow_mouse(
        &mut self,
        ui: &Ui,
        event: &Event,
        lens: Lens,
        snapshot: &Snapshot,
        stage: &mut Stage,
    ) {
        let is_free = |at: Pos2| {
            let layer = ui.ctx().layer_id_at(at);
            let covered = layer.is_some_and(|layer| layer.order != Order::Background);
            lens.rect.contains(at) && !covered && self.dialog.is_none()
        };
        match *event {
            Event::MouseWheel { unit, delta, .. }
                if ui.ctx().pointer_hover_pos().is_some_and(is_free) =>
            {
                self.viewport.orbit.zoom(match unit {
                    MouseWheelUnit::Point => delta.y / POINTS_IN_A_NOTCH,
                    _ => delta.y,
                });
            }
            Event::PointerButton {
                pos,
                button,
                pressed: true,
                modifiers,
            } if is_free(pos) => {
                let effect = match button == PointerButton::Primary && !modifiers.shift {
                    true => self
                        .pull_at(pos, lens, snapshot, stage)
                        .unwrap_or(Effect::Turn),
                    false => Effect::Pan,
                };
                self.viewport.drag = Some(Drag {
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
                let click = self.viewport.drag.take().filter(|drag| !drag.has_moved);
                if let Some(click) =
                    click.filter(|_| button == PointerButton::Primary && self.wishes.panels)
                {
                    self.click(click.from, lens, snapshot, stage);
                }
            }
            Event::PointerMoved(to) => {
                if let Some(mut drag) = self.viewport.drag.take() {
                    drag.has_moved |= to.distance(drag.from) > SLIP;
                    if drag.has_moved {
                        self.drag_to(&mut drag, to, lens, stage);
                    }
                    self.viewport.drag = Some(drag);
                }
            }
            _ => {}
        }
    }

    fn drag_to(&mut self, drag: &mut Drag, to: Pos2, lens: Lens, stage: &mut Stage) {
        let (moved, orbit) = (
            to - std::mem::replace(&mut drag.last, to),
            &mut self.viewport.orbit,
        );
        match &drag.effect {
            Effect::Turn => orbit.turn(glam::Vec2::new(moved.x, moved.y) / lens.rect.height()),
            Effect::Pan => orbit.pan(-lens.slide(lens.camera.target, moved)),
            Effect::Pull(grab, handle) => {
                if let Some(motion) = grab.gizmo.drag(*handle, to - drag.from) {
                    self.pull(grab, motion, stage);
                }
            }
        }
    }

    /// A handle, or else an IK target, which need not be selected first.
    fn pull_at(
        &mut self,
        at: Pos2,
        lens: Lens,
        snapshot: &Snapshot,
        stage: &Stage,
    ) -> Option<Effect> {
        if !self.wishes.panels {
            return None;
        }
        if let Some(grab) = self
            .chosen(snapshot)
            .and_then(|it| self.grab(it, stage, lens))
            && let Some(handle) = grab.gizmo.handle_at(at)
        {
            return Some(Effect::Pull(grab.into(), handle));
        }
        let goal = self
            .joint_at(at, lens, snapshot, stage)
            .filter(|joint| joint.is_goal)?;
        self.select_actor(snapshot, goal.actor, Part::Bone(goal.bone));
        let grab = self.grab(self.chosen(snapshot)?, stage, lens)?;
        Some(Effect::Pull(grab.into(), Handle::Centre))
    }

    fn joint_at(&self, at: Pos2, lens: Lens, snapshot: &Snapshot, stage: &Stage) -> Option<Joint> {
        let shown = overlay::subjects(self.chosen(snapshot), stage);
        let mut near = Vec::new();
        for (performer, placement) in shown.filter(|_| self.viewport.pick == Pick::Bones) {
            let joints = overlay::joints(&lens, performer, placement);
            for (bone, joint) in joints.into_iter().enumerate() {
                if let Some(distance) = joint
                    .map(|it| it.distance(at))
                    .filter(|it| *it < JOINT_REACH)
                {
                    let (actor, is_goal) =
                        (performer.id, overlay::is_goal(&performer.model.rig, bone));
                    near.push((
                        distance - 3.0 * f32::from(is_goal),
                        Joint {
                            actor,
                            bone,
                            is_goal,
                        },
                    ));
                }
            }
        }
        Some(near.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn click(&mut self, at: Pos2, lens: Lens, snapshot: &Snapshot, stage: &Stage) {
        // An IK target has no mesh, so joints come first.
        match self.joint_at(at, lens, snapshot, stage) {
            Some(joint) => self.select_actor(snapshot, joint.actor, Part::Bone(joint.bone)),
            None => self.viewport.picking.start(stage, lens.ray(at)),
        }
    }

    pub(super) fn take_hit(&mut self, snapshot: &Snapshot) {
        match self.viewport.picking.outcome() {
            None => {}
            Some(None) => self.selection = None,
            Some(Some((actor, hit))) => {
                let part = match self.viewport.pick {
                    Pick::Models => Part::Whole,
                    Pick::Materials => Part::Material(hit.material),
                    Pick::Bones => Part::Bone(hit.bone),
                };
                self.select_actor(snapshot, actor, part);
            }
        }
    }

    fn select_actor(&mut self, snapshot: &Snapshot, actor: ActorId, part: Part) {
        let mut models = snapshot.scene.models.iter().zip(&snapshot.members);
        let found = models.find(|(_, member)| member.as_ref().is_some_and(|it| it.actor == actor));
        if let Some((model, _)) = found {
            self.select(&model.name, part);
        }
    }
}
