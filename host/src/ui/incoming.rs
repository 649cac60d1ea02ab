//! Files on their way in: zips are looked into, and a motion is sent to the selected model.

use std::path::PathBuf;

use super::dialogs::Dialog;
use super::errand::Errand;
use super::leaflet::{self, Leaflet};
use super::{Chosen, Panels};
use crate::request::Edit;
use crate::scene;

impl Panels {
    pub(super) fn bring(&mut self, files: Vec<PathBuf>) {
        let with_leaflet = |file: PathBuf| match scene::has_extension(&file, &["zip"]) {
            true => (file.clone(), leaflet::read(&file)),
            false => (file, Leaflet::default()),
        };
        let look = move || files.into_iter().map(with_leaflet).collect();
        self.incoming.push(Errand::start(look));
    }

    /// A motion goes to the selected model, unless that is scenery.
    fn bring_in(&mut self, files: Vec<PathBuf>) {
        let chosen = self.snapshot.as_deref().and_then(|show| self.chosen(show));
        let dances = |chosen: &Chosen| chosen.member.is_none_or(|it| it.model.is_character());
        let to = chosen.filter(dances).map(|it| it.model.name.to_string());
        self.link.send(Edit::Open { files, to });
    }

    pub(super) fn take_incoming(&mut self) {
        while self.dialog.is_none()
            && let Some(files) = self.incoming.first().and_then(Errand::outcome)
        {
            self.incoming.remove(0);
            self.ask_or_bring_in(files);
        }
    }

    pub(super) fn ask_or_bring_in(&mut self, files: Vec<(PathBuf, Leaflet)>) {
        match files.iter().any(|(_, leaflet)| leaflet.choices.len() > 1) {
            true => self.dialog = Some(Dialog::Which(files)),
            false => self.bring_in(files.into_iter().map(|(path, _)| path).collect()),
        }
    }
}
