//! What the window keeps in mind from one run to the next.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use troupe_language::{ENGLISH_NAMES, Language};

use crate::{log, partial};

const MOST_RECENT: usize = 10;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// `None` follows the system.
    pub language: Option<Language>,
    /// `None` shows them in an English window only.
    pub english_names: Option<bool>,
    /// Scenes, the latest first.
    pub recent: Vec<PathBuf>,
    pub place: Place,
    pub panels: Panels,
}

/// Where the main window was left.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// In points.
    pub size: [u32; 2],
    /// In pixels. Wayland does not tell.
    pub position: Option<[i32; 2]>,
    /// The others are then what it goes back to.
    pub is_maximised: bool,
}

impl Default for Place {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            position: None,
            is_maximised: false,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Panels {
    pub tab: Tab,
    pub shows_keys: bool,
    /// In points.
    pub keys_height: Option<f32>,
}

/// Of the side bar.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Cast,
    Scene,
    Look,
    Effects,
    Live,
    Processes,
}

pub fn settings_folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("troupe"))
}

fn path() -> Option<PathBuf> {
    Some(settings_folder()?.join("window.json"))
}

impl Preferences {
    /// Nothing in the file is worth a refusal to start, so one that cannot be read counts as none.
    pub fn load() -> Self {
        let read = || serde_json::from_slice(&std::fs::read(path()?).ok()?).ok();
        read().unwrap_or_default()
    }

    pub fn save(&self) {
        let write = |path: PathBuf| -> anyhow::Result<()> {
            std::fs::create_dir_all(path.with_file_name(""))?;
            partial::save_record(&path, &serde_json::to_vec_pretty(self)?)
        };
        if let Some(Err(error)) = path().map(write) {
            log::note(format_args!(
                "the window's settings were not saved: {error:#}"
            ));
        }
    }

    pub fn shows_english_names(&self) -> bool {
        (self.english_names).unwrap_or(Language::current() == Language::English)
    }

    pub fn apply_language(&self) {
        (self.language.unwrap_or_else(Language::of_system)).make_current();
        ENGLISH_NAMES.store(self.shows_english_names(), Relaxed);
    }

    pub fn note_scene(&mut self, scene: &Path) {
        // JSON cannot hold any other path.
        if let Some(scene) = std::path::absolute(scene)
            .ok()
            .filter(|it| it.to_str().is_some())
        {
            self.recent.retain(|it| *it != scene);
            self.recent.insert(0, scene);
            self.recent.truncate(MOST_RECENT);
        }
    }
}
