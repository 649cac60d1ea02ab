//! What surrounds the cast: music, camera, background, light and wind.

use egui::{Slider, SliderClamping, Ui};
use glam::Vec3;

use super::{field, slider_field, vector_field};
use crate::director::Snapshot;
use crate::stage::Stage;
use crate::ui::dialogs::Purpose;
use crate::ui::link::vector;
use crate::ui::{Panels, theme};

impl Panels {
    pub(super) fn setting(&mut self, ui: &mut Ui, snapshot: &Snapshot, stage: &Stage) {
        let scene = &snapshot.scene;
        theme::section(ui, "Music");
        let music = Vec::from_iter(scene.audio.as_ref().map(|audio| &audio.file));
        if self.file_row(ui, &music, Purpose::Music) {
            self.link.clear(None, "audio");
        }
        if let Some(music) = &snapshot.status.music {
            theme::trouble(ui, &music.silent);
        }
        if let Some(audio) = &scene.audio {
            let (mut percent, mut offset) = (audio.volume.0 * 100.0, audio.offset.0);
            let volume = Slider::new(&mut percent, 0.0..=200.0)
                .max_decimals(0)
                .suffix("%");
            if slider_field(ui, "Volume", volume) {
                self.link.change(None, "audio.volume", percent / 100.0);
            }
            let delay = Slider::new(&mut offset, -5.0..=5.0)
                .fixed_decimals(2)
                .suffix(" s");
            let delay = field(ui, "Offset", |ui| {
                ui.add(delay.clamping(SliderClamping::Never))
            });
            if delay
                .on_hover_text("How long after the dance the music starts")
                .changed()
            {
                self.link.change(None, "audio.offset", offset);
            }
        }

        theme::section(ui, "Camera motion");
        if self.file_row(ui, &Vec::from_iter(&scene.camera.motion), Purpose::Motion) {
            self.link.clear(None, "camera.motion");
        }
        if (scene.camera.target.is_some() || scene.camera.distance.is_some())
            && scene.camera.motion.is_none()
            && ui.button("Frame the cast automatically").clicked()
        {
            self.link.clear(None, "camera");
        }

        theme::section(ui, "Background");
        if self.file_row(
            ui,
            &Vec::from_iter(&scene.background.picture),
            Purpose::Picture,
        ) {
            self.link.clear(None, "background.picture");
        }
        self.colour(
            ui,
            "background.colour",
            stage.set.colour.unwrap_or(Vec3::ONE),
        );

        theme::section(ui, "Light");
        let light = stage.set.light(stage.motion_frame());
        self.colour(ui, "light.colour", light.colour);
        if let Some(direction) = vector_field(ui, "Direction", light.direction, 0.01) {
            self.link.change(None, "light.direction", vector(direction));
        }
        field(ui, "Shadows", |ui| {
            for (key, label, on) in [
                ("light.self_shadow", "On models", scene.light.self_shadow),
                (
                    "light.ground_shadow",
                    "On ground",
                    scene.light.ground_shadow,
                ),
            ] {
                let mut on = on.unwrap_or(true);
                if ui.checkbox(&mut on, label).changed() {
                    self.link.change(None, key, on);
                }
            }
        });

        theme::section(ui, "Show");
        if let Some(wind) = vector_field(ui, "Wind", scene.physics.wind.unwrap_or_default().0, 0.5)
        {
            self.link.change(None, "physics.wind", vector(wind));
        }
        let mut looping = scene.looping;
        if ui.checkbox(&mut looping, "Start over at the end").changed() {
            self.link.change(None, "loop", looping);
        }
    }

    fn colour(&mut self, ui: &mut Ui, key: &str, colour: Vec3) {
        let mut bytes = colour.to_array().map(|value| (value * 255.0).round() as u8);
        if field(ui, "Colour", |ui| ui.color_edit_button_srgb(&mut bytes)).changed() {
            let [red, green, blue] = bytes;
            self.link
                .change(None, key, format!("#{red:02x}{green:02x}{blue:02x}"));
        }
    }
}
