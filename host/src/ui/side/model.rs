//! The pages of the selected model.

use egui::Ui;
use troupe_language::tr;

use super::plugin::PluginFields;
use super::readme::ReadmePage;
use super::widgets::{page, tabs};
use super::{bones, morphs, setup};
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selected};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
enum Page {
    #[default]
    Setup,
    Bones,
    Morphs,
    Readme,
}

#[derive(Default)]
pub struct ModelPages {
    page: Page,
    bone_search: String,
    morph_search: String,
    readme: ReadmePage,
    plugin: PluginFields,
}

impl ModelPages {
    /// A selection that `is_new` turns to the page that tells of it.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, selected: Selected, is_new: bool) {
        match selected.element {
            Element::Material(_) if is_new => self.page = Page::Setup,
            Element::Bone(_) if is_new => self.page = Page::Bones,
            _ => {}
        }
        let pages = [
            (Page::Setup, tr("Setup")),
            (Page::Bones, tr("Bones")),
            (Page::Morphs, tr("Morphs")),
            (Page::Readme, tr("Readme")),
        ];
        tabs(ui, &mut self.page, pages);
        let name = (self.page, selected.id);
        match (self.page, selected.element) {
            (Page::Setup, Element::Material(index)) => {
                page(ui, name, |ui| setup::material(ui, selected, index))
            }
            (Page::Setup, _) => {
                let model = &*selected.at(cx.frame());
                page(ui, name, |ui| {
                    setup::show(ui, cx, Selected { model, ..selected }, &mut self.plugin)
                })
            }
            (Page::Bones, _) => bones::show(ui, cx, selected, &mut self.bone_search),
            (Page::Morphs, _) => morphs::show(ui, cx, selected, &mut self.morph_search),
            (Page::Readme, _) => page(ui, name, |ui| self.readme.show(ui, selected)),
        }
    }
}
