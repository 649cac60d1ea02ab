//! What the selected model's maker says of it.

use std::path::PathBuf;

use egui::{Label, RichText, Ui};
use troupe_language::{tr, translate};
use troupe_protocol::import::Inventory;
use troupe_protocol::printable;

use crate::contents;
use crate::task::Task;
use crate::ui::selection::Selected;
use crate::ui::text::for_reading;
use crate::ui::theme;

#[derive(Default)]
pub struct ReadmePage {
    /// Of the model that was last asked about.
    contents: Option<(PathBuf, Task<Inventory>, Option<Inventory>)>,
}

impl ReadmePage {
    pub fn show(&mut self, ui: &mut Ui, selected: Selected) {
        let Some(summary) = selected.member.and_then(|member| member.summary.as_ref()) else {
            return theme::hint(ui, tr("This model has not loaded."));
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
        // A VRM has no comment, so its terms of use stand there in Troupe's own words.
        let comment = match summary.kind.as_str() {
            "vrm" => Vec::from_iter(summary.comment.lines().map(translate)).join("\n"),
            _ => summary.comment.clone(),
        };
        text(ui, title.unwrap_or(tr("Comment")), &comment);
        let file = &selected.model.file;
        self.contents.take_if(|(path, ..)| *path != file.path);
        if !file.built_in {
            let (_, task, contents) = self.contents.get_or_insert_with(|| {
                let path = file.path.clone();
                (
                    path.clone(),
                    Task::start(move || contents::read(&path)),
                    None,
                )
            });
            *contents = task.outcome().or(contents.take());
            match contents.as_ref().map(|contents| &contents.readmes[..]) {
                None => _ = ui.spinner(),
                Some([]) => theme::hint(
                    ui,
                    tr(
                        "No readme came with it. Its terms of use may be on the page that you got it from.",
                    ),
                ),
                Some(readmes) => readmes
                    .iter()
                    .for_each(|(name, readme)| text(ui, name, readme)),
            }
        }
        if !summary.warnings.is_empty() {
            text(
                ui,
                tr("Repaired while loading"),
                &for_reading(&summary.warnings.join("\n")),
            );
        }
        let counts =
            (summary.counts.iter()).map(|(what, count)| format!("{count} {}", translate(what)));
        text(ui, tr("Contents"), &Vec::from_iter(counts).join(", "));
    }
}
