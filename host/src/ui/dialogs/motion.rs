//! Which motion to export: the options of `troupe bake`, as a form.

use egui::{ComboBox, DragValue, Grid, Ui, vec2};
use troupe_document::ModelId;
use troupe_language::{msg, tr};
use troupe_protocol::printable;

use super::frame::{Verdict, buttons, heading};
use crate::show::Replica;
use crate::ui::action::Purpose;
use crate::ui::theme;

const FORMATS: [(&str, &str, &str); 4] = [
    (
        "vmd",
        "VMD",
        msg("For MikuMikuDance. Layers and corrections are merged."),
    ),
    ("vpd", "VPD", msg("The pose at the present frame.")),
    (
        "vrma",
        "VRMA",
        msg("For any VRM avatar: the body and the standard expressions."),
    ),
    (
        "glb",
        "glTF",
        msg("The skeleton and its animation, without the mesh."),
    ),
];

pub struct MotionForm {
    /// `None` for the camera and the light.
    model: Option<ModelId>,
    format: usize,
    physics: bool,
    only_loop: bool,
    tolerance: f64,
}

impl Default for MotionForm {
    fn default() -> Self {
        Self {
            model: None,
            format: 0,
            physics: false,
            only_loop: false,
            tolerance: 0.01,
        }
    }
}

impl MotionForm {
    /// It starts with the selected model if that is a character, and else with the first that is.
    pub fn begin(&mut self, selected: Option<ModelId>, show: &Replica) {
        let is_character = |id: &ModelId| {
            show.members
                .get(id)
                .is_some_and(|it| it.model.is_character())
        };
        self.model = selected
            .iter()
            .chain(show.document.models().ids())
            .copied()
            .find(is_character)
            .or(selected);
    }

    pub fn show(&mut self, ui: &mut Ui, show: &Replica) -> Verdict {
        heading(ui, tr("Export motion"), 400.0);
        let models = show.document.models();
        let name = |id: Option<ModelId>| {
            id.and_then(|id| models.get(id))
                .map_or(tr("Camera and light").into(), |it| printable(&it.name))
        };
        Grid::new("motion").spacing(vec2(20.0, 8.0)).show(ui, |ui| {
            ui.weak(tr("Of"));
            ComboBox::from_id_salt("whose")
                .width(240.0)
                .truncate()
                .selected_text(name(self.model))
                .show_ui(ui, |ui| {
                    for id in [None]
                        .into_iter()
                        .chain(models.ids().iter().copied().map(Some))
                    {
                        ui.selectable_value(&mut self.model, id, name(id));
                    }
                });
            ui.end_row();
            if show.playback.loop_range.is_some() {
                ui.weak(tr("Length"));
                ui.checkbox(&mut self.only_loop, tr("Only the loop"));
                ui.end_row();
            }
            if self.model.is_none() {
                return self.format = 0;
            }
            ui.weak(tr("Format"));
            ui.horizontal(|ui| {
                (0..)
                    .zip(FORMATS)
                    .for_each(|(at, it)| _ = ui.radio_value(&mut self.format, at, it.1))
            });
            ui.end_row();
            ui.weak(tr("Physics"));
            ui.checkbox(&mut self.physics, tr("Also key hair and cloth"));
            ui.end_row();
            ui.weak(tr("Tolerance"));
            let tolerance = DragValue::new(&mut self.tolerance)
                .range(0.0..=1.0)
                .speed(0.001)
                .suffix(tr(" units"));
            ui.add(tolerance)
                .on_hover_text(tr("How far a bone may stray where keys are left out"));
            ui.end_row();
        });
        theme::hint(ui, tr(FORMATS[self.format].2));
        buttons(ui, Some(tr("Export…")), |_| {})
    }

    pub fn purpose(&self, show: &Replica, frame: f64) -> Purpose {
        let (extension, model) = (
            FORMATS[self.format].0,
            self.model.and_then(|id| show.document.models().get(id)),
        );
        let mut options = vec![
            model.map_or("--camera".into(), |it| format!("--model={}", *it.name)),
            format!("--tolerance={}", self.tolerance),
        ];
        options.extend((self.physics && model.is_some()).then(|| "--physics".into()));
        options.extend(match show.playback.loop_range.filter(|_| self.only_loop) {
            _ if extension == "vpd" => Some(format!("--frames={}", frame.floor())),
            range => range.map(|[start, end]| format!("--frames={}..{end}", start.floor())),
        });
        Purpose::Bake(extension, options)
    }
}
