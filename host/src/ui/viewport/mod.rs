//! The picture, and what is drawn over it.

mod gizmo;
mod grab;
mod mouse;
mod orbit;
mod overlay;
mod picking;
mod projection;
mod settings;
mod signs;

use egui::emath::GuiRounding;
use egui::{Color32, Order, Pos2, Rect, TextureId, Ui, pos2, vec2};
use troupe_document::{Edit, GlobalKey};
use troupe_language::tr_format;
use troupe_render::Camera;

use self::grab::Grab;
pub use self::grab::parent_of;
use self::mouse::{Mouse, Surface};
pub use self::overlay::is_goal;
use self::projection::Projection;
pub use self::settings::ViewSettings;
use self::signs::Signs;
use super::action::{Pick, ViewAction};
use super::context::Context;
use super::link::fixed_camera;
use super::scene_keys::key_camera;
use super::selection::{Element, Selection};
use super::text::file_name;
use super::theme;
use crate::frame::World;

#[derive(Default)]
pub struct Viewport {
    pub settings: ViewSettings,
    aspect: f32,
    mouse: Mouse,
    signs: Signs,
}

impl Viewport {
    fn camera(&self, world: &World) -> Camera {
        let camera = world.camera(self.aspect.max(0.01));
        self.settings.orbit.apply(camera)
    }

    pub fn carry_out(&mut self, action: ViewAction, cx: &mut Context) {
        match action {
            ViewAction::Reset => self.settings.orbit.reset(),
            ViewAction::UseAsCamera => {
                use_as_camera(self.camera(cx.world), cx);
                self.settings.orbit.reset();
            }
            ViewAction::KeyCamera | ViewAction::CutCamera => {
                let old = (action == ViewAction::CutCamera)
                    .then(|| cx.world.camera(self.aspect.max(0.01)));
                key_camera(self.camera(cx.world), old, cx);
                self.settings.orbit.reset();
            }
            ViewAction::Pick(pick) => {
                self.settings.pick = pick;
                if let (Pick::Models, Selection::Model(_, element)) = (pick, &mut cx.selection) {
                    *element = Element::Whole;
                }
            }
        }
    }

    /// Where the picture goes: all of `ui`, or the largest part that has the export's shape.
    pub fn frame(&self, ui: &Ui, export_aspect: f32, has_panels: bool) -> Rect {
        let whole = ui.max_rect();
        if !(self.settings.export_frame && has_panels) {
            return whole;
        }
        ui.painter().rect_filled(whole, 0, theme::WELL);
        let height = whole.height().min(whole.width() / export_aspect);
        let frame = Rect::from_center_size(whole.center(), height * vec2(export_aspect, 1.0));
        frame.round_to_pixels(ui.pixels_per_point())
    }

    pub fn show(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        (picture, rect): (TextureId, Rect),
        has_panels: bool,
        has_dialog: bool,
    ) {
        if !rect.is_positive() {
            return;
        }
        self.aspect = rect.aspect_ratio();
        self.mouse.take_hit(self.settings.pick, cx);
        let is_free = |at: Pos2| {
            let covered =
                (ui.ctx().layer_id_at(at)).is_some_and(|it| it.order != Order::Background);
            rect.contains(at) && !covered && !has_dialog
        };
        for event in ui.input(|input| input.events.clone()) {
            let surface = Surface {
                projection: Projection::new(self.camera(cx.world), rect),
                is_free: &is_free,
                pointer: ui.ctx().pointer_hover_pos(),
                has_panels,
            };
            self.mouse.follow(&event, &surface, &mut self.settings, cx);
        }
        let (painter, whole) = (
            ui.painter_at(rect),
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
        );
        painter.image(picture, rect, whole, Color32::WHITE);
        if has_panels {
            self.paint_over(&painter, Projection::new(self.camera(cx.world), rect), cx);
        }
    }

    pub fn show_signs(&mut self, ui: &Ui, cx: &mut Context, has_panels: bool, is_quiet: bool) {
        match has_panels {
            _ if !ui.max_rect().is_positive() => {}
            true => self.signs.show(ui, cx, &self.settings, is_quiet),
            false => self.signs.show_without_panels(ui),
        }
    }

    fn paint_over(&self, painter: &egui::Painter, projection: Projection, cx: &Context) {
        let view = &self.settings;
        for (posed, placement) in overlay::subjects(cx.selected(), cx.world) {
            if view.bodies {
                overlay::bodies(painter, &projection, posed, placement);
            }
            if view.bones || view.pick == Pick::Bones {
                overlay::bones(painter, &projection, posed, placement);
            }
        }
        if let Some(Grab { gizmo, .. }) = Grab::of_selection(cx, view.pick, projection) {
            let hovered = || gizmo.handle_at(painter.ctx().pointer_hover_pos()?);
            gizmo.paint(painter, self.mouse.held_handle().unwrap_or_else(hovered));
        }
    }
}

/// A camera motion would win over the view, so it is taken off. Its light keys go on as the light's.
fn use_as_camera(camera: Camera, cx: &mut Context) {
    let (globals, motion) = (
        cx.show.document.globals(),
        &cx.world.environment.camera_motion,
    );
    let fixed = fixed_camera(camera);
    let mut keys = vec![
        GlobalKey::CameraTarget(fixed.target),
        GlobalKey::CameraAngles(fixed.angles),
        GlobalKey::CameraDistance(fixed.distance),
        GlobalKey::CameraFov(fixed.fov),
        GlobalKey::CameraOrthographic(fixed.orthographic),
    ];
    if let (Some(file), Some(motion)) = (&globals.camera.motion, motion)
        && !motion.clip.camera_keys.is_empty()
    {
        keys.push(GlobalKey::CameraMotion(None));
        if motion.has_light_keys() && globals.light.motion.is_none() {
            keys.push(GlobalKey::LightMotion(Some(file.clone())));
        }
        let name = file_name(&file.path);
        (cx.notices).news(tr_format!(
            "Your view has replaced the camera motion {name}. Undo brings it back."
        ));
    }
    cx.link.edit(Edit::from_iter(keys));
}
