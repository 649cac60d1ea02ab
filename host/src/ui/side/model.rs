//! The selected model: where it stands, what it dances, and what its maker says.

use egui::{ComboBox, Label, RichText, Slider, Ui};
use troupe_protocol::pack::Clip;
use troupe_protocol::printable;

use super::{field, page, slider_field, tabs};
use crate::request::Request;
use crate::scene::Model;
use crate::stage::Stage;
use crate::ui::dialogs::Purpose;
use crate::ui::errand::Errand;
use crate::ui::{Chosen, Panels, Part, leaflet, theme};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Page {
    #[default]
    Setup,
    Bones,
    Morphs,
    About,
}

impl Panels {
    pub(super) fn model(&mut self, ui: &mut Ui, chosen: Chosen, stage: &mut Stage) {
        let pages = [
            (Page::Setup, "Setup"),
            (Page::Bones, "Bones"),
            (Page::Morphs, "Morphs"),
            (Page::About, "Readme"),
        ];
        tabs(ui, &mut self.side.page, pages);
        let name = format!("{} {}", self.side.page as u8, *chosen.model.name);
        match (self.side.page, chosen.part) {
            (Page::Setup, Part::Material(index)) => {
                page(ui, &name, |ui| material(ui, chosen, index))
            }
            (Page::Setup, _) => page(ui, &name, |ui| self.setup(ui, chosen)),
            (Page::Bones, _) => self.bones(ui, chosen, stage),
            (Page::Morphs, _) => self.morphs(ui, chosen, stage),
            (Page::About, _) => page(ui, &name, |ui| self.about(ui, chosen)),
        }
    }

    fn setup(&mut self, ui: &mut Ui, chosen: Chosen) {
        let (model, member, name) = (
            chosen.model,
            chosen.member,
            Some(chosen.model.name.as_str()),
        );
        if chosen.status.pid.is_none() {
            theme::trouble(ui, &chosen.status.last_error);
        }
        theme::section(ui, "Motion");
        let motions = Vec::from_iter(model.motion.0.iter().chain(&model.playlist.0));
        if self.file_row(ui, &motions, Purpose::Motion) {
            let (name, motions) = (model.name.to_string(), Vec::new());
            self.link.send(Request::Motion { name, motions });
        }
        if let Some(member) = member.filter(|it| !it.model.own_clips.clips.is_empty()) {
            field(ui, "Own clip", |ui| {
                self.clips(ui, model, &member.model.own_clips.clips)
            });
        }
        ui.horizontal(|ui| {
            let of_scene = self
                .snapshot
                .as_ref()
                .and_then(|it| it.scene.physics.enabled);
            for (key, label, on) in [
                (
                    "physics.enabled",
                    "Hair and cloth",
                    model.physics.enabled.or(of_scene),
                ),
                ("ik", "IK", model.ik),
            ] {
                let mut on = on.unwrap_or(true);
                if ui.checkbox(&mut on, label).changed() {
                    self.link.change(name, key, on);
                }
            }
        });
        self.place(ui, name, "", [model.position, model.rotation]);
        let mut scale = model.scale.map_or(1.0, |scale| scale.0);
        let slider = Slider::new(&mut scale, 0.1..=10.0)
            .logarithmic(true)
            .max_decimals(2);
        if slider_field(ui, "Scale", slider) {
            self.link.change(name, "scale", scale);
        }
        ui.add_space(10.0);
        ui.horizontal(|ui| {
            self.remove_button(ui);
            if !model.bones.is_empty() && ui.button("Let go of all bones").clicked() {
                self.link.clear(name, "bones");
            }
        });
    }

    fn clips(&mut self, ui: &mut Ui, model: &Model, clips: &[Clip]) {
        let (name, playing) = (Some(model.name.as_str()), model.clip.as_ref());
        let shown = playing.map_or("None".into(), |title| printable(title));
        let list = ComboBox::from_id_salt("clip").width(ui.available_width());
        list.truncate().selected_text(shown).show_ui(ui, |ui| {
            if ui.selectable_label(playing.is_none(), "None").clicked() {
                self.link.clear(name, "clip");
            }
            for title in clips.iter().map(Clip::title) {
                let selected = playing.is_some_and(|playing| **playing == title);
                if ui.selectable_label(selected, printable(title)).clicked() {
                    self.link.change(name, "clip", title);
                }
            }
        });
    }

    fn about(&mut self, ui: &mut Ui, chosen: Chosen) {
        let Some(summary) = chosen.member.and_then(|member| member.summary.as_ref()) else {
            return theme::hint(ui, "This model has not loaded.");
        };
        let text = |ui: &mut Ui, title: &str, text: &str| {
            theme::section(ui, &printable(title));
            let lines = text
                .trim()
                .lines()
                .map(|line| printable(&line.replace('\t', "    ")));
            let text = RichText::new(Vec::from_iter(lines).join("\n")).size(12.5);
            ui.add(Label::new(text).selectable(true));
        };
        let title = Some(summary.name.as_str()).filter(|name| !name.is_empty());
        text(ui, title.unwrap_or("Comment"), &summary.comment);
        let file = &chosen.model.file;
        self.side.leaflet.take_if(|(path, ..)| *path != file.path);
        if !file.built_in {
            let (_, errand, leaflet) = self.side.leaflet.get_or_insert_with(|| {
                let path = file.path.clone();
                (
                    path.clone(),
                    Errand::start(move || leaflet::read(&path)),
                    None,
                )
            });
            *leaflet = errand.outcome().or(leaflet.take());
            match leaflet.as_ref().map(|leaflet| &leaflet.readmes[..]) {
                None => _ = ui.spinner(),
                Some([]) => theme::hint(
                    ui,
                    "No readme came with it. Its terms of use may be on the page that you got it from.",
                ),
                Some(readmes) => readmes
                    .iter()
                    .for_each(|(name, readme)| text(ui, name, readme)),
            }
        }
        if !summary.warnings.is_empty() {
            text(ui, "Repaired while loading", &summary.warnings.join("\n"));
        }
        let counts = summary
            .counts
            .iter()
            .map(|(what, count)| format!("{count} {what}"));
        text(
            ui,
            "Contents",
            &Vec::from_iter(counts).join(", ").replace('_', " "),
        );
    }
}

fn material(ui: &mut Ui, chosen: Chosen, index: usize) {
    let mesh = chosen.member.and_then(|member| member.model.mesh.as_ref());
    let Some((mesh, material)) = mesh.and_then(|mesh| Some((mesh, mesh.materials.get(index)?)))
    else {
        return;
    };
    theme::section(
        ui,
        &format!("Material {} of {}", index + 1, mesh.materials.len()),
    );
    let summary = chosen.member.and_then(|member| member.summary.as_ref());
    if let Some(name) = summary.and_then(|summary| summary.materials.get(index)) {
        field(ui, "Name", |ui| ui.label(printable(name)));
    }
    let [red, green, blue, alpha] = material.values.diffuse.map(|value| (value * 255.0) as u8);
    field(ui, "Colour", |ui| {
        theme::dot(ui, egui::Color32::from_rgb(red, green, blue))
    });
    field(ui, "Opacity", |ui| {
        ui.label(format!("{:.0}%", f32::from(alpha) / 2.55))
    });
    field(ui, "Triangles", |ui| {
        ui.label((material.indices.len / 3).to_string())
    });
    let textured = material.texture != troupe_protocol::pack::NONE;
    field(ui, "Texture", |ui| {
        ui.label(if textured { "Yes" } else { "None" })
    });
}
