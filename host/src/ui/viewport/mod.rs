//! The picture, and what the mouse does in it.

mod gizmo;
mod grab;
mod lens;
mod orbit;
mod overlay;
mod picking;
mod signs;

use egui::{Color32, Event, MouseWheelUnit, Order, PointerButton, Pos2, Rect, TextureId, Ui, pos2};
use troupe_render::Camera;

use self::gizmo::Handle;
use self::grab::Grab;
use self::lens::Lens;
use self::orbit::Orbit;
use self::picking::Picking;
use super::{Panels, Part};
use crate::director::Snapshot;
use crate::stage::{ActorId, Stage};

/// In points: how far a click may slip, and how near a joint it must be.
const SLIP: f32 = 3.0;
const JOINT_REACH: f32 = 8.0;
const POINTS_IN_A_NOTCH: f32 = 40.0;

/// What a click selects.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pick {
    #[default]
    Models,
    Materials,
    Bones,
}

#[derive(Default)]
pub struct Viewport {
    pub orbit: Orbit,
    pub pick: Pick,
    pub bones: bool,
    pub bodies: bool,
    aspect: f32,
    drag: Option<Drag>,
    picking: Picking,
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

impl Viewport {
    pub fn camera(&self, stage: &Stage) -> Camera {
        let aspect = self.aspect.max(0.01);
        self.orbit
            .apply(stage.set.camera(stage.motion_frame(), aspect))
    }
}

impl Panels {
    pub(super) fn picture(
        &mut self,
        ui: &Ui,
        snapshot: &Snapshot,
        stage: &mut Stage,
        picture: Option<TextureId>,
    ) {
        let rect = ui.max_rect();
        if !rect.is_positive() {
            return;
        }
        self.viewport.aspect = rect.aspect_ratio();
        self.take_hit(snapshot);
        // One by one, because a slow frame may hold a whole drag.
        for event in ui.input(|input| input.events.clone()) {
            let lens = Lens::new(self.viewport.camera(stage), rect);
            self.follow_mouse(ui, &event, lens, snapshot, stage);
        }
        let painter = ui.painter_at(rect);
        if let Some(picture) = picture {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(picture, rect, whole, Color32::WHITE);
        }
        if self.wishes.panels {
            let lens = Lens::new(self.viewport.camera(stage), rect);
            self.paint_over(ui, &painter, lens, snapshot, stage);
            self.signs(ui, rect, snapshot);
        }
    }

    fn paint_over(
        &self,
        ui: &Ui,
        painter: &egui::Painter,
        lens: Lens,
        snapshot: &Snapshot,
        stage: &Stage,
    ) {
        let (view, chosen) = (&self.viewport, self.chosen(snapshot));
        let actor = chosen.and_then(|chosen| Some(chosen.member?.actor));
        let shown = stage
            .drawn()
            .filter(|(it, _)| actor.is_none_or(|actor| actor == it.id));
        // More than a few are a tangle, and would cost the frame.
        for (performer, placement) in shown.take(8) {
            if view.bodies {
                overlay::bodies(painter, &lens, performer, placement);
            }
            if view.bones || view.pick == Pick::Bones {
                overlay::bones(painter, &lens, performer, placement);
            }
        }
        if let Some(Grab { gizmo, .. }) = chosen.and_then(|it| self.grab(it, stage, lens)) {
            let lit = match view.drag.as_ref().map(|drag| &drag.effect) {
                Some(Effect::Pull(_, handle)) => Some(*handle),
                Some(_) => None,
                None => ui
                    .ctx()
                    .pointer_hover_pos()
                    .and_then(|at| gizmo.handle_at(at)),
            };
            gizmo.paint(painter, lit);
        }
    }

    fn follow_mouse(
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
                let chosen = self.chosen(snapshot).filter(|_| self.wishes.panels);
                let grab = chosen.and_then(|chosen| self.grab(chosen, stage, lens));
                let effect = match grab.and_then(|grab| Some((grab.gizmo.handle_at(pos)?, grab))) {
                    _ if button != PointerButton::Primary || modifiers.shift => Effect::Pan,
                    Some((handle, grab)) => Effect::Pull(grab.into(), handle),
                    None => Effect::Turn,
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

    fn click(&mut self, at: Pos2, lens: Lens, snapshot: &Snapshot, stage: &Stage) {
        // An IK target has no mesh, so joints come first.
        let mut near = Vec::new();
        for (performer, placement) in stage.drawn().filter(|_| self.viewport.pick == Pick::Bones) {
            let goals = &performer.model.rig.iks;
            for (bone, joint) in overlay::joints(&lens, performer, placement)
                .into_iter()
                .enumerate()
            {
                let Some(distance) = joint
                    .map(|it| it.distance(at))
                    .filter(|it| *it < JOINT_REACH)
                else {
                    continue;
                };
                let is_goal = goals.iter().any(|ik| ik.bone as usize == bone);
                near.push((distance - 3.0 * f32::from(is_goal), performer.id, bone));
            }
        }
        match near.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, actor, bone)) => self.select_actor(snapshot, actor, Part::Bone(bone)),
            None => self.viewport.picking.start(stage, lens.ray(at)),
        }
    }

    fn take_hit(&mut self, snapshot: &Snapshot) {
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
