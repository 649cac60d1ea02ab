//! The tab that makes a model an avatar, and sends it out.

mod avatar;
mod hotkeys;
mod streams;
mod trackers;

use egui::Ui;
use troupe_document::{Edit, ModelKey};
use troupe_language::tr;

use self::streams::StreamForm;
use super::tie::model_field;
use crate::ui::context::Context;
use crate::ui::selection::{Element, Selection};
use crate::ui::theme;

#[derive(Default)]
pub struct LiveTab {
    stream: StreamForm,
}

impl LiveTab {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (show, models) = (cx.show, cx.show.document.models());
        let first_character = || {
            models.iter().find(|it| {
                show.members
                    .get(&it.0)
                    .is_some_and(|it| it.model.is_character())
            })
        };
        let avatar = cx
            .selected()
            .map(|it| (it.id, it.model))
            .or_else(first_character);
        theme::section(ui, tr("Avatar"));
        if models.len() > 1
            && let Some(picked) = model_field(
                ui,
                (tr("Model"), tr("The first character")),
                avatar.map(|it| &it.1.name),
                show,
            )
        {
            *cx.selection = picked
                .and_then(|it| show.document.named(&it))
                .map_or(Selection::Nothing, |id| {
                    Selection::Model(id, Element::Whole)
                });
        }
        match avatar {
            Some((id, model)) => {
                let mut new = model.clone();
                ui.push_id(id, |ui| {
                    avatar::show(ui, cx, id, &mut new);
                    trackers::show(ui, cx, id, &mut new);
                });
                if new != *model {
                    cx.link.adjust(Edit::from_iter(
                        ModelKey::changing(model, &new)
                            .into_iter()
                            .map(|key| Edit::Model(id, key)),
                    ));
                }
            }
            None => theme::hint(ui, tr("Drop a VRM or an MMD model on the window.")),
        }
        self.stream.show(ui, cx);
        hotkeys::show(ui, cx, avatar.map(|it| it.0));
    }
}
