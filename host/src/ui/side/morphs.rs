//! The selected model's morphs.

use egui::{Label, RichText, ScrollArea, Slider, SliderClamping, Ui, vec2};
use troupe_protocol::{PoseShape, printable};

use troupe_document::{Edit, ModelKey};
use troupe_language::{msg, tr};

use super::widgets::search_field;
use crate::ui::context::Context;
use crate::ui::posing::Held;
use crate::ui::selection::Selected;
use crate::ui::{labels, theme};

/// MMD's four panels, by their numbers in a model.
const PANELS: [(u8, &str); 4] = [
    (2, msg("Eyes")),
    (3, msg("Mouth")),
    (1, msg("Brows")),
    (4, msg("Other")),
];

enum Line<'a> {
    Title(&'a str),
    Morph(usize, [&'a str; 3]),
}

pub fn show(ui: &mut Ui, cx: &mut Context, selected: Selected, search: &mut String) {
    let Some(member) = selected.member.filter(|it| !it.model.rig.morphs.is_empty()) else {
        return theme::hint(ui, tr("This model has no morphs."));
    };
    let matches = search_field(ui, search, tr("Find a morph"));
    let names = Vec::from_iter(
        labels::morphs(member)
            .into_iter()
            .enumerate()
            .filter(|it| matches(&it.1.join(" "))),
    );
    let panel_of = |morph: usize| {
        labels::of(member)
            .panels
            .get(morph)
            .copied()
            .filter(|it| (1..4).contains(it))
            .unwrap_or(4)
    };
    let mut found = Vec::new();
    for (panel, title) in PANELS {
        let mut own = names.iter().filter(|it| panel_of(it.0) == panel).peekable();
        found.extend(
            own.peek()
                .filter(|_| !labels::of(member).panels.is_empty())
                .map(|_| Line::Title(tr(title))),
        );
        found.extend(own.map(|&(index, names)| Line::Morph(index, names)));
    }
    let area = ScrollArea::vertical()
        .id_salt(("morphs", selected.id))
        .auto_shrink(false);
    area.show_rows(ui, 24.0, found.len(), |ui, rows| {
        for line in &found[rows] {
            let (index, names @ [name, ..]) = match *line {
                Line::Morph(index, names) => (index, names),
                Line::Title(title) => {
                    ui.horizontal(|ui| ui.colored_label(theme::ACCENT, title));
                    continue;
                }
            };
            let posed = cx.world.posed(member.instance);
            let playing = posed.map(|it| it.poses().1.channels()[PoseShape::FIRST_MORPH + index]);
            let held = cx.posing.morph(selected, name);
            let mut weight = held.or(playing).unwrap_or_default();
            let (changed, freed) = ui
                .push_id(index, |ui| {
                    morph_row(ui, names, &mut weight, held.is_some())
                })
                .inner;
            if changed {
                cx.hold(Held::morph(selected, index, weight));
            } else if freed {
                cx.link
                    .edit(Edit::Model(selected.id, ModelKey::Morph(name.into(), None)));
            }
        }
    });
}

/// Returns whether the slider moved, and whether the morph is to go back to the motion.
fn morph_row(ui: &mut Ui, names: [&str; 3], weight: &mut f32, held: bool) -> (bool, bool) {
    let row = ui.horizontal(|ui| {
        let name = RichText::new(printable(&format!(
            "{}  {}",
            names[0],
            labels::gloss(names)
        )))
        .color(if held { theme::ACCENT } else { theme::TEXT });
        ui.allocate_ui_with_layout(vec2(104.0, 24.0), *ui.layout(), |ui| {
            ui.set_width(104.0);
            ui.add(Label::new(name).truncate());
        });
        ui.spacing_mut().slider_width = (ui.available_width() - 42.0).max(20.0);
        let slider = Slider::new(weight, 0.0..=1.0).show_value(false);
        let changed = ui.add(slider.clamping(SliderClamping::Edits)).changed();
        let free = |ui: &mut Ui| {
            ui.button("×")
                .on_hover_text(tr("Give it back to the motion"))
        };
        (changed, held && free(ui).clicked())
    });
    row.inner
}
