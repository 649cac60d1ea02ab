//! Looks at the disk for the file dialog. All of it may wait, so it is run as errands.

use std::path::{Path, PathBuf};

use crate::scene;
use crate::ui::file_name;

pub struct Entry {
    pub path: PathBuf,
    pub name: String,
    pub is_folder: bool,
}

#[derive(Default)]
pub struct Listing {
    pub folder: PathBuf,
    /// Folders first.
    pub entries: Vec<Entry>,
    pub places: Vec<(String, PathBuf)>,
    pub error: Option<String>,
}

/// What a typed path turned out to be.
pub enum Found {
    Folder(Listing),
    File,
    Nothing,
}

pub fn find(path: &Path, extensions: &[&str]) -> Found {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Found::Folder(list(path, extensions)),
        Ok(_) => Found::File,
        Err(_) => Found::Nothing,
    }
}

fn list(folder: &Path, extensions: &[&str]) -> Listing {
    let folder = std::path::absolute(folder).unwrap_or(folder.into());
    let read = std::fs::read_dir(&folder);
    let error = read.as_ref().err();
    let error = error.map(|error| format!("This folder cannot be read: {error}"));
    let entry = |found: std::fs::DirEntry| {
        let path = found.path();
        let (name, is_folder) = (file_name(&path), path.is_dir());
        let shown =
            !name.starts_with('.') && (is_folder || scene::has_extension(&path, extensions));
        shown.then_some(Entry {
            path,
            name,
            is_folder,
        })
    };
    let mut entries = Vec::from_iter(read.into_iter().flatten().flatten().filter_map(entry));
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Listing {
        folder,
        entries,
        places: places(),
        error,
    }
}

fn places() -> Vec<(String, PathBuf)> {
    let mut places = Vec::new();
    if let Some(home) = std::env::home_dir() {
        places.push(("Home".into(), home.clone()));
        let usual = ["Desktop", "Downloads", "Documents", "Music", "Videos"];
        places.extend(usual.map(|name| (name.into(), home.join(name))));
    }
    places.push(("Computer".into(), "/".into()));
    places.extend(('C'..='Z').map(|drive| (format!("{drive}:"), format!("{drive}:\\").into())));
    places.retain(|(_, path): &(_, PathBuf)| path.is_absolute() && path.is_dir());
    places
}
