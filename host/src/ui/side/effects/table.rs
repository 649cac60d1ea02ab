//! Which effect draws each model and material, with a tab for each offscreen target.

use std::path::Path;

use egui::{Align, Button, ComboBox, Layout, RichText, Ui, vec2};
use troupe_document::{Effect, ModelId};
use troupe_effects::Tab;
use troupe_language::{msg, tr, tr_format};
use troupe_protocol::effect::Choice;
use troupe_protocol::printable;

use crate::effects::material_key;
use crate::ui::action::{FileAction, Purpose};
use crate::ui::assignment::Cell;
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selection};
use crate::ui::side::widgets::{ROW, listed_models};
use crate::ui::text::file_name;
use crate::ui::theme;

const PLAIN: &str = msg("No effect");
const HIDDEN: &str = msg("Hidden");
const CHOICE_WIDTH: f32 = 140.0;

#[derive(Default)]
pub struct Table {
    /// `None` for the picture itself.
    target: Option<String>,
    /// The model whose materials are listed.
    unfolded: Option<ModelId>,
}

impl Table {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, search: &mut String) {
        let show = cx.show;
        theme::section(ui, tr("Assignments"));
        let tabs = Vec::from_iter(show.effects.iter().flat_map(|it| it.tabs()));
        self.pick_tab(ui, &tabs);
        let tab = tabs.iter().find(|it| it.target == self.target.as_deref());
        if let Some(tab) = tab {
            let owner = show
                .document
                .models()
                .iter()
                .find(|it| Some(it.0.number()) == tab.owner);
            owner.into_iter().for_each(|it| {
                theme::hint(
                    ui,
                    printable(&tr_format!("Of {}. {}", *it.1.name, tab.description)),
                )
            });
        }
        for id in listed_models(ui, search, show) {
            let default = match tab.and_then(|it| it.default_of(id.number())) {
                Some(Choice::File(path)) => file_name(Path::new(path)),
                Some(Choice::Hidden) => tr(HIDDEN).into(),
                Some(Choice::Plain) | None => tr(PLAIN).into(),
            };
            ui.push_id(id, |ui| self.model(ui, cx, id, &default));
        }
    }

    fn pick_tab(&mut self, ui: &mut Ui, tabs: &[Tab]) {
        self.target
            .take_if(|name| tabs.iter().all(|it| it.target != Some(name)));
        if tabs.len() > 1 {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
                for tab in tabs {
                    let label = RichText::new(printable(tab.target.unwrap_or(tr("Main")))).small();
                    if ui
                        .selectable_label(tab.target == self.target.as_deref(), label)
                        .clicked()
                    {
                        self.target = tab.target.map(Into::into);
                    }
                }
            });
        }
    }

    fn model(&mut self, ui: &mut Ui, cx: &mut Context, id: ModelId, default: &str) {
        let (show, target) = (cx.show, self.target.clone());
        let cell = |material| Cell {
            model: id,
            target: target.clone(),
            material,
        };
        let summary = show.members.get(&id).and_then(|it| it.summary.as_deref());
        let name = show
            .document
            .models()
            .get(id)
            .map(|it| printable(&it.name))
            .unwrap_or_default();
        let is_unfolded = self.unfolded == Some(id);
        row(
            ui,
            cx,
            (&cell(Vec::new()), default),
            (&name, Element::Whole),
            |ui| {
                let fold =
                    Button::new(if is_unfolded { "−" } else { "+" }).min_size(vec2(24.0, 0.0));
                let fold = ui.add_enabled(summary.is_some_and(|it| it.material_count() > 0), fold);
                if fold.on_hover_text(tr("Its materials")).clicked() {
                    self.unfolded = (!is_unfolded).then_some(id);
                }
            },
        );
        let Some(summary) = summary.filter(|_| is_unfolded) else {
            return;
        };
        for at in 0..summary.material_count() {
            let name = printable(&format!(
                "{at} {}",
                summary.materials.get(at).map_or("", String::as_str)
            ));
            let cell = cell(vec![material_key(summary, at), at.to_string()]);
            ui.push_id(at, |ui| {
                row(
                    ui,
                    cx,
                    (&cell, tr("As the model")),
                    (&name, Element::Material(at)),
                    |ui| ui.add_space(30.0),
                )
            });
        }
    }
}

fn row(
    ui: &mut Ui,
    cx: &mut Context,
    (cell, default): (&Cell, &str),
    (name, element): (&str, Element),
    lead: impl FnOnce(&mut Ui),
) {
    let size = vec2(ui.available_width(), ROW);
    // A scene may have thousands of rows.
    if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size)) {
        ui.allocate_space(size);
        return;
    }
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.allocate_ui_with_layout(
            vec2(CHOICE_WIDTH, ROW),
            Layout::left_to_right(Align::Center),
            |ui| choice(ui, cx, cell, default),
        );
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            lead(ui);
            let own = Selection::Model(cell.model, element);
            if ui
                .add(Button::selectable(*cx.selection == own, name).truncate())
                .clicked()
            {
                *cx.selection = own;
            }
        });
    });
}

fn choice(ui: &mut Ui, cx: &mut Context, cell: &Cell, default: &str) {
    let (document, given) = (&cx.show.document, cell.get(&cx.show.document));
    let label = |effect: &Effect| match effect {
        Effect::Plain => tr(PLAIN).into(),
        Effect::Hidden => tr(HIDDEN).into(),
        Effect::File(file) => file_name(&file.path),
    };
    let shown = given
        .as_ref()
        .map_or(RichText::new(default).color(theme::FAINT), |it| {
            RichText::new(label(it))
        });
    let list = ComboBox::from_id_salt("effect")
        .width(CHOICE_WIDTH)
        .height(320.0)
        .truncate();
    list.selected_text(shown).show_ui(ui, |ui| {
        if ui.button(tr("Choose a file…")).clicked() {
            cx.ask(FileAction::Browse(Purpose::Effect(cell.clone())));
        }
        // What another model or material has in this tab is the likeliest to be wanted again.
        let mut offered = vec![None, Some(Effect::Plain), Some(Effect::Hidden)];
        for assignments in document
            .models()
            .values()
            .map(|it| it.assignments(cell.target.as_deref()))
        {
            for effect in assignments.files().map(|it| Some(Effect::File(it.clone()))) {
                offered.extend((!offered.contains(&effect)).then_some(effect));
            }
        }
        for effect in offered {
            let text = effect
                .as_ref()
                .map_or(tr_format!("Default: {default}"), label);
            if ui.selectable_label(effect == given, text).clicked() {
                cx.link.edit(cell.set(document, effect));
            }
        }
    });
}
