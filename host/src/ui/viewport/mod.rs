//! The picture, and what is drawn over it.

mod gizmo;
mod grab;
mod lens;
mod mouse;
mod orbit;
mod overlay;
mod picking;
mod signs;

use std::time::Instant;

use egui::{Color32, Pos2, Rect, TextureId, Ui, pos2};
use troupe_render::Camera;

use self::grab::Grab;
pub use self::grab::parent_of;
use self::lens::Lens;
use self::mouse::{Drag, Effect};
use self::orbit::Orbit;
pub use self::overlay::is_goal;
use self::picking::Picking;
use super::Panels;
use crate::director::Snapshot;
use crate::stage::Stage;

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
    /// The user has closed the advice on what to do next.
    advised: bool,
    /// When the panels were last shown.
    panels_seen: Option<Instant>,
    aspect: f32,
    drag: Option<Drag>,
    picking: Picking,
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
            self.viewport.panels_seen = Some(Instant::now());
        } else if let Some(seen) = self.viewport.panels_seen {
            signs::way_back(ui, rect, seen);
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
        for (performer, placement) in overlay::subjects(chosen, stage) {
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
}
