//! The plugin that moves the selected model, and recording what it does.

use egui::{Button, ComboBox, Ui};
use troupe_document::{Edit, ModelKey, PluginName};
use troupe_language::{tr, tr_format};
use troupe_protocol::printable;

use super::widgets::{field, text_field};
use crate::plugins;
use crate::request::Request;
use crate::task::Task;
use crate::ui::context::Context;
use crate::ui::selection::Selected;
use crate::ui::theme;

#[derive(Default)]
pub struct PluginFields {
    installed: Vec<PluginName>,
    search: Option<Task<Vec<PluginName>>>,
}

impl PluginFields {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, Selected { id, model, .. }: Selected) {
        theme::section(ui, tr("Plugin and recording"));
        if let Some(found) = self.search.as_ref().and_then(Task::outcome) {
            self.installed = found;
        }
        let (label, mut picked) = (
            |it: &Option<PluginName>| it.as_ref().map_or(tr("None").into(), |it| printable(&it.0)),
            model.plugin.clone(),
        );
        let list = field(ui, tr("Plugin"), |ui| {
            ComboBox::from_id_salt("plugin")
                .width(ui.available_width())
                .selected_text(label(&picked))
                .show_ui(ui, |ui| {
                    for plugin in [None]
                        .into_iter()
                        .chain(self.installed.iter().cloned().map(Some))
                    {
                        ui.selectable_value(&mut picked, plugin.clone(), label(&plugin));
                    }
                })
        });
        if list.response.clicked() {
            self.search = Some(Task::start(|| {
                plugins::installed()
                    .into_keys()
                    .filter_map(|it| it.try_into().ok())
                    .collect()
            }));
        }
        if picked != model.plugin {
            let keys = [
                ModelKey::Plugin(picked),
                ModelKey::Options(Default::default()),
                ModelKey::Trackers(Vec::new()),
            ];
            cx.link
                .edit(Edit::from_iter(keys.map(|key| Edit::Model(id, key))));
        }
        if model.plugin.is_some() {
            let now = serde_json::Value::from(model.options.clone()).to_string();
            match text_field(ui, tr("Options"), &now, "").map(|it| serde_json::from_str(&it)) {
                Some(Ok(options)) => _ = cx.link.edit(Edit::Model(id, ModelKey::Options(options))),
                Some(Err(error)) => cx.notices.error(tr_format!(
                    "Options are JSON, such as {{\"port\": 39539}}: {error}"
                )),
                None => {}
            }
        }
        let stop = cx.show.status_of(id).is_some_and(|it| it.recording);
        let button = ui.add(
            Button::new(if stop {
                tr("⏹ Stop recording")
            } else {
                tr("⏺ Record")
            })
            .selected(stop),
        );
        if button
            .on_hover_text(tr("What the model does live becomes a motion"))
            .clicked()
        {
            cx.link.send(Request::Record {
                name: model.name.to_string(),
                stop,
            });
        }
    }
}
