//! The file dialog. It is drawn with the panels, so it needs no desktop service and stops no frame.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Frame, Key, Label, Layout, ScrollArea, TextEdit, Ui, vec2};

use super::listing::{self, Found, Listing};
use super::{Verdict, buttons, heading};
use crate::scene;
use crate::ui::errand::Errand;
use crate::ui::{file_name, theme};

const MODELS: &[&str] = &["pmx", "pmd", "x", "vrm", "glb", "gltf", "zip"];
const MOTIONS: &[&str] = &["vmd", "vpd", "vrma", "zip"];
const MUSIC: &[&str] = &[
    "wav", "mp3", "ogg", "flac", "m4a", "aac", "opus", "mp4", "webm",
];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "bmp", "tga", "dds"];
const ROW: f32 = 24.0;

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Anything,
    Model,
    Motion,
    Music,
    Picture,
    Save,
    /// With the options of `troupe render`.
    Export(Vec<String>),
}

pub struct Browser {
    pub purpose: Purpose,
    pub folder: PathBuf,
    extensions: Vec<&'static str>,
    listing: Listing,
    /// A path that is being looked at, and whether the user has asked for it as the answer.
    looking: Option<(Errand<Found>, bool)>,
    typed: String,
    selected: Vec<PathBuf>,
    /// The user has been told that this file exists.
    replacing: Option<PathBuf>,
    complaint: Option<String>,
    wants_focus: bool,
}

impl Browser {
    /// `name` is suggested for a file to be written, whose extension it fixes.
    pub fn new(purpose: Purpose, folder: PathBuf, name: String) -> Self {
        let extensions = match purpose {
            Purpose::Anything => [MODELS, MOTIONS, MUSIC, PICTURES, &["toml"]].concat(),
            Purpose::Model => MODELS.into(),
            Purpose::Motion => MOTIONS.into(),
            Purpose::Music => MUSIC.into(),
            Purpose::Picture => PICTURES.into(),
            Purpose::Save => vec!["toml"],
            Purpose::Export(_) => {
                let all = ["png", "mp4", "webm", "mov"].into_iter();
                all.filter(|extension| name.ends_with(extension)).collect()
            }
        };
        let mut browser = Self {
            purpose,
            folder: folder.clone(),
            extensions,
            listing: Listing::default(),
            looking: None,
            typed: name,
            selected: Vec::new(),
            replacing: None,
            complaint: None,
            wants_focus: true,
        };
        browser.look(Path::new(".").join(folder), false);
        browser
    }

    pub fn chosen(&self) -> Vec<PathBuf> {
        if self.selected.len() > 1 || !self.selected.is_empty() && !self.writes() {
            return self.selected.clone();
        }
        let mut path = self.typed_path();
        if self.writes() && !scene::has_extension(&path, &self.extensions) {
            path.add_extension(self.extensions[0]);
        }
        vec![path]
    }

    fn typed_path(&self) -> PathBuf {
        self.folder.join(self.typed.trim().trim_matches('"'))
    }

    fn writes(&self) -> bool {
        matches!(self.purpose, Purpose::Save | Purpose::Export(_))
    }

    fn look(&mut self, path: PathBuf, as_answer: bool) {
        let (extensions, typed) = (self.extensions.clone(), self.typed_path());
        let errand = Errand::start(move || {
            let is_folder = as_answer && typed.is_dir();
            listing::find(if is_folder { &typed } else { &path }, &extensions)
        });
        self.looking = Some((errand, as_answer));
    }

    /// Takes what the look found. Returns whether that settles the choice.
    fn has_answer(&mut self) -> bool {
        let found = |(errand, as_answer): &(Errand<_>, bool)| Some((errand.outcome()?, *as_answer));
        let Some((found, as_answer)) = self.looking.as_ref().and_then(found) else {
            return false;
        };
        (self.looking, self.complaint) = (None, None);
        let path = self.chosen().swap_remove(0);
        self.wants_focus |= as_answer;
        match found {
            Found::Folder(listing) => {
                if as_answer || !self.selected.is_empty() && !self.writes() {
                    self.typed.clear();
                }
                self.selected.clear();
                (self.folder, self.complaint) = (listing.folder.clone(), listing.error.clone());
                self.listing = listing;
            }
            _ if !as_answer => self.look(std::env::home_dir().unwrap_or("/".into()), false),
            Found::File if self.writes() && self.replacing.as_ref() != Some(&path) => {
                self.complaint = Some(format!("{} is already there.", file_name(&path)));
                self.replacing = Some(path);
            }
            Found::Nothing if !self.writes() => {
                self.complaint = Some(format!("There is no file called {}.", file_name(&path)));
            }
            _ => return true,
        }
        false
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Verdict {
        let (title, accept) = match self.purpose {
            Purpose::Anything => ("Open a model, dance, song or scene", "Open"),
            Purpose::Model => ("Add a model or a stage", "Add"),
            Purpose::Motion => ("Choose a motion", "Open"),
            Purpose::Music => ("Choose the music", "Open"),
            Purpose::Picture => ("Choose a background", "Open"),
            Purpose::Save => ("Save the scene", "Save"),
            Purpose::Export(_) => ("Export to", "Export"),
        };
        heading(ui, title, 640.0);
        ui.horizontal(|ui| {
            let parent = self.folder.parent().map(Path::to_owned);
            if ui
                .add_enabled(parent.is_some(), Button::new("⬆ Up"))
                .clicked()
            {
                self.look(parent.unwrap_or_default(), false);
            }
            ui.add(Label::new(self.folder.display().to_string()).truncate());
        });
        let height = (ui.ctx().content_rect().height() - 280.0).clamp(60.0, 320.0);
        let columns = |ui: &mut Ui| {
            let list = Layout::top_down_justified(Align::Min);
            ui.allocate_ui_with_layout(vec2(110.0, height), list, |ui| self.places(ui));
            let well = Frame::new()
                .fill(theme::WELL)
                .corner_radius(6)
                .inner_margin(4);
            let entries = |ui: &mut Ui| self.entries(ui, height);
            well.show(ui, |ui| ui.with_layout(list, entries).inner)
                .inner
        };
        let opened = ui.horizontal_top(columns).inner;
        let entered = ui.horizontal(|ui| self.name_field(ui)).inner;
        let replaces = self.replacing.as_ref() == self.chosen().first();
        let verdict = buttons(
            ui,
            Some(if replaces { "Replace" } else { accept }),
            |ui| match &self.complaint {
                Some(complaint) => _ = ui.colored_label(theme::WARNING, complaint),
                None if self.writes() => {}
                None => theme::hint(ui, "Ctrl+click picks several files"),
            },
        );
        if (opened || entered || verdict == Verdict::Accepted) && !self.typed.trim().is_empty() {
            self.look(self.chosen().swap_remove(0), true);
        }
        match verdict {
            Verdict::Cancelled => verdict,
            _ if self.has_answer() => Verdict::Accepted,
            _ => Verdict::Open,
        }
    }

    fn places(&mut self, ui: &mut Ui) {
        ui.set_width(110.0);
        for (name, path) in self.listing.places.clone() {
            if ui.selectable_label(path == self.folder, name).clicked() {
                self.look(path, false);
            }
        }
    }

    /// Returns whether a file was double-clicked.
    fn entries(&mut self, ui: &mut Ui, height: f32) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (entries, mut clicked) = (&self.listing.entries, None);
        let area = ScrollArea::vertical()
            .id_salt(&self.folder)
            .auto_shrink(false);
        let area = area.max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ROW, entries.len(), |ui, rows| {
            if entries.is_empty() {
                ui.weak("  No files of this kind here");
            }
            for entry in &entries[rows] {
                let icon = if entry.is_folder { "🗀" } else { "🗋" };
                let selected = self.selected.contains(&entry.path);
                let row = Button::selectable(selected, format!("{icon}  {}", entry.name));
                let row = ui.add(row.truncate());
                if row.clicked() {
                    clicked = Some((entry.path.clone(), entry.is_folder, row.double_clicked()));
                }
            }
        });
        let Some((path, is_folder, twice)) = clicked else {
            return false;
        };
        if is_folder {
            self.look(path, false);
            return false;
        }
        let adds = ui.input(|input| input.modifiers.command) && !self.writes();
        let was_selected = self.selected.contains(&path);
        self.selected.retain(|old| adds && *old != path);
        self.selected
            .extend((!(adds && was_selected)).then_some(path));
        let names = Vec::from_iter(self.selected.iter().map(|path| file_name(path)));
        self.typed = names.join(", ");
        twice && was_selected && !adds
    }

    /// Returns whether Enter was pressed in it.
    fn name_field(&mut self, ui: &mut Ui) -> bool {
        ui.weak("Name");
        let field = TextEdit::singleline(&mut self.typed).hint_text("a name or a whole path");
        let mut field = field
            .desired_width(f32::INFINITY)
            .margin(vec2(8.0, 4.0))
            .show(ui);
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.response.request_focus();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui.ctx(), field.response.id);
        }
        if field.response.changed() {
            self.selected.clear();
        }
        field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }
}
